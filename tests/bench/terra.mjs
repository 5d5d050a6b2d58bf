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

async function landTiles(daemon, count) {
  const points = scatter(5 * count);
  const { heights } = await post(daemon, "sample", { points });
  const land = points.filter((_, k) => heights[k] > 5).slice(0, count);
  const tileAt = async ([lat, lon]) =>
    (await daemon.json(`${BASE}/sample?level=16&lat=${lat}&lon=${lon}`)).tile;
  return Promise.all(land.map(tileAt));
}

export const land = () =>
  withPinnedDaemon({ planets: [reseededBuiltIn("terra")] }, async (daemon) => {
    const rows = [
      ["height/T.ptile", 1],
      ["mesh/T.glb", 2, 150],
      ["mesh/T.glb?compression=meshopt", 2, 50],
    ];
    for (const [pattern, most, kilobytes] of rows) {
      let last;
      const cold = async () => {
        const paths = (await landTiles(daemon, 800)).map(
          (tile) => `${BASE}/${pattern.replace("T", tile)}`,
        );
        last = await cpuPerRequest(daemon, paths, GZIP);
        return last.ms;
      };
      const [ours, bytes, peer] = await alternate(
        cold,
        () => last.bytes,
        () => fastNoiseMs(16),
      );
      report(`Cold \`terra\` \`${pattern}\` on land, level 16, all-in`, "ms", ours, "F(16)", peer, {
        most,
      });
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
    const [points, ray, peer] = await alternate(
      cost("sample", () => ({ points: scatter(50000) }), 500),
      cost("raycast", downwards, 500),
      () => fastNoiseMs(16),
    );
    report(
      "100 scattered `terra` points, level 20, through `POST sample`",
      "ms",
      points,
      "F(16)",
      peer,
      { most: 1 },
    );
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
