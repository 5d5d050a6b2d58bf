// Elevation files for the tests to read.
import { PNG } from "pngjs";
import { writeTemporary } from "./daemon.mjs";
import { range } from "./expect.mjs";

/** The cells of an equirectangular raster, row by row, from a function of each cell's latitude and longitude. */
export const equirectRaster = (width, height, valueAt, left = -180) =>
  range(width * height, (k) =>
    valueAt(
      90 - (180 * (Math.floor(k / width) + 0.5)) / height,
      left + (360 * ((k % width) + 0.5)) / width,
    ),
  );

/** `colorType` is PNG's: 0 grey, 2 RGB, 4 grey and alpha, 6 RGBA. A value may be [r, g, b]. */
export function pngFile(width, values, { bitDepth = 16, colorType = 0 } = {}) {
  const [hasColour, hasAlpha] = [(colorType & 2) !== 0, (colorType & 4) !== 0];
  const samples = values.flatMap((value) => [
    ...(hasColour ? (value.length ? value : [value, value, value]) : [value]),
    ...(hasAlpha ? [Number.isNaN(value) ? 0 : 2 ** bitDepth - 1] : []),
  ]);
  const data = Buffer.from((bitDepth === 16 ? Uint16Array : Uint8Array).from(samples).buffer);
  const options = { bitDepth, colorType, inputColorType: colorType, inputHasAlpha: hasAlpha };
  return writeTemporary(
    PNG.sync.write({ width, height: values.length / width, data }, options),
    "map.png",
  );
}

/** A smooth height field with no symmetry, so that any mirroring or rotation shows. */
export function asymmetricHeight(lat, lon) {
  const [north, east] = [lat, lon].map((degrees) => (degrees * Math.PI) / 180);
  const ring = Math.cos(north);
  return (
    9000 +
    3000 * Math.sin(north) +
    2000 * ring * Math.cos(east - 1) +
    3000 * ring ** 2 * Math.sin(2 * east)
  );
}
