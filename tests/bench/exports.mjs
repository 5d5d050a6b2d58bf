// Each base and projection, at a small size and at one that is ten times larger.
import { randomInt } from "node:crypto";
import { range } from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { reseededBuiltIn } from "./support/inputs.mjs";
import { cpuPerRequest, withPinnedDaemon } from "./support/measuring.mjs";
import { report } from "./support/report.mjs";

// `{}` stands for the two sizes, and the last number is how many times larger the second is.
const sized = [
  ["globe.glb?colors=vertex&base=ico&detail={}", 6, 8, 16],
  ["globe.glb?colors=vertex&base=uv&detail={}", 160, 506, 10],
  ["globe.glb?colors=vertex&base=normalized&detail={}", 92, 291, 10],
  ["globe.glb?colors=vertex&base=spherified&detail={}", 92, 291, 10],
  ["globe.glb?base=goldberg&detail={}", 5, 7, 16],
  ["globe.glb?base=delaunay&detail={}", 50000, 500000, 10],
  ["globe.glb?base=voronoi&detail={}", 17000, 170000, 10],
  ["globe.glb?base=voxel&detail={}", 0, 2, 16],
  ["globe.glb?width={}", 1296, 4096, 10],
  ["globe.obj?detail={}", 6, 8, 16],
  ["globe.json?detail={}", 5, 7, 16],
  ...["equirect", "ico", "cube"].map((name) => [
    `map/color.png?projection=${name}&width={}`,
    1296,
    4096,
    10,
  ]),
  ["map/height.png?width={}", 1296, 4096, 10],
  ["map/normal.png?width={}", 1296, 4096, 10],
  ...["height.r16", "color.png", "surface.png"].map((name) => [
    `patch/${name}?samples={}`,
    649,
    2049,
    10,
  ]),
  ["patch/mesh.glb?samples={}", 325, 1025, 10],
];

export const exported = () =>
  withPinnedDaemon(
    { planets: [reseededBuiltIn("terra"), reseededBuiltIn("grotto")], cache: { disk_mb: 0 } },
    async (daemon) => {
      for (const [pattern, small, large, growth] of sized) {
        const cost = async (size) => {
          const place = pattern.startsWith("patch")
            ? `&lat=${randomInt(80)}&lon=${randomInt(360)}`
            : "";
          const BASE = `/v1/planets/${pattern.includes("voxel") ? "grotto" : "terra"}`;
          return (await cpuPerRequest(daemon, [`${BASE}/${pattern.replace("{}", size)}${place}`]))
            .ms;
        };
        const [first, second] = [await cost(small), await cost(large)];
        report(
          `\`${pattern.replace("{}", large)}\`, ${growth} times the size`,
          "ms",
          second,
          `at ${small}`,
          first,
        );
      }
    },
  );

export async function geography() {
  for (const name of ["regions", "rivers"]) {
    const cost = (count) =>
      withPinnedDaemon(
        { planets: [{ ...reseededBuiltIn("terra"), regions: { count } }] },
        (daemon) => cpuPerRequest(daemon, [`/v1/planets/terra/${name}.geojson`]),
      );
    const [small, large] = [await cost(12000), await cost(120000)];
    report(`\`${name}.geojson\` of 120,000 regions`, "ms", large.ms, "of 12,000", small.ms);
  }
}

/** Not a timing: how even each grid's cells are. */
export const spread = () =>
  withPinnedDaemon({ planets: [{ id: "a", radius: 1000, terrain: [] }] }, async (daemon) => {
    const grids = ["ico", "uv", "normalized", "spherified", "goldberg"].concat(
      ...["delaunay", "voronoi"].map((base) =>
        [0, 0.5, 1].map((jitter) => `${base}&jitter=${jitter}`),
      ),
    );
    for (const grid of grids) {
      const obj = await daemon.bytes(`/v1/planets/a/globe.obj?colors=none&base=${grid}`);
      const { offsets, triangles } = f.readObj(obj);
      const areas = triangles
        .map((corners) => {
          const ring = corners.map((k) => offsets[k]);
          return f.length(
            range(ring.length, (k) => f.cross(ring[k], ring[(k + 1) % ring.length])).reduce(f.add),
          );
        })
        .sort((a, b) => a - b);
      report(
        `Largest of ${areas.length} faces over the smallest, \`${grid}\``,
        "x",
        areas.at(-1) / areas[0],
      );
    }
  });
