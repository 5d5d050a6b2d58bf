// The land, climate, rivers and regions of planets like terra, over several seeds.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import { checkConfig, getJson } from "../support/commands.mjs";
import { plain, withDaemon } from "../support/daemon.mjs";
import {
  assertAbove,
  assertAtLeast,
  assertAtMost,
  assertProblem,
  mean,
  near,
  range,
} from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { builtInPlanet, erodedTerra } from "../support/planets.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const terra = builtInPlanet("terra");
const [plates, erosion, rivers] = erodedTerra.terrain;
const [, valleys] = terra.terrain;
const fewRivers = { ...rivers, density: 0.06 };

/** Planets of each size whose ground `carver` shapes, and whose ids start with `prefix`. */
function planetsWith(carver, prefix) {
  const small = { sea_level: 0, regions: { count: 3000 }, terrain: [plates, carver, rivers] };
  return [
    ...[1, 2, 3].map((seed) => ({
      ...erodedTerra,
      id: `${prefix}s${seed}`,
      seed,
      terrain: [plates, carver, fewRivers],
    })),
    { ...small, id: `${prefix}small`, radius: 50000 },
    { ...small, id: `${prefix}tiny`, radius: 500 },
    {
      id: `${prefix}noise`,
      sea_level: 0,
      regions: { count: 5000 },
      terrain: [plain.terrain[0], carver, rivers],
    },
  ];
}

const planets = [...planetsWith(erosion, ""), ...planetsWith(valleys, "valleys-")];
const coarse = { id: "coarse", regions: { count: 100, jitter: 0 }, terrain: [plates] };
const daemon = await sharedDaemon({ planets: [...planets, coarse, plain] });

const sampleAll = (id, points, query = "") =>
  daemon.postJson(`/v1/planets/${id}/sample${query}`, { points });

const RIVER_FEATURES = { s1: 296, s2: 329, s3: 278, small: 202, tiny: 202, noise: 571 };

for (const { id } of planets) {
  test(`the rivers of ${id} hold water that never rises, and all end in the sea`, async () => {
    const { features } = await daemon.json(`/v1/planets/${id}/rivers.geojson`);
    const points = features.flatMap(({ geometry }) =>
      geometry.coordinates.map(([lon, lat]) => [lat, lon]),
    );
    const levels = (await sampleAll(id, points)).water_heights;
    const known = new Map(features.map(({ properties }) => [properties.river, properties]));
    if (id in RIVER_FEATURES) assert.equal(features.length, RIVER_FEATURES[id]);
    else assertAbove(features.length, 0);
    // Valleys have rare faults where two rivers touch before they join. The manual states the rate.
    const allowedFaults = id.startsWith("valleys-") ? Math.ceil(points.length / 2000) : 0;
    let faults = 0;
    for (const [k, { geometry, properties }] of features.entries()) {
      const water = levels.splice(0, geometry.coordinates.length);
      const context = JSON.stringify([properties, water, geometry.coordinates]);
      faults += water.filter(
        (level, at) => level === null || level > (water[at - 1] ?? level),
      ).length;
      assertAtMost(faults, allowedFaults, context);
      const lons = geometry.coordinates.map(([lon]) => lon);
      assert.ok(lons.every((lon, at) => Math.abs(lon - (lons[at - 1] ?? lon)) <= 180));
      assert.equal(properties.ends, properties.joins === null ? "sea" : "river");
      if (properties.ends === "river")
        assertAtLeast(known.get(properties.joins).flow, properties.flow);
      const isLast = features[k + 1]?.properties.river !== properties.river;
      if (isLast && properties.ends === "sea") assert.equal(water.at(-1), 0, context);
    }
  });
}

