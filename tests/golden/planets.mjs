// The planets whose output is pinned, and the places on each that are asked for.
import { readdirSync, readFileSync } from "node:fs";
import { range } from "../support/expect.mjs";
import { erodedIsles, erodedTerra } from "../support/planets.mjs";
import { pngFile } from "../support/rasters.mjs";

const BUILT_IN = "config/planets";
const builtIn = readdirSync(BUILT_IN).map((file) =>
  JSON.parse(readFileSync(`${BUILT_IN}/${file}`)),
);

// The rasters come from integers alone, so they are the same on every machine. 0 marks a hole.
const RASTER_WIDTH = 96;
const raster = (valueAt, options) =>
  pngFile(
    RASTER_WIDTH,
    range(RASTER_WIDTH ** 2 / 2, (k) => valueAt(k % RASTER_WIDTH, Math.floor(k / RASTER_WIDTH))),
    options,
  );
const elevation = raster((x, y) => (x * x + 37 * y * y + 5 * x * y) % 1021);
const drape = raster((x, y) => [2 * x, 5 * y, (x * y) % 256], { bitDepth: 8, colorType: 2 });

const hills = { type: "fbm", wavelength: 20000, amplitude: 600 };
const regions = { count: 1500 };
const blueAndWhite = {
  height: [
    [-900, "#203080"],
    [300, "#ffffff"],
  ],
};
const small = (id, terrain, more) => ({
  id,
  seed: 5,
  radius: 30000,
  max_level: 8,
  terrain,
  ...more,
});

// Each type of layer has a planet of its name. Between them they have every mapping, and a spheroid.
const layered = [
  small("fbm", [{ type: "fbm" }], { sea_level: 0 }),
  small("ridged", [hills, { type: "ridged" }, { type: "ridged", amplitude: 400, above: 50 }], {
    mapping: "s2",
  }),
  small("plates", [{ type: "plates" }], { regions, mapping: "normalized" }),
  small("erosion", [hills, { type: "erosion" }], { polar_radius: 27000 }),
  small("eroded-twice", [
    hills,
    { type: "erosion" },
    { type: "fbm" },
    { type: "erosion", wavelength: 200 },
  ]),
  small("rivers", [hills, { type: "rivers" }], { regions, sea_level: 0 }),
  small("valleys", [hills, { type: "valleys" }], { sea_level: 0 }),
  small("dry-valleys", [hills, { type: "valleys", depth: 900, spacing: 60, steepness: 1.5 }], {
    regions,
    mapping: "s2",
    polar_radius: 27000,
  }),
  small(
    "wide-rivers",
    [{ type: "plates" }, { type: "valleys" }, { type: "rivers", width: 3, lakes: 1 }],
    {
      regions,
      sea_level: 0,
    },
  ),
  small("craters", [{ type: "craters", maria: 0.3, transition: 3000 }], {
    color: blueAndWhite,
  }),
  small("deposition", [{ type: "deposition", islands: 40, steps: 900 }], { sea_level: 0 }),
  small("heightmap", [
    { type: "heightmap", path: elevation, color: drape, no_data: 0, offset: -400 },
    { type: "fbm" },
  ]),
  small("caves", [hills, { type: "caves", plane_height: 100 }], { sea_level: 0 }),
  small("blue-caves", [{ type: "caves" }], { radius: 800, max_level: 4, color: blueAndWhite }),
];

// A place is a point and a level. A negative level counts back from the finest mesh, which is -1.
// A chunk there holds the point at `height`, or on the ground.
const everywhere = {
  land: { lat: 20, lon: 30, level: 4 },
  face: { lat: 20, lon: 30, level: 0 },
  corner: { lat: 35.26, lon: 44.99, level: 6 },
  finest: { lat: -50, lon: -100, level: -3 },
  deepest: { lat: -50, lon: -100, level: -1 },
};

// The first place of a planet is the one at which options are tried. One that has `listed` instead
// of a point is the manifest's place of that name.
const onValleys = {
  river: { listed: "river", level: 7 },
  summit: { listed: "summit", level: 5 },
};
const sights = {
  terra: {
    coast: { listed: "coast", level: 9 },
    river: { listed: "river", level: 13 },
    summit: { listed: "summit", level: 7 },
  },
  isles: { island: { listed: "summit", level: 3 } },
  valleys: onValleys,
  "wide-rivers": onValleys,
  [erodedTerra.id]: {
    coast: { lat: -30.325351, lon: -73.384823, level: 9 },
    river: { lat: -11.240754, lon: -23.059743, level: 13 },
    summit: { lat: 40.79309, lon: 43.566865, level: 7 },
  },
  [erodedIsles.id]: { island: { lat: 61.272936, lon: 101.312903, level: 3 } },
  grotto: { cave: { lat: -36.873459, lon: 102.113551, height: -73.6, level: 5 } },
  rivers: { river: { lat: -40.031272, lon: -112.803932, level: 7 } },
};

/** Options are tried on the built-in planets, and exports at their default sizes on one planet. */
export const planets = [...builtIn, erodedTerra, erodedIsles, ...layered].map((definition) => ({
  definition,
  places: { ...sights[definition.id], ...everywhere },
  withOptions: builtIn.includes(definition),
  withDefaultSizes: definition.id === "fbm",
}));
