// Every tile and query on every kind of planet, and every way to a tile, to find any that is slow.
// HEIGHTMAP names a planet's file, with absolute paths, to use in place of the made-up heightmap.
import { randomInt } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { configWithNewCache, writesFlushed } from "../support/cache.mjs";
import { binary, build, folder, writeTemporary } from "../support/daemon.mjs";
import { range } from "../support/expect.mjs";
import { randomHeightmap, randomPoint, randomTile, reseededBuiltIn } from "./support/inputs.mjs";
import { GZIP } from "./support/load.mjs";
import {
  cpuMs,
  cpuPerRequest,
  LOAD_CORE,
  outputOf,
  SERVER_CORE,
  withPinnedDaemon,
} from "./support/measuring.mjs";
import { beginReport, beginTable, printRow, report } from "./support/report.mjs";

const planets = () => [
  ...["terra", "luna", "isles", "grotto"].map(reseededBuiltIn),
  process.env.HEIGHTMAP
    ? JSON.parse(readFileSync(process.env.HEIGHTMAP))
    : {
        id: "map",
        radius: 3396000,
        terrain: [randomHeightmap(1440), { type: "fbm" }],
      },
];

const randomLatLon = () => `lat=${randomPoint().join("&lon=")}`;
const postOptions = (body) => ({ method: "POST", body: JSON.stringify(body) });

function slantingRay({ radius }) {
  const up = range(3, () => Math.random() - 0.5);
  const [x, y, z] = up.map((part) => (1.2 * radius * part) / Math.hypot(...up));
  return { origin: [x, y, z], direction: [y / 2 - x, -x / 2 - y, -z] };
}

// Each gives a path and its options, for a planet and a level.
const tiles = [
  "height/T.ptile",
  "height/T.f32",
  "height/T.png",
  "height/T.r16",
  "water/T.ptile",
  "mesh/T.glb",
  "mesh/T.obj",
  "color/T.png",
  "color/T.jpg",
  "normal/T.png",
  "surface/T.png",
  "materials/T.png",
  "streams/T.geojson",
  "tile/T.json",
];
const kinds = {
  ...Object.fromEntries(
    tiles.map((kind) => [kind, (_, level) => [kind.replace("T", randomTile(level))]]),
  ),
  "xyz/terrarium": (_, level) => [`xyz/terrarium/${randomTile(level + 2).slice(2)}.png`],
  "xyz/color": (_, level) => [`xyz/color/${randomTile(level + 2).slice(2)}.png`],
  tileset: ({ caves }, level) => [
    `tileset/${randomTile(level)}${caves ? `/${-randomInt(2)}` : ""}.json`,
  ],
  select: ({ radius }, level) => [`select?${randomLatLon()}&alt=${radius / 2 ** level}`],
  "GET sample": (_, level) => [`sample?${randomLatLon()}&level=${level}`],
  ...Object.fromEntries(
    [1, 10].flatMap((times) => [
      [
        `${100 * times} samples`,
        (_, level) => [
          `sample?level=${level}`,
          postOptions({ points: range(100 * times, randomPoint) }),
        ],
      ],
      [
        `${10 * times} rays`,
        (planet, level) => [
          `raycast?level=${level}`,
          postOptions({ rays: range(10 * times, () => slantingRay(planet)) }),
        ],
      ],
    ]),
  ),
};

const rounded = (ms) => Number(ms.toPrecision(2));

export const everything = () =>
  withPinnedDaemon({ planets: planets() }, async (daemon) => {
    const all = (await daemon.json("/v1/planets")).planets;
    beginTable("Cold ms at level 4, and near the finest", ...all.map(({ id }) => id));
    for (const [name, draw] of Object.entries(kinds)) {
      const cells = [];
      for (const planet of all) {
        const cost = async (level) => {
          const [start, count] = [cpuMs(daemon.child), /select|1000|100 rays/.test(name) ? 6 : 30];
          const ask = ([path, options]) =>
            daemon.bytes(`/v1/planets/${planet.id}/${path}`, { headers: GZIP, ...options });
          await Promise.all(range(count, () => ask(draw(planet, level))));
          await writesFlushed(daemon);
          return rounded((cpuMs(daemon.child) - start) / count);
        };
        cells.push(`${await cost(4)}, ${await cost(planet.max_level - 1)}`);
      }
      printRow([`\`${name}\``, ...cells]);
    }
    beginReport();
  });

