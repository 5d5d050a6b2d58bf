// Maps, patches and web maps take the options of tiles, and patches suit the engines' importers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import { plain } from "../support/daemon.mjs";
import { assertProblem, near, range } from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { assertValidGltf } from "../support/meshes.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const plated = {
  id: "plated",
  sea_level: 0,
  regions: { count: 1000 },
  terrain: [{ type: "plates" }],
};
const daemon = await sharedDaemon({ planets: [plated, plain] });

const BASE = "/v1/planets/plated";
const get = (path) => daemon.bytes(`${BASE}/${path}`);
const CONTINENT = "lat=10&lon=20&size=12000000&samples=65";

async function pixelsOf(path) {
  const { data } = PNG.sync.read(await get(path));
  return range(data.length / 4, (k) => data.readUInt32BE(4 * k));
}

const PICTURES = [
  "map/color.png?width=128",
  `patch/color.png?${CONTINENT}`,
  "xyz/color/0/0/0.png?",
];

for (const [show, colourCounts] of Object.entries({ biomes: [8, 8, 9], plates: [28, 20, 29] })) {
  test(`maps, patches and web maps show ${show} in the colours of tiles`, async () => {
    const faces = await Promise.all(
      range(6, (face) => pixelsOf(`color/${face}/0/0/0.png?show=${show}`)),
    );
    const legend = new Set(faces.flat());
    for (const [k, path] of PICTURES.entries()) {
      const colours = new Set(await pixelsOf(`${path}&show=${show}`));
      assert.equal(colours.size, colourCounts[k], path);
      assert.deepEqual(colours.difference(legend), new Set(), path);
    }
  });
}

test("a patch's biomes lie where its surface says", async () => {
  const colours = await pixelsOf(`patch/color.png?${CONTINENT}&show=biomes`);
  const biomes = (await pixelsOf(`patch/surface.png?${CONTINENT}`)).map((pixel) => pixel >>> 24);
  const pairs = new Set(colours.map((colour, k) => `${colour} ${biomes[k]}`));
  assert.deepEqual([new Set(colours).size, new Set(biomes).size], [pairs.size, pairs.size]);
});

test("a planet with no plates refuses to show them on any picture", async () => {
  for (const path of [...PICTURES, "color/0/0/0/0.png?", "xyz/color.json?"])
    assertProblem(await daemon.request(`/v1/planets/plain/${path}&show=plates`), 404, /no plates/);
});

test("web maps can leave out the water, and TileJSON passes its options on", async () => {
  const [wet, dry] = [await get("xyz/color/0/0/0.png"), await get("xyz/color/0/0/0.png?water=0")];
  assert.ok(!wet.equals(dry));
  const { tiles } = await daemon.json(`${BASE}/xyz/color.json?show=biomes&water=0`);
  assert.match(tiles[0], /{y}\.png\?water=0&show=biomes$/);
});

test("a patch's 16 bits span min and max, and its own range where they are left out", async () => {
  const heights = [...f.typed(Float32Array, await get(`patch/height.f32?${CONTINENT}`))];
  for (const [options, min, max] of [
    ["min=-1000&max=500", -1000, 500],
    ["min=0", 0, Math.max(...heights)],
    ["max=0", Math.min(...heights), 0],
  ]) {
    const query = `${CONTINENT}&${options}`;
    const expected = heights.map(
      (height) => 65535 * Math.min(1, Math.max(0, (height - min) / (max - min))),
    );
    near([...f.typed(Uint16Array, await get(`patch/height.r16?${query}`))], expected, 0.52);
    const { data } = PNG.sync.read(await get(`patch/height.png?${query}`), { skipRescale: true });
    near(
      range(heights.length, (k) => data[4 * k]),
      expected,
      0.52,
    );
    const info = await daemon.json(`${BASE}/patch/info.json?${query}`);
    near([info.min_height, info.max_height], [min, max], 0.001);
  }
  const inverted = await daemon.request(`${BASE}/patch/height.r16?${CONTINENT}&min=5&max=5`);
  assertProblem(inverted, 400, /min must be below max/);
});

test("a patch's mesh has a texture, vertex colours or neither", async () => {
  const found = [];
  for (const colors of ["texture", "vertex", "none"]) {
    const bytes = await get(`patch/mesh.glb?${CONTINENT}&colors=${colors}`);
    await assertValidGltf(bytes);
    const { json } = f.readGlb(bytes);
    found.push([
      "images" in json,
      ...json.meshes.map(({ primitives }) => "COLOR_0" in primitives[0].attributes),
    ]);
  }
  assert.deepEqual(found, [
    [true, false, false],
    [false, true, true],
    [false, false, false],
  ]);
});

const infoOf = (query) => daemon.json(`${BASE}/patch/info.json?lat=10&lon=20&${query}`);

test("the default patch has every setting that the importers need", async () => {
  const { unity, unreal, godot } = await infoOf("min=-100&max=412");
  assert.deepEqual(unity, {
    resolution: 1025,
    terrain_size: [4096, 512, 4096],
    position_y: -100,
    flip_vertically: true,
  });
  assert.deepEqual(unreal, {
    scale: [400, 400, 100],
    location_z: 15600,
    section_size: 31,
    sections_per_component: 2,
    components: 17,
    padding: 30,
  });
  assert.deepEqual(godot, {
    vertex_spacing: 4,
    region_size: 256,
    r16_range: [-100, 412],
    r16_size: [1025, 1025],
  });
});

test("an importer that would crop or clamp a patch gets the reason in place of settings", async () => {
  for (const [query, reasons] of [
    ["samples=1009", { unity: /^samples: must be 33, 65/ }],
    ["samples=17&size=100", { unity: /^samples/ }],
    ["size=100", { godot: /^size: must be from 256 to 102400/ }],
    ["size=200000", { unity: /^size: must be at most 100000/, godot: /^size/ }],
    ["samples=33&size=100&min=0&max=10001", { unity: /at most 10000 apart/ }],
  ]) {
    const info = await infoOf(query);
    for (const engine of ["unity", "unreal", "godot"]) {
      assert.match(info[engine].error ?? "none", reasons[engine] ?? /^none$/, query);
      assert.equal(Object.keys(info[engine]).length === 1, engine in reasons, query);
    }
  }
});

test("a size that Unreal recommends needs no padding", async () => {
  const { section_size, sections_per_component, components, padding } = (
    await infoOf("samples=1009")
  ).unreal;
  assert.deepEqual([section_size, sections_per_component, components, padding], [63, 2, 8, 0]);
});
