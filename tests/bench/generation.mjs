// Making tiles, against FastNoise2 and LERC.
import { readFileSync, rmSync } from "node:fs";
import { configWithNewCache } from "../support/cache.mjs";
import { binary, plain, writeTemporary } from "../support/daemon.mjs";
import { range } from "../support/expect.mjs";
import { randomTile, reseeded } from "./support/inputs.mjs";
import {
  alternate,
  cpuPerRequest,
  fastNoiseMs,
  measure,
  outputOf,
  paired,
  withPinnedDaemon,
} from "./support/measuring.mjs";
import { report } from "./support/report.mjs";

export async function synthesis() {
  const planet = reseeded(plain);
  const ours = [16, 20, 4].map((level) => () => measure("synthesis", level, planet));
  const [peer, at16, at20, at4] = await alternate(() => fastNoiseMs(16), ...ours);
  report("Synthesis of a `plain` tile, level 16", "ms", at16, "F(16)", peer, { most: 0.15 });
  report("Synthesis, level 20", "ms", at20, "level 4", at4, { most: 1.3 });
}

const coldPaths = (count, pattern) =>
  range(count, () => `/v1/planets/plain/${pattern.replace("T", randomTile(16))}`);

export const cold = () =>
  withPinnedDaemon({ planets: [reseeded(plain)] }, async (daemon) => {
    const [ours, peer] = await alternate(
      async () => (await cpuPerRequest(daemon, coldPaths(3000, "height/T.ptile"))).ms,
      () => fastNoiseMs(16),
    );
    report("Cold `plain` `.ptile`, level 16, all-in", "ms", ours, "F(16)", peer, { most: 0.35 });
  });

export async function size() {
  const planet = reseeded(plain);
  const total = { ptile: 0, lerc: 0 };
  for (const level of range(21)) {
    const [ptile, lerc] = [
      await measure("ptile", level, planet),
      await measure("lerc", level, planet),
    ];
    total.ptile += ptile / 21;
    total.lerc += lerc / 21;
    if (level % 4 === 0)
      report(`\`.ptile\` size, level ${level}`, "B", ptile, "LERC", lerc, { most: 0.5 });
  }
  report("`.ptile` size, mean of levels 0 to 20", "B", total.ptile, "LERC", total.lerc, {
    most: 0.5,
  });
}

export async function bake() {
  const rate = (cores) => async () => {
    const config = writeTemporary({ ...configWithNewCache(), planets: [reseeded(plain)] });
    const args = [
      "bake",
      "plain",
      "--config",
      config,
      "--tiles",
      "height",
      "--levels",
      "16",
      "--region",
      "0,0,0.09,0.09",
    ];
    const [, tiles, seconds] = (await outputOf(["taskset", "-c", cores, binary, ...args])).match(
      /baked (\d+) tiles in (\S+)/,
    );
    rmSync(JSON.parse(readFileSync(config)).cache.path);
    return tiles / seconds;
  };
  const [two, one] = await paired(rate("0,1"), rate("0"));
  report("`bake` on two cores, to the last commit", "tiles/s", two, "one core", one, {
    least: 1.8,
  });
}
