// Runs the real binary: as a daemon on a free loopback port, or as a command.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const build = resolve(process.env.PLANETD_BUILD ?? "build");
export const binary = join(build, "planetd");

/** Only a hung daemon should reach this, even on a loaded machine under a sanitizer. */
export const TIMEOUT_MILLISECONDS = 60000;
const POLL_MILLISECONDS = 10;

/** The simplest planet that has relief. */
export const plain = {
  id: "plain",
  seed: 7,
  radius: 6371000,
  mapping: "spherified",
  max_level: 20,
  terrain: [{ type: "fbm", wavelength: 8000000, amplitude: 8000, gain: 0.58 }],
};

/** Takes long enough for requests to pile up behind one worker. Sanitizers slow it by themselves. */
export const slow = {
  id: "slow",
  terrain: Array.from({ length: process.env.SANITIZE ? 6 : 32 }, () => ({ type: "fbm" })),
};

const root = mkdtempDisposableSync(join(tmpdir(), "planetd-"));
const children = new Set();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  root.remove();
});

/** Makes an empty folder, which is removed when this process exits. */
export const folder = () => mkdtempSync(join(root.path, "t"));

export function writeTemporary(content, name = "config.json") {
  const path = join(folder(), name);
  const raw = typeof content === "string" || Buffer.isBuffer(content);
  writeFileSync(path, raw ? content : JSON.stringify(content));
  return path;
}

/** Runs planetd to its end, with a default cache of its own. */
export function run(args, env = {}) {
  const { status, stdout, stderr } = spawnSync(binary, args, {
    env: { ...process.env, XDG_CACHE_HOME: folder(), ...env },
    maxBuffer: 1 << 28,
    timeout: TIMEOUT_MILLISECONDS,
  });
  return { status, stdout, stderr: stderr.toString() };
}

/** Starts a program that is killed, at the latest, when this process exits. */
export function launch(command, args, options) {
  const child = spawn(command, args, options);
  children.add(child);
  child.on("exit", () => children.delete(child));
  return child;
}

/** Polls until the condition holds. */
export async function until(condition) {
  const deadline = Date.now() + TIMEOUT_MILLISECONDS;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`timed out waiting for ${condition}`);
    await sleep(POLL_MILLISECONDS);
  }
}

/** Connects from another loopback address, and so counts as another client. */
export const agentAt = (localAddress, keepAlive = true) =>
  new http.Agent({ localAddress, keepAlive });

/** Unlike fetch, this adds no headers and decodes nothing. */
export function request(url, path, { method = "GET", headers = {}, body, agent } = {}) {
  return new Promise((done, fail) => {
    const outgoing = http.request(url, { path, method, headers, agent }, (response) => {
      const chunks = [];
      response.on("data", (chunk) => chunks.push(chunk));
      response.on("error", fail);
      response.on("end", () =>
        done({
          status: response.statusCode,
          headers: response.headers,
          body: Buffer.concat(chunks),
          reused: outgoing.reusedSocket,
        }),
      );
    });
    outgoing.on("error", fail).end(body);
  });
}

/** `wrapper` is a command, such as `taskset -c 0`, that runs the daemon. */
export async function serve(config, { args = [], env = {}, wrapper = [] } = {}) {
  const path = writeTemporary({
    listen: "127.0.0.1:0",
    ...config,
    cache: { path: "cache.db", ...config.cache },
  });
  const [command, ...rest] = [...wrapper, binary, "serve", "--config", path, ...args];
  const child = launch(command, rest, { env: { ...process.env, ...env } });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const closed = once(child, "close");
  const [greeting] = await Promise.race([once(child.stdout, "data"), closed]);
  const url = String(greeting).match(/http:\S+/)?.[0];
  if (!url) throw new Error(`the daemon did not start: ${log}`);

  const agent = new http.Agent({ keepAlive: true, maxSockets: 64 });
  const daemon = {
    url,
    child,
    port: Number(new URL(url).port),
    configPath: path,
    log: () => log,
    edit(change) {
      writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path)), ...change }));
    },
    async reload() {
      const before = log.length;
      child.kill("SIGHUP");
      await until(() => log.slice(before).includes("reloaded"));
    },
    request: (target, options) => request(url, target, { agent, ...options }),
    async bytes(target, options) {
      const { status, body } = await daemon.request(target, options);
      if (status !== 200) throw new Error(`${target}: ${status} ${body}`);
      return body;
    },
    json: async (target, options) => JSON.parse(await daemon.bytes(target, options)),
    postJson: (target, body) => daemon.json(target, { method: "POST", body: JSON.stringify(body) }),
    async metric(name) {
      const lines = String(await daemon.bytes("/metrics")).split("\n");
      return Number(lines.find((line) => line.startsWith(`planetd_${name} `)).split(" ")[1]);
    },
    /** Fails unless the daemon ends cleanly, which is also how sanitizers report. */
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      const [code] = await closed;
      agent.destroy();
      if (code !== 0 && signal !== "SIGKILL") throw new Error(`exit ${code}: ${log}`);
    },
    [Symbol.asyncDispose]: () => daemon.stop(),
  };
  return daemon;
}

/** `field` may also be VmHWM, for the peak. */
export const residentMb = ({ child }, field = "VmRSS") =>
  readFileSync(`/proc/${child.pid}/status`, "utf8").match(`${field}:\\s+(\\d+)`)[1] / 1024;

/** Lets the daemon's address space grow by no more than this. Sanitizers cannot run so limited. */
export function limitAddressSpace(daemon, bytes) {
  const limit = residentMb(daemon, "VmSize") * 2 ** 20 + bytes;
  execFileSync("prlimit", ["--pid", String(daemon.child.pid), `--as=${limit}:`]);
}

/** Runs `body` with a daemon of its own. */
export async function withDaemon(config, body, options) {
  await using daemon = await serve(config, options);
  return await body(daemon);
}
