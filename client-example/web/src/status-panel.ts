// The text at the foot of the page. It is always set as text, and never as HTML.
import { failures, hasKey, type Subject } from "./network";

/** How far the tiles or a globe have loaded. */
export interface Progress {
  text: string;
  loading: boolean;
  /** Whether something is missing that no retry will bring. */
  failed: boolean;
}

/** Lengths from this one up are shown in kilometres. */
const LONG_METRES = 10000;

const PLURALS: Record<Subject, string> = {
  tileset: "tilesets",
  mesh: "meshes",
  image: "images",
  globe: "globes",
  query: "queries",
};

export function element(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

/** The same text is left alone, so that the user's selection in it lasts. */
export function setText(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

export function openStatus(): void {
  element("status").toggleAttribute("open", true);
}

export function showError(error: Error): void {
  if (error.name !== "AbortError") setText("error", error.message);
}

export function metres(value: number): string {
  return Math.abs(value) < LONG_METRES
    ? `${value.toFixed(1)} m`
    : `${(value / 1000).toFixed(1)} km`;
}

/** The key itself is left for the user to fill in, so that no screenshot shows it. */
export function curlLine(url: string, file: string): string {
  const quoted = /^[\w@:/.-]+$/.test(url) ? url : `'${url.replaceAll("'", "%27")}'`;
  return `curl ${hasKey ? '-H "Authorization: Bearer $KEY" ' : ""}-o ${file} ${quoted}`;
}

export function showProgress({ text, loading, failed }: Progress): void {
  const state = loading ? "loading" : failed ? "failed" : "complete";
  setText("loading", `${text}, ${failures.size > 0 ? "waiting" : state}`);
}

/** `outage` is the reason that the last poll failed, or "". */
export function showFailures(outage: string): void {
  const missing = Object.entries(PLURALS).flatMap(([subject, plural]) => {
    const count = [...failures].filter((failure) => failure.subject === subject).length;
    return count === 0 ? [] : `${count} ${count === 1 ? subject : plural}`;
  });
  const reason = outage || [...failures].at(-1)?.reason;
  const next =
    missing.length > 0
      ? `Missing for now: ${missing.join(", ")}. The viewer keeps trying.`
      : "The viewer keeps trying.";
  setText("missing", reason ? `${reason} ${next}` : "");
}

export function showReloadError(error: string | null): void {
  setText("reload", error ? `The last edit was not loaded: ${error}` : "");
}
