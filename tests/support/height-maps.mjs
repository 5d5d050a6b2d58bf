import { PNG } from "pngjs";

/** Fetches a planet's `map/height.png` with values in metres. `at` reads the pixel under a UV. */
export async function readHeightMap(daemon, base, query) {
  const png = PNG.sync.read(await daemon.bytes(`${base}/map/height.png?min=0&max=65535&${query}`), {
    skipRescale: true,
  });
  const cell = (fraction, cells) => Math.min(Math.floor(fraction * cells), cells - 1);
  return {
    ...png,
    at: (u, v) => png.data[4 * (cell(v, png.height) * png.width + cell(u, png.width))],
  };
}
