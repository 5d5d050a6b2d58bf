// Extreme settings of `valleys`, and unusual company for it. Each makes a planet whose heights lie
// within its manifest's range, or is refused with its cause.
import assert from "node:assert/strict";
import { test } from "node:test";
import { checkConfig } from "../support/commands.mjs";
import { TIMEOUT_MILLISECONDS, withDaemon } from "../support/daemon.mjs";
import { assertAtLeast, assertAtMost, range } from "../support/expect.mjs";
import { typed } from "../support/formats.mjs";
import { pngFile } from "../support/rasters.mjs";

const layer = (type) => (settings) => ({ type, ...settings });
const [plates, valleys, rivers] = ["plates", "valleys", "rivers"].map(layer);
const [fbm, erosion, craters, caves] = ["fbm", "erosion", "craters", "caves"].map(layer);
const heightmap = {
  type: "heightmap",
  path: pngFile(
    64,
    range(64 * 32, (k) => (k * k) % 4001),
  ),
  offset: -1500,
};

const usual = {
  id: "a",
  seed: 2,
  radius: 300000,
  sea_level: 0,
  regions: { count: 1000 },
  terrain: [plates(), valleys()],
};
const layers = (...terrain) => ({ terrain });
const given = (settings) => layers(plates(), valleys(settings));
const watered = (settings) => layers(plates(), valleys(), rivers(settings));

const CASES = {
  "no depth": given({ depth: 0 }),
  "a depth of a millimetre": given({ depth: 0.001 }),
  "a depth of 30 km": given({ depth: 30000 }),
  "the least spacing": given({ spacing: 0.5 }),
  "the least spacing on the largest planet": {
    ...given({ spacing: 0.5 }),
    radius: 1e8,
    max_level: 22,
  },
  "the greatest spacing": given({ spacing: 1e9 }),
  "the least steepness": given({ steepness: 0.05 }),
  "the greatest steepness": given({ steepness: 3 }),
  "deep, close and steep": given({ depth: 30000, spacing: 0.5, steepness: 3 }),
  "the smallest planet": { radius: 100, regions: {} },
  "the smallest planet, with many regions": { radius: 100, regions: { count: 30000 } },
  "the largest planet": { radius: 1e8, max_level: 22 },
  "the flattest planet": { polar_radius: 150000, mapping: "normalized" },
  "the fewest regions": { regions: { count: 100, jitter: 0 } },
  "the fewest regions, far out of line": { regions: { count: 100, jitter: 1 } },
  "levels that end before the trunks": {
    radius: 6371000,
    max_level: 2,
    sea_level: undefined,
    regions: { count: 200000 },
    terrain: [{ type: "fbm", wavelength: 60000, amplitude: 3000 }, valleys({ depth: 100 })],
  },
  "one level": { max_level: 0 },
  "one level on the smallest planet": { radius: 100, max_level: 0 },
  "one level on the largest planet": { radius: 1e8, max_level: 0 },
  "every level on the smallest planet": { radius: 100, max_level: 9 },
  "no continents": layers(plates({ land: 0 }), valleys()),
  "no oceans": layers(plates({ land: 1 }), valleys()),
  "a sea above all the ground": { ...layers(fbm(), valleys()), sea_level: 50000 },
  "a sea below all the ground": { ...layers(fbm(), valleys()), sea_level: -50000 },
  "no sea": { sea_level: null },
  "no other layer": layers(valleys()),
  "no other layer and no sea": { ...layers(valleys()), sea_level: null },
  "before fbm": layers(valleys(), fbm()),
  "after a heightmap": layers(heightmap, valleys()),
  "before a heightmap": layers(valleys(), heightmap),
  "after erosion": layers(plates(), erosion(), valleys()),
  "before erosion": layers(plates(), valleys(), erosion()),
  "after craters": layers(craters(), valleys()),
  "before craters": layers(plates(), valleys(), craters()),
  "after caves": layers(plates(), caves(), valleys()),
  "before caves": layers(plates(), valleys(), caves()),
  "after rivers": layers(plates(), rivers(), valleys()),
  "no rivers": watered({ density: 0 }),
  "the densest rivers": watered({ density: 1 }),
  "the widest rivers": watered({ width: 10 }),
  "the narrowest rivers, straight and without lakes": watered({ width: 0.1, lakes: 0, meander: 0 }),
  "the most water": watered({ density: 1, width: 10, lakes: 1, meander: 1.5 }),
  "the most water on the smallest planet": {
    ...watered({ density: 1, width: 10, lakes: 1, meander: 1.5 }),
    radius: 100,
  },
};

