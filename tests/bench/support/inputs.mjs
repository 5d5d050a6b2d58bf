// Planets, tiles and points that are drawn anew for each run, so that no cache has seen them.
import { randomInt } from "node:crypto";
import { writeTemporary } from "../../support/daemon.mjs";
import { builtInPlanet } from "../../support/planets.mjs";
import { asymmetricHeight, equirectRaster } from "../../support/rasters.mjs";

export const reseeded = (planet) => ({ ...planet, seed: randomInt(2 ** 40) });
export const reseededBuiltIn = (id) => reseeded(builtInPlanet(id));

/** A layer of made-up elevations, as rough as real ones. */
export function randomHeightmap(width) {
  const cells = Uint16Array.from(
    equirectRaster(width, width / 2, asymmetricHeight),
    (h) => h + 300 * Math.random(),
  );
  return { type: "heightmap", path: writeTemporary(Buffer.from(cells.buffer)), raw: "u16le" };
}

export const randomTile = (level) =>
  `${randomInt(6)}/${level}/${randomInt(2 ** level)}/${randomInt(2 ** level)}`;

/** A [lat, lon] that is uniform over the sphere. */
export const randomPoint = () => [
  (Math.asin(2 * Math.random() - 1) * 180) / Math.PI,
  360 * Math.random(),
];
