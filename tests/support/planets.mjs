// The definitions of planets that several test files use.
import { readFileSync } from "node:fs";
import { plain } from "./daemon.mjs";
import { asymmetricHeight, equirectRaster, pngFile } from "./rasters.mjs";

export const builtInPlanet = (id) => JSON.parse(readFileSync(`config/planets/${id}.json`));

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
