// Takes measurements. Servers run on one core, and their load on another.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { writesFlushed } from "../../support/cache.mjs";
import { build, withDaemon, writeTemporary } from "../../support/daemon.mjs";

export const SERVER_CORE = ["taskset", "-c", "0"];
export const LOAD_CORE = ["taskset", "-c", "1"];
export const MEASURE = join(build, "measure");
const RUNS = 5;

export const outputOf = async ([command, ...args]) =>
  (await promisify(execFile)(command, args)).stdout;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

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
  return turns.sort(([a, b], [x, y]) => a / b - x / y)[RUNS - 1];
}

export async function measure(what, level, planet) {
  const file = planet ? [writeTemporary(planet)] : [];
  return Number(await outputOf([...SERVER_CORE, MEASURE, what, level, ...file]));
}

/** F(level) of the tables: FastNoise2's ms for a tile of that level, or NaN without FastNoise2. */
export const fastNoiseMs = (level) =>
  process.env.FASTNOISE2_LIB ? measure("noise", level) : Number.NaN;

/** Runs `body` with a daemon that has one worker, and is pinned to the server's core. */
export const withPinnedDaemon = (config, body) =>
  withDaemon({ workers: 1, ...config }, body, { wrapper: SERVER_CORE });

/** The CPU time of all of a process's threads. */
export const cpuMs = ({ pid }) =>
  readdirSync(`/proc/${pid}/task`)
    .map((task) => readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8").split(" ")[0] / 1e6)
    .reduce((sum, ms) => sum + ms);

/** The daemon's whole CPU time for each of these cold requests in ms, and their mean size. */
export async function cpuPerRequest(daemon, paths, headers) {
  const start = cpuMs(daemon.child);
  const sizes = await Promise.all(
    paths.map(async (p) => (await daemon.bytes(p, { headers })).length),
  );
  await writesFlushed(daemon);
  const ms = (cpuMs(daemon.child) - start) / paths.length;
  if (await daemon.metric("disk_dropped_writes_total")) throw new Error("writes were dropped");
  return { ms, bytes: sizes.reduce((sum, size) => sum + size) / paths.length };
}
