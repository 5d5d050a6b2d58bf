// The definitions of planets that several test files use.
import { readFileSync } from "node:fs";
import { plain } from "./daemon.mjs";
import { asymmetricHeight, equirectRaster, pngFile } from "./rasters.mjs";

export const builtInPlanet = (id) => JSON.parse(readFileSync(`config/planets/${id}.json`));

/** `terra` as release 0.1.0 defined it, with `erosion` and `rivers`. Its heights must not change. */
export const erodedTerra = {
  id: "eroded-terra",
  seed: 3,
  radius: 6371000,
  max_level: 20,
  sea_level: 0,
  terrain: [{ type: "plates" }, { type: "erosion" }, { type: "rivers" }],
};

/** `isles` as release 0.1.0 defined it, with `erosion`. Its heights must not change. */
export const erodedIsles = {
  id: "eroded-isles",
  seed: 1,
  radius: 200000,
  sea_level: 0,
  terrain: [{ type: "deposition", range: 26000, deposit: 70 }, { type: "erosion" }],
};

/** A planet whose heights are those of `asymmetricHeight`, so that tests can work them out. */
export const analyticPlanet = () => ({
  id: "analytic",
  radius: 200000,
  sea_level: 8000,
  max_level: 10,
  terrain: [
    {
      type: "heightmap",
      path: pngFile(256, equirectRaster(256, 128, asymmetricHeight).map(Math.round)),
    },
  ],
});

export const shore = { ...plain, id: "shore", sea_level: 100.25 };

/** Its colours follow from its heights alone. */
export const painted = {
  ...shore,
  id: "painted",
  color: {
    height: [
      [-4000, "#000000"],
      [4000, "#ff8000"],
    ],
    slope: [[0, "#00000000"]],
    water: [[0, "#0000ff"]],
    noise: 0,
  },
};
