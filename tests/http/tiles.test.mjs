// Every format of a tile tells of the same ground, the right way up.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import { plain } from "../support/daemon.mjs";
import { assertAbove, assertProblem, near, range } from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { assertValidGltf } from "../support/meshes.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const bare = { id: "bare", radius: 1000, polar_radius: 800, terrain: [] };
const daemon = await sharedDaemon({ planets: [plain, bare] });
const BASE = "/v1/planets/plain";
const manifest = await daemon.json(BASE);
const heights = async (tile) => f.decodePtile(await daemon.bytes(`${BASE}/height/${tile}.ptile`));

test("the manifest describes the planet and links to versioned URLs that work", async () => {
  const { id, radius, polar_radius, mapping, max_level, height_step, sea_level } = manifest;
  assert.deepEqual(
    [id, radius, polar_radius, mapping, max_level, sea_level],
    ["plain", 6371000, 6371000, "spherified", 20, null],
  );
  assert.deepEqual(
    height_step,
    range(21, (level) => Math.min(1, 2 ** (7 - level))),
  );
  assert.deepEqual((await daemon.json("/v1/planets")).planets[0], manifest);
  for (const template of Object.values(manifest.urls)) {
    assert.ok(template.startsWith(`${BASE}@${manifest.version}`), template);
  }
  const paths = {
    height: "height/0/0/0/0.ptile",
    height_f32: "height/0/0/0/0.f32",
    height_png: "height/0/0/0/0.png",
    height_r16: "height/0/0/0/0.r16",
    mesh: "mesh/0/0/0/0.glb",
    tile: "tile/0/0/0/0.json",
  };
  for (const [name, path] of Object.entries(paths)) {
    const linked = await daemon.bytes(manifest.urls[name].replace(/{\w+}/g, "0"));
    assert.notEqual(linked.length, 0, name);
    assert.ok(linked.equals(await daemon.bytes(`${BASE}/${path}`)), name);
  }
});

for (const tile of ["0/0/0/0", "3/9/511/0", "5/20/123456/1048575"]) {
  test(`the height formats of ${tile} agree`, async () => {
    const decoded = await heights(tile);
    const exact = [...decoded.heights];
    assert.equal(decoded.tile, tile);
    assert.equal(decoded.step, manifest.height_step[tile.split("/")[1]]);
    const get = (suffix) => daemon.bytes(`${BASE}/height/${tile}.${suffix}`);
    assert.deepEqual(f.typed(Float32Array, await get("f32")), Float32Array.from(exact));

    const ranges = [
      ["", manifest.min_height, manifest.max_height],
      [`?min=${exact[9] - 0.1}&max=${exact[9] + 0.2}`, exact[9] - 0.1, exact[9] + 0.2],
    ];
    for (const [query, min, max] of ranges) {
      const raw = [...f.typed(Uint16Array, await get(`r16${query}`))];
      const scaled = exact.map((h) => 65535 * Math.min(1, Math.max(0, (h - min) / (max - min))));
      near(raw, scaled, 0.500001);
      const png = PNG.sync.read(await get(`png${query}`), { skipRescale: true });
      assert.deepEqual([png.width, png.height, png.depth, png.colorType], [257, 257, 16, 0]);
      near(
        raw.map((_, k) => png.data[4 * k]),
        raw,
        0,
      );
    }
  });
}

test("on every face, a mesh is the surface of two levels up, where the formulas put it", async () => {
  for (const face of range(6)) {
    for (const [level, x, y] of [
      [0, 0, 0],
      [20, 77, 1048575],
    ]) {
      const source = `${face}/${level}/${x}/${y}`;
      const surface = (await heights(source)).heights;
      const address = `${face}/${level + 2}/${4 * x + 1}/${4 * y + 3}`;
      const { ground } = f.readGlb(await daemon.bytes(`${BASE}/mesh/${address}.glb?skirts=0`));
      const expected = range(65 * 65, (k) => {
        const [column, row] = [64 + (k % 65), 192 + Math.floor(k / 65)];
        return f.scale(f.direction(source, column, row), 6371000 + surface[row * 257 + column]);
      });
      near(ground.positions, expected, level ? 2e-7 : 0.2);
      near(ground.origin, (await daemon.json(`${BASE}/tile/${address}.json`)).origin, 0);
    }
  }
});

test("triangles face outwards, skirts too, and split cells along the main diagonal", async () => {
  const { ground } = f.readGlb(await daemon.bytes(`${BASE}/mesh/2/12/0/4095.glb`));
  assert.equal(ground.triangles.length, 2 * 64 * 64 + 2 * 256);
  for (const [k, corners] of ground.triangles.entries()) {
    const [a, b, c] = corners.map((index) => ground.positions[index]);
    const facing = f.unit(f.triangleNormal(a, b, c));
    if (k < 2 * 64 * 64) {
      assertAbove(f.dot(facing, ground.normals[corners[0]]), 0.99);
      assert.equal(Math.max(...corners) - Math.min(...corners), 66);
    } else {
      assertAbove(f.dot(facing, f.sub(a, ground.origin)), 0);
    }
  }
  near(
    [ground.uvs[0], ground.uvs[64]],
    [0.5, 0.5, 256.5, 0.5].map((t) => t / 257),
    1e-7,
  );
});

