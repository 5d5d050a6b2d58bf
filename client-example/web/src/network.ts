// Requests to the daemon. Those that fail are made again, so callers see only a delay.

const POLL_MILLISECONDS = 1000;
const POLL_TIMEOUT_MILLISECONDS = 10000;
const FIRST_RETRY_MILLISECONDS = 250;
const LONGEST_WAIT_MILLISECONDS = 8000;
/** Only this status says that asking again cannot help. A 404 may come from one node of a fleet. */
const BAD_REQUEST = 400;

/** The page is opened as /?key=KEY if the daemon has keys. Those may hold a plus, but no space. */
const key = new URLSearchParams(location.search).get("key")?.replaceAll(" ", "+");
export const hasKey = Boolean(key);

/** What a request is for, as the page names it to the user. */
export type Subject = "tileset" | "mesh" | "image" | "globe" | "query";

export interface Failure {
  url: string;
  subject: Subject;
  reason: string;
}

/** The requests that have failed and will be made again. */
export const failures = new Set<Failure>();

/** Announces each poll that succeeds. */
const polls = new EventTarget();

class HttpError extends Error {
  constructor(
    readonly status: number,
    detail: string | undefined,
  ) {
    super(detail ? `The daemon says: ${detail}.` : `The server answered with status ${status}.`);
  }
}

function reasonFor(error: unknown): string {
  return error instanceof HttpError ? error.message : "The daemon does not answer.";
}

async function attempt(url: string, options: RequestInit): Promise<Response> {
  const headers: HeadersInit = key ? { authorization: `Bearer ${key}` } : {};
  const response = await fetch(url, { ...options, headers });
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  throw new HttpError(response.status, problem?.detail);
}

function sleep(milliseconds: number): Promise<void> {
  return new Promise((wake) => setTimeout(wake, milliseconds));
}

function doubled(wait: number): number {
  return Math.min(2 * wait, LONGEST_WAIT_MILLISECONDS);
}

/** A retry also waits for a poll to succeed, so a daemon that is down gets only the polls. */
async function backOff(failure: Failure, wait: number, signal: AbortSignal): Promise<void> {
  failures.add(failure);
  const ended = new AbortController();
  await new Promise((resume) => {
    signal.addEventListener("abort", resume, { signal: ended.signal });
    sleep(wait).then(() => polls.addEventListener("answer", resume, { signal: ended.signal }));
  });
  ended.abort();
}

/** Rejects only if it is aborted, or if the daemon calls the request itself wrong. */
export async function request<T>(
  subject: Subject,
  url: string,
  options: RequestInit & { signal: AbortSignal },
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const failure = { url, subject, reason: "" };
  try {
    for (let wait = FIRST_RETRY_MILLISECONDS; ; wait = doubled(wait)) {
      try {
        return await read(await attempt(url, options));
      } catch (error) {
        options.signal.throwIfAborted();
        if (error instanceof HttpError && error.status === BAD_REQUEST) throw error;
        failure.reason = reasonFor(error);
        await backOff(failure, wait, options.signal);
      }
    }
  } finally {
    failures.delete(failure);
  }
}

/** Fetches JSON every second while the page is visible, and ever less often while that fails. */
export async function poll<T>(
  url: string,
  onAnswer: (answer: T) => void,
  onFailure: (reason: string) => void,
): Promise<never> {
  let wait = POLL_MILLISECONDS;
  const pollOnce = (): Promise<void> =>
    attempt(url, { signal: AbortSignal.timeout(POLL_TIMEOUT_MILLISECONDS) })
      .then((response) => response.json())
      .then(
        (answer) => {
          wait = POLL_MILLISECONDS;
          onAnswer(answer);
          polls.dispatchEvent(new Event("answer"));
        },
        (error) => {
          wait = doubled(wait);
          onFailure(reasonFor(error));
        },
      )
      .catch(reportError);
  while (true) {
    if (!document.hidden) await pollOnce();
    await sleep(wait);
  }
}
