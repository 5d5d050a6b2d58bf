// Voxel chunks, against scikit-image and FastNoise2.
import { writeTemporary } from "../support/daemon.mjs";
import * as rig from "./rig.mjs";

const P = "/v1/planets/grotto";

// Debian's scikit-image belongs to Debian's Python.
export async function isosurface() {
  const file = writeTemporary("", "field");
  const ours = () => rig.output([...rig.SERVER_CORE, rig.MEASURE, "isosurface", 0, file]);
  let triangles;
  const theirs = async () => {
    const script = ["/usr/bin/python3", "tests/bench/marching_cubes.py", file];
    const [ms, count] = (await rig.output([...rig.SERVER_CORE, ...script])).split(" ").map(Number);
    triangles = count;
    return ms;
  };
  const [time, peer] = await rig.alternate(async () => Number(await ours()), theirs);
  const work = `Isosurface of a 33³ field, with positions and normals, ${triangles} triangles`;
  rig.report(work, "ms", time, "scikit-image", peer, { most: 1 / 10 });
}

/** Chunks that really have a surface, from the levels that a visitor sees most. */
async function chunksWithSurface(daemon, count) {
  const found = new Set();
  for (let k = 0; found.size < count; k++) {
    const tile = rig.drawTile(5 + (k % 5));
    for (const shell of (await daemon.json(`${P}/tile/${tile}.json`)).shells) {
      const { length } = await daemon.bytes(`${P}/voxel/${tile}/${shell}.sdf`);
      if (length > 24) found.add(`${tile}/${shell}`);
    }
  }
  return [...found];
}

export async function chunks() {
  const planets = [rig.builtIn("grotto")];
  const pool = await rig.pinned({ planets, cache: { disk_mb: 0 } }, (d) =>
    chunksWithSurface(d, 2000),
  );
  await rig.pinned({ planets }, async (daemon) => {
    for (const suffix of ["glb", "glb?compression=meshopt", "sdf"]) {
      const left = pool.map((chunk) => `${P}/voxel/${chunk}.${suffix}`);
      let bytes;
      const cold = async () => {
        const cost = await rig.allIn(daemon, left.splice(0, 400), { "accept-encoding": "gzip" });
        bytes = cost.bytes;
        return cost.ms;
      };
      const [ours, peer] = await rig.alternate(cold, () => rig.noise(16));
      const work = `Cold \`grotto\` \`.${suffix}\` with a surface, all-in, ${(bytes / 1000).toFixed(1)} KB`;
      rig.report(work, "ms", ours, "F(16)", peer, { most: 0.7 });
    }
  });
}