test("the OBJ holds the same mesh as the glTF", async () => {
  const { ground } = f.readGlb(await daemon.bytes(`${BASE}/mesh/4/17/9/99.glb`));
  const obj = f.readObj(await daemon.bytes(`${BASE}/mesh/4/17/9/99.obj`));
  near(f.fromYUp(obj.origin), ground.origin, 0);
  near(obj.offsets, ground.offsets, 1e-6);
  near(obj.normals.map(f.fromYUp), ground.normals, 1e-6);
  near(
    obj.uvs.map(([u, v]) => [u, 1 - v]),
    ground.uvs,
    1e-6,
  );
  assert.deepEqual(obj.triangles, ground.triangles);
});

test("the Khronos validator has no error or warning for meshes", async () => {
  const paths = ["0/0/0/0.glb", "2/1/1/0.glb?skirts=0", "1/11/5/2047.glb", "5/22/4194303/0.glb"];
  for (const path of [
    ...paths.map((p) => `${BASE}/mesh/${p}`),
    "/v1/planets/bare/mesh/2/3/4/4.glb",
  ]) {
    await assertValidGltf(await daemon.bytes(path));
  }
});

test("tile metadata gives corners, family and neighbours across cube edges", async () => {
  const info = await daemon.json(`${BASE}/tile/0/3/7/0.json`);
  const corners = range(4, (k) => f.direction("0/3/7/0", 256 * (k % 2), 256 * (k >> 1)));
  near(info.corners, corners.map(f.toLatLon), 1e-10);
  assert.equal(info.parent, "0/2/3/0");
  assert.deepEqual(info.children, ["0/4/14/0", "0/4/15/0", "0/4/14/1", "0/4/15/1"]);
  assert.deepEqual(info.neighbours, {
    top: { tile: "2/3/0/7", rotation: 1 },
    right: { tile: "1/3/0/0", rotation: 0 },
    bottom: { tile: "0/3/7/1", rotation: 0 },
    left: { tile: "0/3/6/0", rotation: 0 },
  });
  assert.ok(
    (await heights("0/3/7/0")).heights.every((h) => h >= info.min_height && h <= info.max_height),
  );
  assert.equal((await daemon.json(`${BASE}/tile/0/0/0/0.json`)).parent, null);
  const leaf = await daemon.json(`${BASE}/tile/0/22/0/0.json`);
  assert.deepEqual([leaf.children, leaf.geometric_error], [[], 0]);
});

test("an empty terrain is the bare spheroid", async () => {
  const { min_height, max_height } = await daemon.json("/v1/planets/bare");
  assert.deepEqual([min_height, max_height], [0, 0]);
  const { ground } = f.readGlb(await daemon.bytes("/v1/planets/bare/mesh/1/0/0/0.glb?skirts=0"));
  for (const [x, y, z] of ground.positions) near(Math.hypot(x / 1000, y / 1000, z / 800), 1, 1e-7);
  assert.ok((await daemon.bytes("/v1/planets/bare/height/0/0/0/0.r16")).every((byte) => !byte));
});

test("bad addresses and parameters get their cause and the valid range", async () => {
  const cases = [
    ["height/6/0/0/0.ptile", 404, /face .* 0 to 5/],
    ["height/0/3/8/0.ptile", 404, /x .* 0 to 7/],
    ["height/0/3/0/4294967296.f32", 404, /y .* 0 to 7/],
    [`height/0/3/${"9".repeat(40)}/0.f32`, 404, /x .* 0 to 7/],
    ["height/0/9999/0/0.png", 404, /level .* 0 to 20/],
    ["height/0/21/0/0.r16", 404, /level .* 0 to 20/],
    ["mesh/0/23/0/0.glb", 404, /level .* 0 to 22/],
    ["height/0/3/-1/0.ptile", 400, /x .*"-1"/],
    ["height/0/3/01/0.ptile", 400, /plain digits/],
    ["height/0//0/0.ptile", 400, /level/],
    ["height/0/0/0/0.tiff", 404, /\.ptile.*\.r16/],
    ["height/0/0/0/0.ptile%00.png", 404, /nothing is at/],
    ["%ff%22%0a", 404, /height, mesh/],
    ["x".repeat(500), 400, /longer than/],
    ["height/0/0/0/0.png?min=5&max=5", 400, /min must be below max/],
    ["height/0/0/0/0.png?min=1e6", 400, /min must be below max/],
    ["height/0/0/0/0.png?min=nan", 400, /min: must be a number/],
    ["height/0/0/0/0.png?max=", 400, /max: must be a number/],
    ["height/0/0/0/0.png?min=1&min=2", 400, /twice/],
    ["mesh/0/0/0/0.glb?skirts=2", 400, /skirts: must be one of 0, 1/],
  ];
  for (const [path, status, detail] of cases) {
    assertProblem(await daemon.request(`${BASE}/${path}`), status, detail);
  }
  assertProblem(await daemon.request("/v1/planets/plai"), 404, /no planet is called "plai"/);
  assertProblem(
    await daemon.request(`${BASE}@old/tile/0/0/0/0.json`),
    404,
    RegExp(manifest.version),
  );
  assertProblem(await daemon.request("/v2"), 404, /\/v1\/planets/);
});
