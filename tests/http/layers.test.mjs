// How layers combine.
import assert from "node:assert/strict";
import { test } from "node:test";
import { withDaemon } from "../support/daemon.mjs";
import { assertAbove, near, range } from "../support/expect.mjs";
import { typed } from "../support/formats.mjs";
import { pngFile } from "../support/rasters.mjs";

const TYPES = ["plates", "erosion", "rivers", "valleys", "fbm"];
const [plates, erosion, rivers, valleys, fbm] = TYPES.map((type) => ({ type }));
const world = { seed: 3, max_level: 10, sea_level: 0, regions: { count: 3000 } };

/** Asks each list of layers for the same paths, and gives each planet's answers joined. */
function answersOf(terrains, paths, more) {
  const planets = terrains.map((terrain, k) => ({ ...world, ...more, id: `p${k}`, terrain }));
  return withDaemon({ planets, cache: { disk_mb: 0 } }, (daemon) =>
    Promise.all(
      planets.map(async ({ id }) =>
        Buffer.concat(
          await Promise.all(paths.map((path) => daemon.bytes(`/v1/planets/${id}/${path}`))),
        ),
      ),
    ),
  );
}

const TILES = range(6, (face) => `${face}/2/1/2`);
const HEIGHTS = TILES.map((tile) => `height/${tile}.f32`);
const appending = (terrain, amplitude) => [
  terrain,
  ...["fbm", "ridged", "erosion"].map((type) => [...terrain, { type, amplitude }]),
];

for (const terrain of [
  [plates, erosion, rivers],
  [plates, fbm, rivers],
  [fbm, erosion, fbm],
  [plates, valleys],
  [fbm, valleys, rivers],
]) {
  const name = terrain.map(({ type }) => type).join(", ");
  test(`a layer of amplitude 0 changes nothing after ${name}`, async () => {
    const paths = [...HEIGHTS, `color/${TILES[0]}.png`, `water/${TILES[0]}.f32`];
    const [before, ...after] = await answersOf(appending(terrain, 0), paths);
    assert.deepEqual(
      after.map((answers) => answers.equals(before)),
      [true, true, true],
    );
  });

  // The octaves of a layer add up to a few times its amplitude, and heights are whole metres here.
  test(`a layer of amplitude 1 moves the ground by metres after ${name}`, async () => {
    const [before, ...after] = (await answersOf(appending(terrain, 1), HEIGHTS)).map((bytes) => [
      ...typed(Float32Array, bytes),
    ]);
    for (const heights of after) {
      near(heights, before, 5);
      assert.ok(heights.some((height, k) => height !== before[k]));
    }
  });
}

test("beside valleys, a rivers layer carves nothing and only sets their water", async () => {
  const paths = [...HEIGHTS, ...TILES.map((tile) => `water/${tile}.f32`), "rivers.geojson"];
  const terrains = [
    [plates, valleys],
    [plates, valleys, rivers],
    [plates, valleys, { ...rivers, density: 0.5 }],
  ];
  const [alone, withDefaults, denser] = await answersOf(terrains, paths);
  assert.deepEqual([withDefaults.equals(alone), denser.equals(alone)], [true, false]);
});

test("a second erosion follows the slope of a layer that comes after the first", async () => {
  const silent = { ...erosion, amplitude: 0 };
  const hills = { ...fbm, amplitude: 20000 };
  const terrains = [[erosion], [hills], [hills, erosion]].map((rest) => [silent, ...rest]);
  const [flat, smooth, eroded] = (await answersOf(terrains, HEIGHTS)).map((bytes) =>
    typed(Float32Array, bytes),
  );
  const energy = (values) => values.reduce((sum, value) => sum + value * value, 0);
  assertAbove(energy(eroded.map((height, k) => height - smooth[k])), 4 * energy(flat));
});

test("ridges have their full height above their threshold, and none below it", async () => {
  const plateau = { type: "heightmap", path: pngFile(8, Array(32).fill(210)) };
  const ridged = { type: "ridged", wavelength: 20000, amplitude: 900 };
  const terrains = [{}, { above: 50 }, { above: 211 }].map((more) => [
    plateau,
    { ...ridged, ...more },
  ]);
  const [everywhere, above, below] = (await answersOf(terrains, [HEIGHTS[0]], { radius: 1e5 })).map(
    (bytes) => [...typed(Float32Array, bytes)],
  );
  assertAbove(Math.max(...everywhere), 210 + 900);
  assert.deepEqual(above, everywhere);
  assert.deepEqual(new Set(below), new Set([210]));
});
