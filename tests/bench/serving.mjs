// Serving cached tiles, against nginx serving the same bytes from files.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { writesFlushed } from "../support/cache.mjs";
import { build, launch, plain, withDaemon } from "../support/daemon.mjs";
import { range } from "../support/expect.mjs";
import { randomTile, reseeded, reseededBuiltIn } from "./support/inputs.mjs";
import { GZIP, listFile, withNginx, wrk, wrkPaths } from "./support/load.mjs";
import {
  alternate,
  cpuMs,
  cpuPerRequest,
  LOAD_CORE,
  outputOf,
  paired,
  withPinnedDaemon,
} from "./support/measuring.mjs";
import { report } from "./support/report.mjs";

const URLS = 2000;
const PTILE = { suffix: "ptile", headers: {} };
const GZIPPED = { suffix: "f32", headers: GZIP };

// From nearly flat to very rough, so that one of them has tiles of the size that a row asks for.
// Their waves are shorter than a tile, so that all tiles of one planet are about the same size.
const planets = range(64, (k) => ({
  ...reseeded(plain),
  id: `p${k}`,
  terrain: [{ type: "fbm", wavelength: 40, amplitude: 0.00003 * 1.25 ** k }],
}));

const pathsOn = ({ id }, suffix, count) =>
  range(count, () => `/v1/planets/${id}/height/${randomTile(16)}.${suffix}`);

async function pathsOfSize(daemon, { suffix, headers }, size) {
  const misses = [];
  for (const planet of planets) {
    const { bytes } = await cpuPerRequest(daemon, pathsOn(planet, suffix, 64), headers);
    misses.push(Math.abs(bytes - size));
  }
  return pathsOn(planets[misses.indexOf(Math.min(...misses))], suffix, URLS);
}

async function compare(daemon, work, kind, size, least) {
  const paths = await pathsOfSize(daemon, kind, size);
  const options = { headers: Object.entries(kind.headers).map((pair) => pair.join(": ")) };
  const list = listFile(paths);
  const rate = (server) => async () => (await wrkPaths(server.url, list, options)).rate;
  await withNginx(daemon, paths, kind.headers, async (nginx) => {
    await writesFlushed(daemon);
    const generated = await daemon.metric("generated_total");
    const [ours, peer] = await paired(rate(daemon), rate(nginx));
    if ((await daemon.metric("generated_total")) > generated) throw new Error("not all were hits");
    const name = `${work}, ${(nginx.bytes / 1000).toFixed(1)} KB`;
    report(name, "req/s", ours, "nginx", peer, { least });
  });
}

export const memory = () =>
  withPinnedDaemon({ planets }, async (daemon) => {
    for (const [size, least] of [
      [4000, 1.3],
      [40000, 1],
    ]) {
      await compare(daemon, "Memory hits, no `Accept-Encoding`", PTILE, size, least);
      await compare(daemon, "Memory hits, gzip", GZIPPED, size, least);
    }
  });

export const sqlite = () =>
  withPinnedDaemon({ planets, cache: { memory_mb: 0 } }, (daemon) =>
    compare(daemon, "SQLite hits", PTILE, 40000, 0.4),
  );

export const batch = () =>
  withPinnedDaemon({ planets }, async (daemon) => {
    const paths = await pathsOfSize(daemon, PTILE, 40000);
    const list = listFile(paths);
    const args = [paths[0].replace(/height.*/, "batch"), list];
    const perCpuSecond = (server, tiles, load) => async () => {
      const start = cpuMs(server.child);
      return (1000 * tiles * (await load()).requests) / (cpuMs(server.child) - start);
    };
    await withNginx(daemon, paths, {}, async (nginx) => {
      const [ours, peer] = await paired(
        perCpuSecond(daemon, 64, () => wrk(daemon.url, "tests/bench/batch.lua", args)),
        perCpuSecond(nginx, 1, () => wrkPaths(nginx.url, list)),
      );
      const work = `Memory hits through \`batch\`, 64 x ${(nginx.bytes / 1000).toFixed(1)} KB`;
      report(work, "tiles per CPU s", ours, "nginx", peer, { least: 1.5 });
    });
  });

