// Load from wrk, and nginx as the peer that serves the same bytes.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { folder, writeTemporary } from "../../support/daemon.mjs";
import { withStaticSite } from "../../support/nginx.mjs";
import { LOAD_CORE, outputOf, SERVER_CORE } from "./measuring.mjs";

export const GZIP = { "accept-encoding": "gzip" };

export async function wrk(url, script, args, options = {}) {
  const { seconds = 1, connections = 64, headers = [], pause } = options;
  const flags = ["-t1", `-c${connections}`, `-d${seconds}s`, ...headers.flatMap((h) => ["-H", h])];
  const command = [...(pause ? ["env", `PAUSE_MS=${pause}`] : []), "wrk", "--latency", ...flags];
  const text = await outputOf([...LOAD_CORE, ...command, "-s", script, url, "--", ...args]);
  if (/Non-2xx|Socket errors/.test(text)) throw new Error(`wrk saw failures:\n${text}`);
  const [, p99, unit] = text.match(/99%\s+([\d.]+)(\w+)/);
  return {
    requests: Number(text.match(/(\d+) requests in/)[1]),
    rate: Number(text.match(/Requests\/sec:\s+([\d.]+)/)[1]),
    p99: p99 * { us: 1, ms: 1e3, s: 1e6 }[unit],
  };
}

export const listFile = (paths) => writeTemporary(paths.join("\n"), "paths");

export const wrkPaths = (url, list, options) =>
  wrk(url, "tests/bench/tiles.lua", [`@${list}`], options);

/** Runs `body` with nginx serving the daemon's bytes for these paths from files. */
export async function withNginx(daemon, paths, headers, body) {
  const root = folder();
  let bytes = 0;
  for (const path of paths) {
    const content = await daemon.bytes(path, { headers });
    const file = join(root, path.split("?")[0]);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    bytes += content.length / paths.length;
  }
  const wrapper = [...SERVER_CORE, "prlimit", "--nofile=4096"];
  return withStaticSite(root, (nginx) => body({ ...nginx, bytes }), wrapper);
}