const BASE = "/v1/planets/a";
const LEVELS_APART = 3;

/** One whole face, and tiles from the finest level upwards at each place and at a cube's corner. */
async function tilesToTry(daemon, { places, max_level }) {
  const tiles = new Set(["0/0/0/0"]);
  for (const { lat, lon } of [...places, { lat: 35.26, lon: 45 }]) {
    for (let level = max_level; level > 0; level -= LEVELS_APART)
      tiles.add((await daemon.json(`${BASE}/sample?lat=${lat}&lon=${lon}&level=${level}`)).tile);
  }
  return tiles;
}

for (const [name, changes] of Object.entries(CASES)) {
  test(`valleys stay in range: ${name}`, { timeout: TIMEOUT_MILLISECONDS }, () =>
    withDaemon({ planets: [{ ...usual, ...changes }], cache: { disk_mb: 0 } }, async (daemon) => {
      const manifest = await daemon.json(BASE);
      assert.ok([manifest.min_height, manifest.max_height].every(Number.isFinite));
      const tiles = [...(await tilesToTry(daemon, manifest))];
      for (const tile of tiles) {
        const heights = typed(Float32Array, await daemon.bytes(`${BASE}/height/${tile}.f32`));
        // Sorting puts any NaN last.
        heights.sort();
        assertAtLeast(heights[0], Math.fround(manifest.min_height), tile);
        assertAtMost(heights.at(-1), Math.fround(manifest.max_height), tile);
      }
      for (const tile of tiles.slice(0, 3)) {
        const water = typed(Float32Array, await daemon.bytes(`${BASE}/water/${tile}.f32`));
        assert.ok(water.every(Number.isFinite), tile);
        await daemon.bytes(`${BASE}/color/${tile}.jpg`);
        await daemon.json(`${BASE}/streams/${tile}.geojson`);
      }
    }),
  );
}

test("what valleys cannot do is refused with its cause", () => {
  for (const [changes, cause] of [
    [layers(plates(), valleys(), valleys()), /terrain\[2\]: valleys may come only once/],
    [layers(valleys(), plates()), /terrain\[1\]: plates .* before any .*valleys/],
    [given({ depth: 1e7 }), /terrain: /],
    [given({ depth: -1 }), /terrain\[1\]\.depth: .* 0 to /],
    [given({ depth: 1e300 }), /terrain\[1\]\.depth: .* 0 to /],
    [{ ...given({ depth: 30000 }), radius: 100 }, /too steep, .* lower .*a depth/],
    [given({ spacing: 0.49 }), /terrain\[1\]\.spacing: .* 0\.5 to /],
    [given({ spacing: 1e300 }), /terrain\[1\]\.spacing: .* 0\.5 to /],
    [given({ steepness: 0.04 }), /terrain\[1\]\.steepness: .* 0\.05 to 3/],
    [given({ steepness: 3.1 }), /terrain\[1\]\.steepness: .* 0\.05 to 3/],
    [{ ...watered(), sea_level: null }, /terrain\[2\]: rivers need .* sea_level/],
  ]) {
    const { status, stderr } = checkConfig({ ...usual, ...changes });
    assert.equal(status, 1, JSON.stringify(changes));
    assert.match(stderr, cause);
  }
});