/** Has wrk ask for tiles of `plain` that the daemon has not made before. */
function coldLoad({ url }, seconds) {
  const template = "/v1/planets/plain/height/{face}/{level}/{x}/{y}.ptile";
  return wrk(url, "tests/bench/tiles.lua", [template, 16, 0, randomInt(2 ** 30)], { seconds });
}

// Four connections each ask for a hit every 2 ms, while 64 more ask for cold tiles.
export const latency = () =>
  withPinnedDaemon({ planets: [reseeded(plain)], cache: { memory_mb: 1024 } }, async (daemon) => {
    const paths = pathsOn(plain, "ptile", URLS);
    await cpuPerRequest(daemon, paths);
    const list = listFile(paths);
    const hits = () => wrkPaths(daemon.url, list, { connections: 4, pause: 2, seconds: 3 });
    const cold = () => coldLoad(daemon, 3);
    let together;
    const [idle, alone, loaded, shared] = await alternate(
      async () => (await writesFlushed(daemon).then(hits)).p99,
      async () => (await cold()).rate,
      async () => {
        together = await Promise.all([hits(), cold()]);
        return together[0].p99;
      },
      () => together[1].rate,
    );
    report("p99 of memory hits under cold load", "µs", loaded, "unloaded", idle, { most: 5 });
    report("Cold tiles beside those hits", "req/s", shared, "alone", alone, { least: 0.5 });
  });

// There is a worker for each core, so beside a busy loop for each, a fair share is half.
export const contended = () =>
  withDaemon({ planets: [reseeded(plain)] }, async (daemon) => {
    const cold = async () => (await coldLoad(daemon, 2)).rate;
    const besideLoops = async () => {
      const loops = range(availableParallelism(), () =>
        launch("sh", ["-c", "while :; do :; done"]),
      );
      const rate = await cold();
      for (const loop of loops) loop.kill();
      return rate;
    };
    const [ours, alone] = await alternate(besideLoops, cold);
    const work = "Cold tiles beside one busy loop for each core";
    report(work, "req/s", ours, "a fair share", alone / 2, { least: 0.7 });
  });

export async function reload() {
  const terra = (k) => ({ ...reseededBuiltIn("terra"), id: `p${k}` });
  const others = range(19, (k) => terra(k + 1));
  const reloadMs = (daemon, unchanged) => async () => {
    daemon.edit({ planets: [terra(0), ...unchanged] });
    const start = performance.now();
    daemon.child.kill("SIGHUP");
    await once(daemon.child.stderr, "data");
    return performance.now() - start;
  };
  await withPinnedDaemon({ planets: [terra(0), ...others] }, (many) =>
    withPinnedDaemon({ planets: [terra(0)] }, async (one) => {
      const [ours, alone] = await paired(reloadMs(many, others), reloadMs(one, []));
      const work = "Reloading 20 planets like `terra`, of which one changed";
      report(work, "ms", ours, "that one alone", alone, { most: 1.5 });
    }),
  );
}

export async function flight() {
  for (const flags of [[], ["--batch"]]) {
    await withPinnedDaemon({}, async (daemon) => {
      const { lat, lon } = (await daemon.json("/v1/planets/terra")).places[0];
      const fly = [join(build, "planet-fly"), `${daemon.url}/v1/planets/terra`, "--seconds", 0];
      for (const cache of ["cold", "warm"]) {
        const text = await outputOf([...LOAD_CORE, ...fly, "--lat", lat, "--lon", lon, ...flags]);
        const [, seconds, tiles, requests, bytes] = text.match(
          /after ([\d.]+) s.* (\d+) loaded, (\d+) requests.* (\d+) bytes/,
        );
        const cost = `${tiles} tiles, ${requests} requests, ${(bytes / 1e6).toFixed(1)} MB`;
        const work = `Orbit to full detail at 2 m, ${flags.length ? "batch" : "GET"}, ${cache}: ${cost}`;
        report(work, "ms", 1000 * seconds);
      }
    });
  }
}
