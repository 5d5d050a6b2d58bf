// Serving cached tiles, against nginx serving the same bytes from files.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { build, launch, plain, withDaemon } from "../support/daemon.mjs";
import { range } from "../support/expect.mjs";
import { flushed } from "../support/faults.mjs";
import * as rig from "./rig.mjs";

const URLS = 2000;
const PTILE = { suffix: "ptile", headers: {} };
const GZIPPED = { suffix: "f32", headers: { "accept-encoding": "gzip" } };

// From nearly flat to very rough, so that one of them has tiles of the size that a row asks for.
// Their waves are shorter than a tile, so that all tiles of one planet are about the same size.
const planets = range(64, (k) => ({
  ...rig.reseeded(plain),
  id: `p${k}`,
  terrain: [{ type: "fbm", wavelength: 40, amplitude: 0.00003 * 1.25 ** k }],
}));

const pathsOn = ({ id }, suffix, count) =>
  range(count, () => `/v1/planets/${id}/height/${rig.drawTile(16)}.${suffix}`);

async function pathsOfSize(daemon, { suffix, headers }, size) {
  const misses = [];
  for (const planet of planets) {
    const { bytes } = await rig.allIn(daemon, pathsOn(planet, suffix, 64), headers);
    misses.push(Math.abs(bytes - size));
  }
  return pathsOn(planets[misses.indexOf(Math.min(...misses))], suffix, URLS);
}

async function compare(daemon, work, kind, size, least) {
  const paths = await pathsOfSize(daemon, kind, size);
  const options = { headers: Object.entries(kind.headers).map((pair) => pair.join(": ")) };
  const list = rig.listFile(paths);
  const rate = (server) => async () => (await rig.wrkPaths(server.url, list, options)).rate;
  await rig.withNginx(daemon, paths, kind.headers, async (nginx) => {
    await flushed(daemon);
    const generated = await daemon.metric("generated_total");
    const [ours, peer] = await rig.paired(rate(daemon), rate(nginx));
    if ((await daemon.metric("generated_total")) > generated) throw new Error("not all were hits");
    const name = `${work}, ${(nginx.bytes / 1000).toFixed(1)} KB`;
    rig.report(name, "req/s", ours, "nginx", peer, { least });
  });
}

export const memory = () =>
  rig.pinned({ planets }, async (daemon) => {
    for (const [size, least] of [
      [4000, 1.3],
      [40000, 1],
    ]) {
      await compare(daemon, "Memory hits, no `Accept-Encoding`", PTILE, size, least);
      await compare(daemon, "Memory hits, gzip", GZIPPED, size, least);
    }
  });

export const sqlite = () =>
  rig.pinned({ planets, cache: { memory_mb: 0 } }, (daemon) =>
    compare(daemon, "SQLite hits", PTILE, 40000, 0.4),
  );

export const batch = () =>
  rig.pinned({ planets }, async (daemon) => {
    const paths = await pathsOfSize(daemon, PTILE, 40000);
    const list = rig.listFile(paths);
    const args = [paths[0].replace(/height.*/, "batch"), list];
    const perCpuSecond = (server, tiles, load) => async () => {
      const start = rig.cpuMs(server.child);
      return (1000 * tiles * (await load()).requests) / (rig.cpuMs(server.child) - start);
    };
    await rig.withNginx(daemon, paths, {}, async (nginx) => {
      const [ours, peer] = await rig.paired(
        perCpuSecond(daemon, 64, () => rig.wrk(daemon.url, "tests/bench/batch.lua", args)),
        perCpuSecond(nginx, 1, () => rig.wrkPaths(nginx.url, list)),
      );
      const work = `Memory hits through \`batch\`, 64 x ${(nginx.bytes / 1000).toFixed(1)} KB`;
      rig.report(work, "tiles per CPU s", ours, "nginx", peer, { least: 1.5 });
    });
  });

