// The water, colours and normals of tiles.
import assert from "node:assert/strict";
import { test } from "node:test";
import jpeg from "jpeg-js";
import { MeshoptDecoder } from "meshoptimizer";
import { PNG } from "pngjs";
import { checkConfig } from "../support/commands.mjs";
import { withDaemon } from "../support/daemon.mjs";
import { assertBelow, mean, near, range } from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { assertValidGltf } from "../support/meshes.mjs";
import { painted, shore } from "../support/planets.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const daemon = await sharedDaemon({ planets: [shore, painted] });
const BASE = "/v1/planets/shore";
const png = async (path) => PNG.sync.read(await daemon.bytes(path)).data;
const ptile = async (path) => f.decodePtile(await daemon.bytes(`${BASE}/${path}.ptile`)).heights;
const pixel = (data, k) => [...data.subarray(4 * k, 4 * k + 3)];

/** A tile of a level with both land and sea in it. */
async function coastalTile(level) {
  let tiles = range(6, (face) => `${face}/0/0/0`);
  for (let depth = 0; ; depth++) {
    const wetness = async (tile) =>
      mean((await ptile(`height/${tile}`)).map((h) => h < shore.sea_level));
    const misses = (await Promise.all(tiles.map(wetness))).map((share) => Math.abs(share - 0.5));
    const best = tiles[misses.indexOf(Math.min(...misses))];
    if (depth === level) return best;
    tiles = (await daemon.json(`${BASE}/tile/${best}.json`)).children;
  }
}
const coast = await coastalTile(9);
const ground = await ptile(`height/${coast}`);

test("water tiles and the mask in surface tiles show the sea, and the ground where dry", async () => {
  const expected = ground.map((height) => Math.max(height, shore.sea_level));
  assert.deepEqual(await ptile(`water/${coast}`), expected);
  const floats = await daemon.bytes(`${BASE}/water/${coast}.f32`);
  assert.deepEqual(f.typed(Float32Array, floats), Float32Array.from(expected));
  const surface = await png(`${BASE}/surface/${coast}.png`);
  assert.ok(
    ground.every((height, k) => surface[4 * k + 1] === (height < shore.sea_level ? 255 : 0)),
  );

  const [lat, lon] = f.toLatLon(f.direction(coast, 9, 0));
  const found = await daemon.json(`${BASE}/sample?lat=${lat}&lon=${lon}&level=9`);
  near([surface[38] / 255, surface[39] / 2 - 64], [found.moisture, found.temperature], 0.26);
});

test("a mesh's water is level, and covers every wet vertex", async () => {
  const mesh = f.readGlb(await daemon.bytes(`${BASE}/mesh/${coast}.glb?skirts=0`));
  const heightOf = (position) => f.length(position) - shore.radius;
  near(
    mesh.water.positions.map(heightOf),
    mesh.water.positions.map(() => 100),
    0.01,
  );
  const covered = new Set(mesh.water.uvs.map(String));
  for (const [k, position] of mesh.ground.positions.entries()) {
    assert.ok(heightOf(position) > 99.9 || covered.has(String(mesh.ground.uvs[k])));
  }
  assert.deepEqual([mesh.water.triangles.length, mesh.ground.triangles.length], [2650, 8192]);
  assert.equal(f.readGlb(await daemon.bytes(`${BASE}/mesh/${coast}.glb?water=0`)).water, undefined);
  assert.match(String(await daemon.bytes(`${BASE}/mesh/${coast}.obj`)), /^o ground$.*^o water$/ms);
});

// 3D Tiles for Godot counts materials afresh in each mesh, but gives them to the surfaces of all.
test("a wet tile or chunk is one mesh, whose primitives are the ground and the water", () => {
  const lagoon = {
    id: "lagoon",
    radius: 1000,
    sea_level: -1,
    terrain: [{ type: "fbm", amplitude: 30 }, { type: "caves" }],
  };
  return withDaemon({ planets: [lagoon] }, async (own) => {
    for (const path of ["mesh/0/0/0/0.glb", "voxel/0/0/0/0/-1.glb"]) {
      const bytes = await own.bytes(`/v1/planets/lagoon/${path}`);
      await assertValidGltf(bytes);
      const { meshes, materials } = f.readGlb(bytes).json;
      const names = meshes.map(({ primitives }) =>
        primitives.map(({ material }) => materials[material].name),
      );
      assert.deepEqual(names, [["ground", "water"]], path);
    }
  });
});

test("colours follow the configured gradients", async () => {
  const heights = await ptile("height/2/0/0/0");
  for (const water of [0, 1]) {
    const colours = await png(`/v1/planets/painted/color/2/0/0/0.png?water=${water}`);
    const expected = [...heights].map((height) => {
      const t = Math.min(1, Math.max(0, (height + 4000) / 8000));
      return water && height < 100 ? [0, 0, 255] : [255 * t, 128 * t, 0];
    });
    near(
      range(heights.length, (k) => pixel(colours, k)),
      expected,
      0.51,
    );
  }
  const versions = (await daemon.json("/v1/planets")).planets.map(({ version }) => version);
  assert.notEqual(versions[0], versions[1]);
});