for (const id of ["s2", "valleys-s2"]) {
  test(`a river of ${id} is in one place on every level: carved and wet, or else coloured`, async () => {
    const BASE = `/v1/planets/${id}`;
    const { lat, lon } = (await daemon.json(BASE)).places.find(({ name }) => name === "river");
    const finest = await daemon.json(`${BASE}/sample?lat=${lat}&lon=${lon}`);
    assert.equal(finest.biome, "fresh_water");
    for (const level of [4, 6, 8, 12, 14, 17, 20]) {
      const at = await daemon.json(`${BASE}/sample?lat=${lat}&lon=${lon}&level=${level}`);
      const index = Math.round(at.row) * 257 + Math.round(at.column);
      const blue = async (query) =>
        PNG.sync.read(await daemon.bytes(`${BASE}/color/${at.tile}.png${query}`)).data[
          4 * index + 2
        ];
      assertAbove(await blue(""), (await blue("?water=0")) + 5, `level ${level}`);
      if (level < 12) continue;
      const { heights } = f.decodePtile(await daemon.bytes(`${BASE}/water/${at.tile}.ptile`));
      near([at.water_height, heights[index]], [finest.water_height, finest.water_height], 0.1);
      const { water } = f.readGlb(await daemon.bytes(`${BASE}/mesh/${at.tile}.glb`));
      if (level >= 14) assert.ok(water, `the mesh of level ${level} is dry`);
    }
  });
}

// Earth, from NOAA's ETOPO 2022: 29% land; 53% between -6,000 and -3,000 m, 22% between 0 and
// 1,000 m, and 6% between -2,000 and -200 m.
for (const { id, plateCount, summitHeight } of [
  { id: "s1", plateCount: 16, summitHeight: 9539.47 },
  { id: "s2", plateCount: 16, summitHeight: 10488.04 },
  { id: "s3", plateCount: 15, summitHeight: 8966.02 },
  { id: "valleys-s1", plateCount: 16 },
  { id: "valleys-s2", plateCount: 16 },
  { id: "valleys-s3", plateCount: 15 },
]) {
  test(`${id} has Earth's two-peaked heights, and climates in their places`, async () => {
    // A Fibonacci spiral spreads the points evenly over the sphere.
    const points = range(20000, (k) => [
      (Math.asin((k + 0.5) / 10000 - 1) * 180) / Math.PI,
      (k * 137.50776) % 360,
    ]);
    const { heights } = await sampleAll(id, points, "?level=1");
    const share = (low, high) => mean(heights.map((height) => height >= low && height < high));
    near(share(0, 1e4), 0.29, 0.03);
    near([share(-6000, -3000), share(0, 1000), share(-2000, -200)], [0.53, 0.22, 0.06], 0.08);

    const { features } = await daemon.json(`/v1/planets/${id}/regions.geojson`);
    const latitude = (biome) =>
      mean(
        features
          .filter(({ properties }) => properties.biome === biome)
          .map(({ geometry }) => Math.abs(geometry.coordinates.flat(3)[1])),
      );
    const order = ["rainforest", "desert", "taiga", "ice"].map(latitude);
    assert.deepEqual(
      order,
      order.toSorted((a, b) => a - b),
    );
    assert.ok(order.every(Number.isFinite));
    assert.equal(new Set(features.map(({ properties }) => properties.plate)).size, plateCount);

    const [summit, coast] = (await daemon.json(`/v1/planets/${id}`)).places;
    const found = await sampleAll(
      id,
      [summit, coast].map(({ lat, lon }) => [lat, lon]),
    );
    if (summitHeight) near(found.heights[0], summitHeight, 0.01);
    assertAtLeast(found.heights[0], Math.max(...heights), "the summit");
    near(found.heights[1], 0, 0.01);
  });
}

