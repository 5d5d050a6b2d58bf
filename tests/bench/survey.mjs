// Every tile and query on every kind of planet, and every way to a tile, to find what is out of line.
// HEIGHTMAP names a planet's file, whose paths are absolute, to use in place of the made-up heightmap.
import { randomInt } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { binary, build, folder, writeTemporary } from "../support/daemon.mjs";
import { range } from "../support/expect.mjs";
import { flushed, freshConfig } from "../support/faults.mjs";
import * as rig from "./rig.mjs";

const GZIP = { "accept-encoding": "gzip" };

const planets = () => [
  ...["terra", "luna", "isles", "grotto"].map(rig.builtIn),
  process.env.HEIGHTMAP
    ? JSON.parse(readFileSync(process.env.HEIGHTMAP))
    : {
        id: "map",
        radius: 3396000,
        terrain: [rig.heightmap(1440), { type: "fbm" }],
      },
];

const place = () => [(Math.asin(2 * Math.random() - 1) * 180) / Math.PI, 360 * Math.random()];
const located = () => `lat=${place().join("&lon=")}`;
const posted = (body) => ({ method: "POST", body: JSON.stringify(body) });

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
  "tile/T.json",
];
const kinds = {
  ...Object.fromEntries(
    tiles.map((kind) => [kind, (_, level) => [kind.replace("T", rig.drawTile(level))]]),
  ),
  "xyz/terrarium": (_, level) => [`xyz/terrarium/${rig.drawTile(level + 2).slice(2)}.png`],
  "xyz/color": (_, level) => [`xyz/color/${rig.drawTile(level + 2).slice(2)}.png`],
  tileset: ({ caves }, level) => [
    `tileset/${rig.drawTile(level)}${caves ? `/${-randomInt(2)}` : ""}.json`,
  ],
  select: ({ radius }, level) => [`select?${located()}&alt=${radius / 2 ** level}`],
  "GET sample": (_, level) => [`sample?${located()}&level=${level}`],
  ...Object.fromEntries(
    [1, 10].flatMap((times) => [
      [
        `${100 * times} samples`,
        (_, level) => [`sample?level=${level}`, posted({ points: range(100 * times, place) })],
      ],
      [
        `${10 * times} rays`,
        (planet, level) => [
          `raycast?level=${level}`,
          posted({ rays: range(10 * times, () => slantingRay(planet)) }),
        ],
      ],
    ]),
  ),
};

const rounded = (ms) => Number(ms.toPrecision(2));
const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);
const beginTable = (...titles) =>
  console.log(`\n| ${titles.join(" | ")} |\n${"|---".repeat(titles.length)}|`);
const resumeReport = () => beginTable("Work", "planetd", "Peer", "Ratio", "Target");

export const everything = () =>
  rig.pinned({ planets: planets() }, async (daemon) => {
    const all = (await daemon.json("/v1/planets")).planets;
    beginTable("Cold ms at level 4, and near the finest", ...all.map(({ id }) => id));
    for (const [name, draw] of Object.entries(kinds)) {
      const cells = [];
      for (const planet of all) {
        const cost = async (level) => {
          const [start, count] = [
            rig.cpuMs(daemon.child),
            /select|1000|100 rays/.test(name) ? 6 : 30,
          ];
          const ask = ([path, options]) =>
            daemon.bytes(`/v1/planets/${planet.id}/${path}`, { headers: GZIP, ...options });
          await Promise.all(range(count, () => ask(draw(planet, level))));
          await flushed(daemon);
          return rounded((rig.cpuMs(daemon.child) - start) / count);
        };
        cells.push(`${await cost(4)}, ${await cost(planet.max_level - 1)}`);
      }
      printRow([`\`${name}\``, ...cells]);
    }
    resumeReport();
  });

/** Milliseconds a tile by GET, in batches of 6 and in one of 60. */
async function eachWay(daemon, { id }, [singly, small, large], headers) {
  const P = `/v1/planets/${id}`;
  const batched = async (paths, size) => {
    const start = rig.cpuMs(daemon.child);
    for (let first = 0; first < paths.length; first += size) {
      const body = paths.slice(first, first + size).join("\n");
      await daemon.bytes(`${P}/batch`, { method: "POST", headers, body });
    }
    await flushed(daemon);
    return (rig.cpuMs(daemon.child) - start) / paths.length;
  };
  const { ms } = await rig.allIn(
    daemon,
    singly.map((path) => `${P}/${path}`),
    headers,
  );
  return [ms, await batched(small, 6), await batched(large, 60)];
}

/** For each kind of tile: cold, from SQLite and from memory, each of the three ways. */
async function tiersOf(planet, headers) {
  const config = { ...freshConfig({ memory_mb: 4096 }), planets: [planet] };
  const chunks = planet.id === "grotto" ? ["voxel/T/-1.glb", "voxel/T/-1.sdf"] : [];
  const work = [...tiles, ...chunks].map((kind) => {
    const draw = () => kind.replace("T", rig.drawTile(planet.id === "grotto" ? 5 : 12));
    return { kind, lists: range(3, () => range(60, draw)), costs: [] };
  });
  const visit = async (daemon) => {
    for (const { lists, costs } of work)
      costs.push(...(await eachWay(daemon, planet, lists, headers)));
  };
  await rig.pinned(config, visit);
  await rig.pinned(config, (daemon) => visit(daemon).then(() => visit(daemon)));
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
    for (const kind of new Set(all.map((row) => row.kind))) {
      const costs = (k) => all.filter((row) => row.kind === kind).map((row) => row.costs[k]);
      const cell = (_, k) =>
        [Math.min, Math.max].map((pick) => rounded(pick(...costs(k)))).join(" to ");
      printRow([`\`${kind}\``, ...titles.map(cell)]);
    }
  }
  resumeReport();
}

/** Whole commands, start-up included. */
export async function commands() {
  const timed = async (...command) => {
    const start = performance.now();
    await rig.output([...rig.SERVER_CORE, ...command.map(String)]);
    return performance.now() - start;
  };
  for (const planet of planets()) {
    const config = ["--config", writeTemporary({ ...freshConfig(), planets: [planet] })];
    const path = `/v1/planets/${planet.id}/height/${rig.drawTile(6)}.ptile`;
    rig.report(
      `\`get\` of a \`${planet.id}\` tile`,
      "ms",
      await timed(binary, "get", path, "-o", join(folder(), "tile"), ...config),
    );
    const bake = (levels, ...more) =>
      timed(binary, "bake", planet.id, "--levels", levels, ...more, ...config);
    const [few, many] = [await bake("0-1", "-o", folder()), await bake("0-3", "-o", folder())];
    rig.report("`bake` of its tileset to a folder, levels 0 to 3", "ms", many, "0 to 1", few);
    await rig.pinned({ planets: [planet] }, async (daemon) => {
      const fly = () =>
        rig.output([
          ...rig.LOAD_CORE,
          join(build, "planet-fly"),
          `${daemon.url}/v1/planets/${planet.id}`,
          "--seconds",
          0,
        ]);
      const [cold, warm] = [await fly(), await fly()].map(
        (text) => 1000 * text.match(/after ([\d.]+) s/)[1],
      );
      rig.report("`planet-fly` to full detail on it, cold", "ms", cold, "warm", warm);
    });
  }
}
