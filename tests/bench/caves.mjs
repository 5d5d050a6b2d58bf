// Voxel chunks, against scikit-image and FastNoise2.

import { writeTemporary } from "../support/daemon.mjs";
import { randomTile, reseededBuiltIn } from "./support/inputs.mjs";
import { GZIP } from "./support/load.mjs";
import {
  alternate,
  cpuPerRequest,
  fastNoiseMs,
  MEASURE,
  outputOf,
  SERVER_CORE,
  withPinnedDaemon,
} from "./support/measuring.mjs";
import { report } from "./support/report.mjs";

/** A chunk with no surface is only a header. */
const SDF_HEADER_BYTES = 24;
const BASE = "/v1/planets/grotto";

// Debian's scikit-image belongs to Debian's Python.
export async function isosurface() {
  const file = writeTemporary("", "field");
  const ours = () => outputOf([...SERVER_CORE, MEASURE, "isosurface", 0, file]);
  let triangles;
  const theirs = async () => {
    const script = ["/usr/bin/python3", "tests/bench/marching_cubes.py", file];
    const [ms, count] = (await outputOf([...SERVER_CORE, ...script])).split(" ").map(Number);
    triangles = count;
    return ms;
  };
  const [time, peer] = await alternate(async () => Number(await ours()), theirs);
  const work = `Isosurface of a 33³ field, with positions and normals, ${triangles} triangles`;
  report(work, "ms", time, "scikit-image", peer, { most: 1 / 10 });
}

/** Chunks that really have a surface, from the levels that a visitor sees most. */
async function chunksWithSurface(daemon, count) {
  const found = new Set();
  let tried = 0;
  while (found.size < count) {
    const tile = randomTile(5 + (tried++ % 5));
    for (const shell of (await daemon.json(`${BASE}/tile/${tile}.json`)).shells) {
      const { length } = await daemon.bytes(`${BASE}/voxel/${tile}/${shell}.sdf`);
      if (length > SDF_HEADER_BYTES) found.add(`${tile}/${shell}`);
    }
  }
  return [...found];
}

export async function chunks() {
  const planets = [reseededBuiltIn("grotto")];
  const pool = await withPinnedDaemon({ planets, cache: { disk_mb: 0 } }, (daemon) =>
    chunksWithSurface(daemon, 2000),
  );
  await withPinnedDaemon({ planets }, async (daemon) => {
    for (const suffix of ["glb", "glb?compression=meshopt", "sdf"]) {
      const left = pool.map((chunk) => `${BASE}/voxel/${chunk}.${suffix}`);
      let bytes;
      const cold = async () => {
        const cost = await cpuPerRequest(daemon, left.splice(0, 400), GZIP);
        bytes = cost.bytes;
        return cost.ms;
      };
      const [ours, peer] = await alternate(cold, () => fastNoiseMs(16));
      const work = `Cold \`grotto\` \`.${suffix}\` with a surface, all-in, ${(bytes / 1000).toFixed(1)} KB`;
      report(work, "ms", ours, "F(16)", peer, { most: 0.7 });
    }
  });
}