// Four connections each ask for a hit every 2 ms, while 64 more ask for cold tiles.
export const latency = () =>
  rig.pinned({ planets: [rig.reseeded(plain)], cache: { memory_mb: 1024 } }, async (daemon) => {
    const paths = pathsOn(plain, "ptile", URLS);
    await rig.allIn(daemon, paths);
    const list = rig.listFile(paths);
    const template = "/v1/planets/plain/height/{face}/{level}/{x}/{y}.ptile";
    const hits = () => rig.wrkPaths(daemon.url, list, { connections: 4, pause: 2, seconds: 3 });
    const cold = () =>
      rig.wrk(daemon.url, "tests/bench/tiles.lua", [template, 16, 0, randomInt(2 ** 30)], {
        seconds: 3,
      });
    let together;
    const [idle, alone, loaded, shared] = await rig.alternate(
      async () => (await flushed(daemon).then(hits)).p99,
      async () => (await cold()).rate,
      async () => {
        together = await Promise.all([hits(), cold()]);
        return together[0].p99;
      },
      () => together[1].rate,
    );
    rig.report("p99 of memory hits under cold load", "µs", loaded, "unloaded", idle, { most: 5 });
    rig.report("Cold tiles beside those hits", "req/s", shared, "alone", alone, { least: 0.5 });
  });

// There is a worker for each core, so beside a busy loop for each, a fair share is half.
export const contended = () =>
  withDaemon({ planets: [rig.reseeded(plain)] }, async (daemon) => {
    const template = "/v1/planets/plain/height/{face}/{level}/{x}/{y}.ptile";
    const cold = async () => {
      const args = [template, 16, 0, randomInt(2 ** 30)];
      return (await rig.wrk(daemon.url, "tests/bench/tiles.lua", args, { seconds: 2 })).rate;
    };
    const besideLoops = async () => {
      const loops = range(availableParallelism(), () =>
        launch("sh", ["-c", "while :; do :; done"]),
      );
      const rate = await cold();
      for (const loop of loops) loop.kill();
      return rate;
    };
    const [ours, alone] = await rig.alternate(besideLoops, cold);
    const work = "Cold tiles beside one busy loop for each core";
    rig.report(work, "req/s", ours, "a fair share", alone / 2, { least: 0.7 });
  });

export async function reload() {
  const terra = (k) => ({ ...rig.builtIn("terra"), id: `p${k}` });
  const others = range(19, (k) => terra(k + 1));
  const reloadMs = (daemon, unchanged) => async () => {
    daemon.edit({ planets: [terra(0), ...unchanged] });
    const start = performance.now();
    daemon.child.kill("SIGHUP");
    await once(daemon.child.stderr, "data");
    return performance.now() - start;
  };
  await rig.pinned({ planets: [terra(0), ...others] }, (many) =>
    rig.pinned({ planets: [terra(0)] }, async (one) => {
      const [ours, alone] = await rig.paired(reloadMs(many, others), reloadMs(one, []));
      const work = "Reloading 20 planets like `terra`, of which one changed";
      rig.report(work, "ms", ours, "that one alone", alone, { most: 1.5 });
    }),
  );
}

export async function flight() {
  for (const flags of [[], ["--batch"]]) {
    await rig.pinned({}, async (daemon) => {
      const { lat, lon } = (await daemon.json("/v1/planets/terra")).places[0];
      const fly = [join(build, "planet-fly"), `${daemon.url}/v1/planets/terra`, "--seconds", 0];
      for (const cache of ["cold", "warm"]) {
        const text = await rig.output([
          ...rig.LOAD_CORE,
          ...fly,
          "--lat",
          lat,
          "--lon",
          lon,
          ...flags,
        ]);
        const [, seconds, tiles, requests, bytes] = text.match(
          /after ([\d.]+) s.* (\d+) loaded, (\d+) requests.* (\d+) bytes/,
        );
        const cost = `${tiles} tiles, ${requests} requests, ${(bytes / 1e6).toFixed(1)} MB`;
        const work = `Orbit to full detail at 2 m, ${flags.length ? "batch" : "GET"}, ${cache}: ${cost}`;
        rig.report(work, "ms", 1000 * seconds);
      }
    });
  }
}