/** Milliseconds a tile by GET, in batches of 6 and in one of 60. */
async function eachWay(daemon, { id }, [singly, small, large], headers) {
  const BASE = `/v1/planets/${id}`;
  const batched = async (paths, size) => {
    const start = cpuMs(daemon.child);
    for (let first = 0; first < paths.length; first += size) {
      const body = paths.slice(first, first + size).join("\n");
      await daemon.bytes(`${BASE}/batch`, { method: "POST", headers, body });
    }
    await writesFlushed(daemon);
    return (cpuMs(daemon.child) - start) / paths.length;
  };
  const { ms } = await cpuPerRequest(
    daemon,
    singly.map((path) => `${BASE}/${path}`),
    headers,
  );
  return [ms, await batched(small, 6), await batched(large, 60)];
}

/** For each kind of tile: cold, from SQLite and from memory, each of the three ways. */
async function tiersOf(planet, headers) {
  const config = { ...configWithNewCache({ memory_mb: 4096 }), planets: [planet] };
  const chunks = planet.id === "grotto" ? ["voxel/T/-1.glb", "voxel/T/-1.sdf"] : [];
  const work = [...tiles, ...chunks].map((kind) => {
    const draw = () => kind.replace("T", randomTile(planet.id === "grotto" ? 5 : 12));
    return { kind, lists: range(3, () => range(60, draw)), costs: [] };
  });
  const visit = async (daemon) => {
    for (const { lists, costs } of work)
      costs.push(...(await eachWay(daemon, planet, lists, headers)));
  };
  await withPinnedDaemon(config, visit);
  await withPinnedDaemon(config, (daemon) => visit(daemon).then(() => visit(daemon)));
  rmSync(config.cache.path);
  return work;
}

/** Each cell is the least and the most over the planets. */
export async function tiers() {
  const titles = ["Cold", "SQLite", "Memory"].flatMap((tier) =>
    ["GET", "batch of 6", "of 60"].map((way) => `${tier}: ${way}`),
  );
  for (const [name, headers] of Object.entries({ gzip: GZIP, plain: {} })) {
    const all = [];
    for (const planet of planets()) all.push(...(await tiersOf(planet, headers)));
    beginTable(`Ms a tile, ${name}`, ...titles);
    for (const [kind, rows] of Map.groupBy(all, (row) => row.kind)) {
      const costs = (k) => rows.map((row) => row.costs[k]);
      const cell = (_, k) =>
        [Math.min, Math.max].map((pick) => rounded(pick(...costs(k)))).join(" to ");
      printRow([`\`${kind}\``, ...titles.map(cell)]);
    }
  }
  beginReport();
}

/** Whole commands, start-up included. */
export async function commands() {
  const timed = async (...command) => {
    const start = performance.now();
    await outputOf([...SERVER_CORE, ...command.map(String)]);
    return performance.now() - start;
  };
  for (const planet of planets()) {
    const config = ["--config", writeTemporary({ ...configWithNewCache(), planets: [planet] })];
    const path = `/v1/planets/${planet.id}/height/${randomTile(6)}.ptile`;
    report(
      `\`get\` of a \`${planet.id}\` tile`,
      "ms",
      await timed(binary, "get", path, "-o", join(folder(), "tile"), ...config),
    );
    const bake = (levels, ...more) =>
      timed(binary, "bake", planet.id, "--levels", levels, ...more, ...config);
    const [few, many] = [await bake("0-1", "-o", folder()), await bake("0-3", "-o", folder())];
    report("`bake` of its tileset to a folder, levels 0 to 3", "ms", many, "0 to 1", few);
    await withPinnedDaemon({ planets: [planet] }, async (daemon) => {
      const fly = () =>
        outputOf([
          ...LOAD_CORE,
          join(build, "planet-fly"),
          `${daemon.url}/v1/planets/${planet.id}`,
          "--seconds",
          0,
        ]);
      const [cold, warm] = [await fly(), await fly()].map(
        (text) => 1000 * text.match(/after ([\d.]+) s/)[1],
      );
      report("`planet-fly` to full detail on it, cold", "ms", cold, "warm", warm);
    });
  }
}
