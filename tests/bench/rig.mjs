// What the benchmark's rows share. Servers run on one core, and their load on another.
import { execFile } from "node:child_process";
import { randomInt } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import * as d from "../support/daemon.mjs";
import { flushed } from "../support/faults.mjs";
import { withStaticSite } from "../support/nginx.mjs";
import { chart, lopsided } from "../support/rasters.mjs";

export const SERVER_CORE = ["taskset", "-c", "0"];
export const LOAD_CORE = ["taskset", "-c", "1"];
export const MEASURE = join(d.build, "measure");
export const RUNS = 5;

export const output = async ([command, ...args]) =>
  (await promisify(execFile)(command, args)).stdout;
export const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];
export const reseeded = (planet) => ({ ...planet, seed: randomInt(2 ** 40) });
export const builtIn = (id) => reseeded(JSON.parse(readFileSync(`config/planets/${id}.json`)));

/** A layer of made-up elevations, as rough as real ones. */
export function heightmap(width) {
  const cells = Uint16Array.from(chart(width, width / 2, lopsided), (h) => h + 300 * Math.random());
  return { type: "heightmap", path: d.writeTemporary(Buffer.from(cells.buffer)), raw: "u16le" };
}

export const drawTile = (level) =>
  `${randomInt(6)}/${level}/${randomInt(2 ** level)}/${randomInt(2 ** level)}`;

/** The median of each measurement, taken in turns. */
export async function alternate(...measurements) {
  const results = measurements.map(() => []);
  for (let run = 0; run < RUNS; run++) {
    for (const [k, take] of measurements.entries()) results[k].push(await take());
  }
  return results.map(median);
}

/** The turn with the median ratio. A machine's speed drifts, but less within one short turn. */
export async function paired(ours, peer) {
  const turns = [];
  for (let run = 0; run < 2 * RUNS - 1; run++) turns.push([await ours(), await peer()]);
  return turns.sort(([a, b], [c, d]) => a / b - c / d)[RUNS - 1];
}

export async function measure(what, level, planet) {
  const file = planet ? [d.writeTemporary(planet)] : [];
  return Number(await output([...SERVER_CORE, MEASURE, what, level, ...file]));
}

/** F(level) in ms, or NaN when there is no FastNoise2. */
export const noise = (level) => (process.env.FASTNOISE2_LIB ? measure("noise", level) : Number.NaN);

export const pinned = (config, body) =>
  d.withDaemon({ workers: 1, ...config }, body, { wrapper: SERVER_CORE });

/** Of all a process's threads. */
export const cpuMs = ({ pid }) =>
  readdirSync(`/proc/${pid}/task`)
    .map((task) => readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8").split(" ")[0] / 1e6)
    .reduce((sum, ms) => sum + ms);

export async function wrk(url, script, args, options = {}) {
  const { seconds = 1, connections = 64, headers = [], pause } = options;
  const flags = ["-t1", `-c${connections}`, `-d${seconds}s`, ...headers.flatMap((h) => ["-H", h])];
  const command = [...(pause ? ["env", `PAUSE_MS=${pause}`] : []), "wrk", "--latency", ...flags];
  const text = await output([...LOAD_CORE, ...command, "-s", script, url, "--", ...args]);
  if (/Non-2xx|Socket errors/.test(text)) throw new Error(`wrk saw failures:\n${text}`);
  const [, p99, unit] = text.match(/99%\s+([\d.]+)(\w+)/);
  return {
    requests: Number(text.match(/(\d+) requests in/)[1]),
    rate: Number(text.match(/Requests\/sec:\s+([\d.]+)/)[1]),
    p99: p99 * { us: 1, ms: 1e3, s: 1e6 }[unit],
  };
}

export const listFile = (paths) => d.writeTemporary(paths.join("\n"), "paths");

export const wrkPaths = (url, list, options) =>
  wrk(url, "tests/bench/tiles.lua", [`@${list}`], options);

/** The daemon's whole CPU time for each of these cold requests in ms, and their mean size. */
export async function allIn(daemon, paths, headers) {
  const start = cpuMs(daemon.child);
  const sizes = await Promise.all(
    paths.map(async (p) => (await daemon.bytes(p, { headers })).length),
  );
  await flushed(daemon);
  const ms = (cpuMs(daemon.child) - start) / paths.length;
  if (await daemon.metric("disk_dropped_writes_total")) throw new Error("writes were dropped");
  return { ms, bytes: sizes.reduce((sum, size) => sum + size) / paths.length };
}

/** Runs `body` with nginx serving the daemon's bytes for these paths from files. */
export async function withNginx(daemon, paths, headers, body) {
  const root = d.folder();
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

const figure = (value) =>
  Number.isNaN(value) ? "no peer" : Number(value.toPrecision(3)).toLocaleString("en-US");

/** One line of the table. `target` is on ours over the peer's: { most } or { least }. */
export function report(work, unit, ours, peerName, peer, { most, least } = {}) {
  const ratio = ours / peer;
  const met = most ? ratio <= most : ratio >= least;
  const verdict = Number.isNaN(ratio) ? "" : met ? ", met" : ", MISSED";
  const target = (most ?? least) ? `${most ? "≤" : "≥"} ${figure(most ?? least)}${verdict}` : "";
  const beside = peerName ? [`${peerName} ${figure(peer)}`, figure(ratio)] : ["", ""];
  console.log(`| ${[work, `${figure(ours)} ${unit}`, ...beside, target].join(" | ")} |`);
}
