// A planet for each source of streams, and the means to find places and tiles on them.
import { plain } from "./daemon.mjs";
import { range } from "./expect.mjs";
import { add, cross, direction, fromLatLon, length, scale, toLatLon } from "./formats.mjs";

const earthlike = (id, ...types) => ({
  id,
  seed: 6,
  sea_level: 0,
  max_level: 16,
  regions: { count: 20000 },
  terrain: types.map((type) => ({ type })),
});

export const withValleys = earthlike("valleys", "plates", "valleys");
export const withRivers = earthlike("rivers", "plates", "erosion", "rivers");
export const withNeither = {
  ...plain,
  id: "neither",
  sea_level: 0,
  max_level: 16,
  terrain: [...plain.terrain, { type: "fbm", wavelength: 2e5, amplitude: 3e4 }],
};

export const SIDES = ["top", "right", "bottom", "left"];

/** The `[column, row]` of each sample along a side of a tile, clockwise. */
export const samplesAlong = (side) =>
  range(
    257,
    (k) => ({ top: [k, 0], right: [256, k], bottom: [256 - k, 256], left: [0, 256 - k] })[side],
  );

/** The side through which a neighbour from a tile's metadata touches that tile. */
export const facingSide = (side, { rotation }) => SIDES[(SIDES.indexOf(side) + rotation + 2) % 4];

export const placeOf = (tile, column, row) => toLatLon(direction(tile, column, row));

export const tilesOfLevel = (level) =>
  range(6 * 4 ** level, (k) =>
    [k >> (2 * level), level, k % 2 ** level, (k >> level) % 2 ** level].join("/"),
  );

async function placeOnLongestRiver(daemon, id) {
  const { features } = await daemon.json(`/v1/planets/${id}/rivers.geojson`);
  const [longest] = features
    .map(({ geometry }) => geometry.coordinates)
    .sort((a, b) => b.length - a.length);
  const [lon, lat] = longest[longest.length >> 1];
  return { lat, lon };
}

/** The id of each planet that has rivers, and a place half way down the longest. */
export const placesOnRivers = (daemon) =>
  Promise.all(
    [withValleys, withRivers].map(async ({ id }) => [id, await placeOnLongestRiver(daemon, id)]),
  );

/** The `[lat, lon]` of a pixel of a patch on a sphere. The patch spans `angle` radians. */
export function placeInPatch({ lat, lon }, angle, side, column, row) {
  const [up, east] = [fromLatLon(lat, lon), fromLatLon(0, lon + 90)];
  const middle = (side - 1) / 2;
  const way = add(scale(east, column - middle), scale(cross(up, east), middle - row));
  const turn = (length(way) * angle) / (side - 1);
  return toLatLon(add(scale(up, Math.cos(turn)), scale(way, Math.sin(turn) / (length(way) || 1))));
}