test("a planet with only height colours shows no others, on cliffs or in caves", () => {
  const terrain = [{ type: "fbm", wavelength: 700, amplitude: 200 }, { type: "caves" }];
  const height = [
    [-100, "#0000ff"],
    [100, "#ffffff"],
  ];
  return withDaemon(
    { planets: [{ id: "ice", radius: 1000, terrain, color: { height } }] },
    async (own) => {
      const { data } = PNG.sync.read(await own.bytes("/v1/planets/ice/color/0/0/0/0.png"));
      const { json, rows } = f.readGlb(await own.bytes("/v1/planets/ice/voxel/0/1/0/0/-1.glb"));
      const ground = range(f.SIDE ** 2, (k) => pixel(data, k));
      const rock = rows(json.meshes[0].primitives[0].attributes.COLOR_0, 3);
      const isForeign = ([red, green, blue]) => red !== green || blue < red;
      assert.deepEqual(
        [ground, rock].map((colours) => colours.filter(isForeign).length),
        [0, 0],
      );
    },
  );
});

test("bad gradients are refused", () => {
  const cases = [
    [{ height: [] }, /color\.height: must be a list of 1 to 32/],
    [{ height: [[0, "red"]] }, /color\.height\[0\]: must be a pair/],
    [
      {
        water: [
          [5, "#000000"],
          [5, "#000000"],
        ],
      },
      /color\.water\[1\]: must lie after/,
    ],
    [{ slope: [[91, "#000000"]] }, /0 to 90 \(degrees\)/],
    [{ tint: 1 }, /color\.tint: unknown key/],
  ];
  for (const [bad, cause] of cases) {
    assert.match(checkConfig({ id: "a", color: bad }).stderr, cause);
  }
});

test("terra's colour does not jump from any level to the next", () =>
  withDaemon({}, async (server) => {
    const read = async (tile) =>
      PNG.sync.read(await server.bytes(`/v1/planets/terra/color/${tile}.png`)).data;
    for (const { lat, lon } of (await server.json("/v1/planets/terra")).places) {
      const { tile } = await server.json(`/v1/planets/terra/sample?lat=${lat}&lon=${lon}`);
      const [face, , x, y] = tile.split("/").map(Number);
      for (const level of range(22)) {
        const [i, j] = [x, y].map((index) => Math.floor(index * 2 ** (level - 20)));
        const parent = await read(`${face}/${level}/${i}/${j}`);
        const child = await read(`${face}/${level + 1}/${2 * i}/${2 * j}`);
        const changes = range(128 * 128, (k) => (k >> 7) * 257 + (k & 127)).map(
          (k) => child[8 * k + 1] - parent[4 * k + 1],
        );
        near(mean(changes), 0, 8);
        near(mean(changes.map(Math.abs)), 0, 14);
      }
    }
  }));

test("a mesh's texture, its vertex colours and the colour tile agree", async () => {
  const colours = await png(`${BASE}/color/${coast}.png`);
  const textured = f.readGlb(await daemon.bytes(`${BASE}/mesh/${coast}.glb`));
  const file = textured.view(textured.json.images[0].bufferView);
  assert.ok(file.equals(await daemon.bytes(`${BASE}/color/${coast}.jpg`)));
  near(mean(jpeg.decode(file).data.map((value, k) => Math.abs(value - colours[k]))), 0, 3);

  const tinted = f.readGlb(await daemon.bytes(`${BASE}/mesh/${coast}.glb?colors=vertex&skirts=0`));
  const linear = tinted.rows(tinted.json.meshes[0].primitives[0].attributes.COLOR_0, 3);
  const green = linear.map((rgb) => 255 * (1.055 * rgb[1] ** (1 / 2.4) - 0.055));
  const texels = range(65 * 65, (k) => colours[16 * (Math.floor(k / 65) * 257 + (k % 65)) + 1]);
  near(mean(green.map((value, k) => Math.abs(value - texels[k]))), 0, 10);
  assert.equal(tinted.json.images, undefined);
});

test("normal tiles hold the meshes' normals, in the planet frame", async () => {
  const normals = await png(`${BASE}/normal/5/20/0/0.png`);
  const mesh = f.readGlb(await daemon.bytes(`${BASE}/mesh/5/22/0/0.glb?skirts=0`));
  const decoded = range(65 * 65, (k) => pixel(normals, Math.floor(k / 65) * 257 + (k % 65)));
  near(
    decoded.map((rgb) => rgb.map((byte) => byte / 127.5 - 1)),
    mesh.ground.normals,
    0.0045,
  );
});

test("a meshopt mesh decodes to the plain one, within a height step", async () => {
  await MeshoptDecoder.ready;
  const bytes = await daemon.bytes(`${BASE}/mesh/1/16/5/5.glb?compression=meshopt`);
  const whole = await daemon.bytes(`${BASE}/mesh/1/16/5/5.glb`);
  const [packed, mesh] = [f.readGlb(bytes, MeshoptDecoder).ground, f.readGlb(whole).ground];
  near(packed.positions, mesh.positions, 2 ** -8);
  near(packed.normals, mesh.normals, 0.02);
  near(packed.uvs, mesh.uvs, 1e-5);
  const corners = ({ triangles }) => triangles.map((triangle) => triangle.toSorted());
  assert.deepEqual(corners(packed), corners(mesh));
  assertBelow(bytes.length, whole.length / 2);
});