test("regions tile the map exactly, across the antimeridian and the poles", async () => {
  for (const [id, count] of [
    ["coarse", 100],
    ["small", 3000],
    ["s1", 120000],
  ]) {
    const { features } = await daemon.json(`/v1/planets/${id}/regions.geojson`);
    const rings = features.flatMap(({ geometry: { type, coordinates } }) =>
      type === "Polygon" ? coordinates : coordinates.flat(),
    );
    let total = 0;
    for (const ring of rings) {
      assertAtLeast(ring.length, 4);
      assert.equal(String(ring[0]), String(ring.at(-1)));
      assert.ok(ring.every(([lon, lat]) => Math.abs(lon) <= 180 && Math.abs(lat) <= 90));
      const area = ring
        .slice(1)
        .reduce((sum, [lon, lat], k) => sum + ((ring[k][0] - lon) * (ring[k][1] + lat)) / 2, 0);
      assertAbove(area, 0, JSON.stringify(ring));
      total += area;
    }
    assert.equal(features.length, count);
    near(total, 360 * 180, 1e-6);
  }
});

test("colour tiles can show biomes and plates", async () => {
  const read = async (path) =>
    f.typed(Uint32Array, PNG.sync.read(await daemon.bytes(`/v1/planets/s1/${path}`)).data);
  const [biomes, surface] = [
    await read("color/0/0/0/0.png?show=biomes"),
    await read("surface/0/0/0/0.png"),
  ];
  const pairs = new Set([...biomes].map((colour, k) => `${colour} ${surface[k] & 255}`));
  assert.deepEqual([new Set(biomes).size, pairs.size], [9, 9]);
  assert.equal(new Set(await read("color/0/0/0/0.png?show=plates")).size, 8);
});

test("what a planet lacks or cannot have is named", async () => {
  for (const path of [
    "plain/regions.geojson",
    "coarse/rivers.geojson",
    "plain/color/0/0/0/0.png?show=plates",
  ]) {
    assertProblem(await daemon.request(`/v1/planets/${path}`), 404, /has no/);
  }
  const cases = [
    [{ terrain: [rivers] }, /terrain\[0\]: rivers need .* sea_level/],
    [{ sea_level: 0, terrain: [rivers, plates] }, /terrain\[1\]: plates .* before any rivers/],
    [{ sea_level: 0, terrain: [rivers, rivers] }, /only once/],
    [{ regions: { count: 99 } }, /regions\.count: .* 100 to 2000000/],
  ];
  for (const [planet, cause] of cases) {
    assert.match(checkConfig({ id: "a", ...planet }).stderr, cause);
  }
});

test("every setting's extremes make a planet", () => {
  const extremes = [
    [
      { land: 0, count: 2, mountains: 0, ocean_depth: 0 },
      { amplitude: 0 },
      { density: 0, meander: 0 },
    ],
    [
      { land: 1, count: 100 },
      { steepness: 2, wavelength: 1e9 },
      { density: 1, width: 10, lakes: 1, meander: 1.5 },
    ],
    [{}, { wavelength: 0.001 }, { width: 0.1 }],
  ];
  for (const [k, settings] of extremes.entries()) {
    for (const size of [
      { radius: 100, max_level: 0 },
      { radius: 1e8, max_level: 22 },
    ]) {
      const terrain = erodedTerra.terrain.map((layer, at) => ({ ...layer, ...settings[at] }));
      const planet = {
        id: "a",
        sea_level: 0,
        regions: { count: 100 + 4000 * k },
        ...size,
        terrain,
      };
      assert.ok(Number.isFinite(getJson(planet, "/v1/planets/a/sample?lat=1&lon=2").height));
    }
  }
});

test("the coarsest globe has the same mix of biomes as a fine one", () =>
  withDaemon({ planets: [terra] }, async (own) => {
    const desertShare = async (detail) => {
      const { cells } = await own.json(
        `/v1/planets/terra/globe.json?base=voronoi&detail=${detail}`,
      );
      const land = cells.filter(({ biome }) => !["ocean", "ice"].includes(biome));
      return land.filter(({ biome }) => biome === "desert").length / land.length;
    };
    near(await desertShare(3000), await desertShare(30000), 0.05);
  }));
