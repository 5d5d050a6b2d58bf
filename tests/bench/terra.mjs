// Tiles, queries and start-up of terra, with all its layers, and the triangulation of its regions.
import { readFileSync } from "node:fs";
import Delaunator from "delaunator";
import { serve, writeTemporary } from "../support/daemon.mjs";
import { range } from "../support/expect.mjs";
import { typed } from "../support/formats.mjs";
import { randomPoint, randomTile, reseededBuiltIn } from "./support/inputs.mjs";
import { GZIP } from "./support/load.mjs";
import {
  alternate,
  cpuMs,
  cpuPerRequest,
  fastNoiseMs,
  MEASURE,
  outputOf,
  SERVER_CORE,
  withPinnedDaemon,
} from "./support/measuring.mjs";
import { report } from "./support/report.mjs";

const BASE = "/v1/planets/terra";

const scatter = (count) => range(count, randomPoint);

const post = (daemon, path, body) => daemon.postJson(`${BASE}/${path}`, body);

async function landTiles(daemon, count, level) {
  const points = scatter(5 * count);
  const { heights } = await post(daemon, "sample?level=0", { points });
  const land = points.filter((_, k) => heights[k] > 5).slice(0, count);
  const tileAt = async ([lat, lon]) =>
    (await daemon.json(`${BASE}/sample?level=${level}&lat=${lat}&lon=${lon}`)).tile;
  return [...new Set(await Promise.all(land.map(tileAt)))];
}

export const land = () =>
  withPinnedDaemon({ planets: [reseededBuiltIn("terra")] }, async (daemon) => {
    // Each row is a route, a level, its target in F, and perhaps one for its size.
    const rows = [
      ["height/T.ptile", 16, 0.5],
      ...[5, 8, 11, 12, 13, 20].map((level) => ["height/T.ptile", level, 1]),
      ["mesh/T.glb", 16, 2, 150],
      ["mesh/T.glb?compression=meshopt", 16, 2, 50],
    ];
    for (const [pattern, level, most, kilobytes] of rows) {
      let last;
      const asked = new Set();
      const cold = async () => {
        const tiles = (await landTiles(daemon, level < 13 ? 150 : 500, level)).filter(
          (tile) => !asked.has(tile),
        );
        for (const tile of tiles) asked.add(tile);
        const paths = tiles.map((tile) => `${BASE}/${pattern.replace("T", tile)}`);
        last = await cpuPerRequest(daemon, paths, GZIP);
        return last.ms;
      };
      const [ours, bytes, peer] = await alternate(
        cold,
        () => last.bytes,
        () => fastNoiseMs(16),
      );
      report(
        `Cold \`terra\` \`${pattern}\` on land, level ${level}, all-in`,
        "ms",
        ours,
        "F(16)",
        peer,
        {
          most,
        },
      );
      if (kilobytes)
        report("Its size on the wire", "KB", bytes / 1000, "budget", kilobytes, { most: 1 });
    }
  });

export const queries = () =>
  withPinnedDaemon({ planets: [reseededBuiltIn("terra")] }, async (daemon) => {
    const cost = (path, body, count) => async () => {
      const [made, start] = [await body(), cpuMs(daemon.child)];
      await post(daemon, path, made);
      return (cpuMs(daemon.child) - start) / count;
    };
    const downwards = async () => ({
      rays: (await post(daemon, "sample", { points: scatter(500) })).positions.map(([x, y, z]) => ({
        origin: [x, y, z].map((metres) => metres * 1.0001),
        direction: [y - x, -x - y, -z],
      })),
    });
    const cluster = async () => {
      const [tile] = await landTiles(daemon, 20, 16);
      const [[lat, lon]] = (await daemon.json(`${BASE}/tile/${tile}.json`)).corners;
      const degrees = 700 / 111200; // so that all are within 1 km
      const stray = () => degrees * (2 * Math.random() - 1);
      return { points: range(2000, () => [lat + stray(), lon + stray()]) };
    };
    const [scattered, near, ray, peer] = await alternate(
      cost("sample", () => ({ points: scatter(5000) }), 200),
      cost("sample", cluster, 1),
      cost("raycast", downwards, 500),
      () => fastNoiseMs(16),
    );
    for (const [points, ms] of [
      ["25 scattered `terra` points", scattered],
      ["2,000 `terra` points within 1 km", near],
    ])
      report(`${points}, level 20, through \`POST sample\``, "ms", ms, "F(16)", peer, { most: 1 });
    report("A scattered, slanting ray through `POST raycast`", "ms", ray);
  });

export async function launch() {
  const first = async () => {
    const start = performance.now();
    await using daemon = await serve({}, { wrapper: SERVER_CORE });
    await daemon.bytes(`${BASE}/height/${randomTile(16)}.ptile`);
    return performance.now() - start;
  };
  const [ours, peer] = await alternate(first, () => fastNoiseMs(16));
  report("Launch to the first `terra` tile, on one core", "ms", ours, "F(16)", peer, {
    most: 200,
  });
}

export async function delaunay() {
  const file = writeTemporary("", "points");
  const ours = async () => Number(await outputOf([...SERVER_CORE, MEASURE, "delaunay", 1e6, file]));
  const theirs = () => {
    const points = typed(Float64Array, readFileSync(file));
    const start = performance.now();
    new Delaunator(points);
    return performance.now() - start;
  };
  const [time, peer] = await alternate(ours, theirs);
  report("Spherical Delaunay, 1,000,000 jittered points", "ms", time, "Delaunator", peer, {
    most: 1 / 3,
  });
}
