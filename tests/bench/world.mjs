// terra, with all its layers.
import { readFileSync } from "node:fs";
import Delaunator from "delaunator";
import { serve, writeTemporary } from "../support/daemon.mjs";
import { range } from "../support/expect.mjs";
import { typed } from "../support/formats.mjs";
import * as rig from "./rig.mjs";

const P = "/v1/planets/terra";
const GZIP = { "accept-encoding": "gzip" };

const scatter = (count) =>
  range(count, () => [(Math.asin(2 * Math.random() - 1) * 180) / Math.PI, 360 * Math.random()]);

const post = (daemon, path, body) =>
  daemon.json(`${P}/${path}`, { method: "POST", body: JSON.stringify(body) });

async function landTiles(daemon, count) {
  const points = scatter(5 * count);
  const { heights } = await post(daemon, "sample", { points });
  const land = points.filter((_, k) => heights[k] > 5).slice(0, count);
  const tileAt = async ([lat, lon]) =>
    (await daemon.json(`${P}/sample?level=16&lat=${lat}&lon=${lon}`)).tile;
  return Promise.all(land.map(tileAt));
}

export const land = () =>
  rig.pinned({ planets: [rig.builtIn("terra")] }, async (daemon) => {
    const rows = [
      ["height/T.ptile", 1],
      ["mesh/T.glb", 2, 150],
      ["mesh/T.glb?compression=meshopt", 2, 50],
    ];
    for (const [pattern, most, kilobytes] of rows) {
      let last;
      const cold = async () => {
        const paths = (await landTiles(daemon, 800)).map(
          (tile) => `${P}/${pattern.replace("T", tile)}`,
        );
        last = await rig.allIn(daemon, paths, GZIP);
        return last.ms;
      };
      const [ours, bytes, peer] = await rig.alternate(
        cold,
        () => last.bytes,
        () => rig.noise(16),
      );
      rig.report(
        `Cold \`terra\` \`${pattern}\` on land, level 16, all-in`,
        "ms",
        ours,
        "F(16)",
        peer,
        { most },
      );
      if (kilobytes)
        rig.report("Its size on the wire", "KB", bytes / 1000, "budget", kilobytes, { most: 1 });
    }
  });

export const queries = () =>
  rig.pinned({ planets: [rig.builtIn("terra")] }, async (daemon) => {
    const cost = (path, body, count) => async () => {
      const [made, start] = [await body(), rig.cpuMs(daemon.child)];
      await post(daemon, path, made);
      return (rig.cpuMs(daemon.child) - start) / count;
    };
    const downwards = async () => ({
      rays: (await post(daemon, "sample", { points: scatter(500) })).positions.map(([x, y, z]) => ({
        origin: [x, y, z].map((metres) => metres * 1.0001),
        direction: [y - x, -x - y, -z],
      })),
    });
    const [points, ray, peer] = await rig.alternate(
      cost("sample", () => ({ points: scatter(50000) }), 500),
      cost("raycast", downwards, 500),
      () => rig.noise(16),
    );
    rig.report(
      "100 scattered `terra` points, level 20, through `POST sample`",
      "ms",
      points,
      "F(16)",
      peer,
      { most: 1 },
    );
    rig.report("A scattered, slanting ray through `POST raycast`", "ms", ray);
  });

export async function launch() {
  const first = async () => {
    const start = performance.now();
    const daemon = await serve({}, { wrapper: rig.SERVER_CORE });
    await daemon.bytes(`${P}/height/${rig.drawTile(16)}.ptile`);
    const ms = performance.now() - start;
    await daemon.stop();
    return ms;
  };
  const [ours, peer] = await rig.alternate(first, () => rig.noise(16));
  rig.report("Launch to the first `terra` tile, on one core", "ms", ours, "F(16)", peer, {
    most: 200,
  });
}

export async function delaunay() {
  const file = writeTemporary("", "points");
  const ours = async () =>
    Number(await rig.output([...rig.SERVER_CORE, rig.MEASURE, "delaunay", 1e6, file]));
  const theirs = () => {
    const points = typed(Float64Array, readFileSync(file));
    const start = performance.now();
    new Delaunator(points);
    return performance.now() - start;
  };
  const [time, peer] = await rig.alternate(ours, theirs);
  rig.report("Spherical Delaunay, 1,000,000 jittered points", "ms", time, "Delaunator", peer, {
    most: 1 / 3,
  });
}
