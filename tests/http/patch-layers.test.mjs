// A patch's water, normals and flow agree with its heights, with samples and with streams.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import { assertAbove, assertBelow, mean, near, range } from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";
import * as w from "../support/watered-planets.mjs";

const hills = {
  id: "hills",
  terrain: [{ type: "fbm", wavelength: 8000, amplitude: 2000, gain: 0.05 }],
};
const daemon = await sharedDaemon({
  planets: [hills, w.withValleys, w.withRivers, w.withNeither],
});
const rivers = await w.placesOnRivers(daemon);
const RADIUS = 6371000;
const SIDE = 301;

function patchOf(id, { lat, lon }, size) {
  const url = (name) =>
    `/v1/planets/${id}/patch/${name}?lat=${lat}&lon=${lon}&size=${size}&samples=${SIDE}`;
  return {
    floats: async (name) => [...f.typed(Float32Array, await daemon.bytes(url(name)))],
    image: async (name) => PNG.sync.read(await daemon.bytes(url(name))),
    level: async () => (await daemon.json(url("info.json"))).level,
    places: range(SIDE * SIDE, (k) =>
      w.placeInPatch({ lat, lon }, size / RADIUS, SIDE, k % SIDE, Math.floor(k / SIDE)),
    ),
  };
}

test("a patch's normals have red to the right, green to the top and blue up", async () => {
  for (const [lat, lon] of [
    [10, 200],
    [35.26439, 45],
    [-60, 20],
  ]) {
    const patch = patchOf("hills", { lat, lon }, 15000);
    const heights = await patch.floats("height.f32");
    const { data } = await patch.image("normal.png");
    const inner = range(29 * 29, (k) => 10 * SIDE * (1 + Math.floor(k / 29)) + 10 * (1 + (k % 29)));
    const expected = inner.map((k) => {
      const run = 100;
      return f.unit([heights[k - 1] - heights[k + 1], heights[k + SIDE] - heights[k - SIDE], run]);
    });
    near(
      inner.map((k) => range(3, (c) => data[4 * k + c] / 127.5 - 1)),
      expected,
      0.02,
    );
    assertAbove(mean(expected.map(([x, y]) => Math.hypot(x, y))), 0.1);
  }
});

test("without rivers, a patch's water is the sea or the ground, and nothing flows", async () => {
  const patch = patchOf("neither", { lat: 20, lon: 45 }, 1e7);
  const heights = await patch.floats("height.f32");
  assert.ok(heights.some((h) => h < 0) && heights.some((h) => h > 0));
  assert.deepEqual(
    await patch.floats("water.f32"),
    heights.map((h) => Math.max(h, 0)),
  );
  const { data, colorType, depth } = await patch.image("flow.png");
  assert.deepEqual([colorType, depth], [0, 8]);
  assert.ok(heights.every((_, k) => data[4 * k] === 0));
});

for (const [id, place] of rivers) {
  const base = `/v1/planets/${id}`;

  test(`${id}: a patch's water is that of the samples, and the ground where it is dry`, async () => {
    const patch = patchOf(id, place, 12000);
    const [heights, water] = await Promise.all(["height.f32", "water.f32"].map(patch.floats));
    const { water_heights } = await daemon.postJson(`${base}/sample?level=${await patch.level()}`, {
      points: patch.places,
    });
    const wet = range(SIDE * SIDE).filter((k) => water_heights[k] !== null);
    assertAbove(wet.length, SIDE);
    // Where the water slopes, a pixel has the highest level of the samples around it.
    const excess = wet.map((k) => water[k] - water_heights[k]).sort((a, b) => a - b);

    assertAbove(excess[0], -0.01);
    assertBelow(excess[Math.floor(0.9 * excess.length)], 0.3);
    const around = (k) =>
      [-2, -1, 0, 1, 2].flatMap((row) => range(5, (c) => k + row * SIDE + c - 2));
    const dry = range(SIDE * SIDE).filter((k) =>
      around(k).every((at) => water_heights[at] === null),
    );
    assertAbove(dry.length, SIDE);
    assert.deepEqual(
      dry.filter((k) => water[k] !== heights[k]),
      [],
    );
  });

  test(`${id}: a patch's flow is that of the streams that cross it`, async () => {
    for (const size of [20000, 300000]) {
      const patch = patchOf(id, place, size);
      const { data } = await patch.image("flow.png");
      const flowAt = (k) => 10 ** ((9 * (data[4 * k] - 1)) / 254 - 3);
      const { tile } = await daemon.json(
        `${base}/sample?lat=${place.lat}&lon=${place.lon}&level=${await patch.level()}`,
      );
      const { neighbours } = await daemon.json(`${base}/tile/${tile}.json`);
      const tiles = [tile, ...Object.values(neighbours).map((next) => next.tile)];
      const collections = await Promise.all(
        tiles.map((each) => daemon.json(`${base}/streams/${each}.geojson`)),
      );
      const features = collections.flatMap((collection) => collection.features);
      const [up, east] = [f.fromLatLon(place.lat, place.lon), f.fromLatLon(0, place.lon + 90)];
      const pixelUnder = ([lon, lat]) => {
        const [column, row] = [east, f.cross(east, up)].map((axis) =>
          Math.round((SIDE - 1) * (0.5 + (f.dot(f.fromLatLon(lat, lon), axis) * RADIUS) / size)),
        );
        return Math.min(column, row) >= 0 && Math.max(column, row) < SIDE
          ? [row * SIDE + column]
          : [];
      };
      const pixels = features.flatMap(({ geometry }) => geometry.coordinates.flatMap(pixelUnder));
      assertAbove(pixels.filter((k) => data[4 * k] > 0).length, 0.95 * pixels.length);

      // A line has the flow of its lower end, and a pixel that of the greatest stream beside it.
      const matches = features.flatMap(({ geometry, properties: { flow } }) =>
        geometry.coordinates
          .flatMap(pixelUnder)
          .map((k) => ({ flow, error: Math.abs(Math.log(flowAt(k) / flow)) })),
      );
      const decades = Map.groupBy(matches, ({ flow }) => Math.floor(Math.log10(flow)));
      const telling = [...decades].filter(([decade, { length }]) => decade >= 0 && length >= 10);
      assertAbove(telling.length, 0);
      for (const [decade, found] of telling)
        assertBelow(Math.min(...found.map(({ error }) => error)), 0.1, `flows of 1e${decade}`);
      assertAbove(range(SIDE * SIDE).filter((k) => data[4 * k] === 0).length, (SIDE * SIDE) / 4);
    }
  });
}
