// Every tile and query on every kind of planet, and every way to a tile, to find what is out of line.
// HEIGHTMAP names a planet's file to use in place of the made-up heightmap.
import { randomInt } from "node:crypto";
import { join } from "node:path";
import { binary, build, folder, plain, writeTemporary } from "../support/daemon.mjs";
import { range } from "../support/expect.mjs";
import { flushed, freshConfig } from "../support/faults.mjs";
import * as rig from "./rig.mjs";

const GZIP = { "accept-encoding": "gzip" };

const planets = () => [
  ...["terra", "luna", "isles", "grotto"].map(rig.builtIn),
  process.env.HEIGHTMAP ?? {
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
  "100 samples": (_, level) => [`sample?level=${level}`, posted({ points: range(100, place) })],
  "10 rays": (planet, level) => [
    `raycast?level=${level}`,
    posted({ rays: range(10, () => slantingRay(planet)) }),
  ],
};

/** Prints a table of its own. */
export const everything = () =>
  rig.pinned({ planets: planets() }, async (daemon) => {
    const all = (await daemon.json("/v1/planets")).planets;
    console.log(
      `\n| Cold ms at level 4, and near the finest | ${all.map(({ id }) => id).join(" | ")} |\n|---${"|---".repeat(all.length)}|`,
    );
    for (const [name, draw] of Object.entries(kinds)) {
      const cells = [];
      for (const planet of all) {
        const cost = async (level) => {
          const [start, count] = [rig.cpuMs(daemon.child), name === "select" ? 6 : 30];
          const ask = ([path, options]) =>
            daemon.bytes(`/v1/planets/${planet.id}/${path}`, { headers: GZIP, ...options });
          await Promise.all(range(count, () => ask(draw(planet, level))));
          await flushed(daemon);
          return Number(((rig.cpuMs(daemon.child) - start) / count).toPrecision(2));
        };
        cells.push(`${await cost(4)}, ${await cost(planet.max_level - 1)}`);
      }
      console.log(`| \`${name}\` | ${cells.join(" | ")} |`);
    }
    console.log("\n| Work | planetd | Peer | Ratio | Target |\n|---|---|---|---|---|");
  });

const pathsOf = (kind, count) => range(count, () => kind.replace("T", rig.drawTile(16)));

/** Each format from SQLite and from memory, by GET and by batch. */
export async function tiers() {
  for (const kind of [
    "height/T.ptile",
    "height/T.f32",
    "mesh/T.glb",
    "color/T.jpg",
    "tile/T.json",
  ]) {
    for (const [name, headers] of [
      ["gzip", GZIP],
      ["plain", {}],
    ]) {
      const config = { ...freshConfig({ memory_mb: 1024 }), planets: [rig.reseeded(plain)] };
      const [singly, batched] = [pathsOf(kind, 300), pathsOf(kind, 300)];
      const both = async (daemon) => {
        const { ms } = await rig.allIn(
          daemon,
          singly.map((path) => `/v1/planets/plain/${path}`),
          headers,
        );
        const start = rig.cpuMs(daemon.child);
        await daemon.bytes("/v1/planets/plain/batch", {
          method: "POST",
          headers,
          body: batched.join("\n"),
        });
        await flushed(daemon);
        return [(rig.cpuMs(daemon.child) - start) / batched.length, ms];
      };
      const cold = await rig.pinned(config, both);
      const [sqlite, memory] = await rig.pinned(config, async (daemon) => [
        await both(daemon),
        await both(daemon),
      ]);
      for (const [tier, [batch, get]] of Object.entries({ cold, sqlite, memory })) {
        rig.report(`\`${kind}\`, ${name}, ${tier}, by batch`, "ms", batch, "GET", get);
      }
    }
  }
}

/** Whole commands, start-up included. */
export async function commands() {
  const timed = async (...command) => {
    const start = performance.now();
    await rig.output([...rig.SERVER_CORE, ...command.map(String)]);
    return performance.now() - start;
  };
  for (const planet of planets().filter(({ id }) => id)) {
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
