// Maps of a whole planet, and flat patches of it for engines, against heights that are known.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import { plain } from "../support/daemon.mjs";
import { near, range } from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { readHeightMap } from "../support/height-maps.mjs";
import { assertValidGltf } from "../support/meshes.mjs";
import { analyticPlanet } from "../support/planets.mjs";
import { asymmetricHeight, equirectRaster } from "../support/rasters.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const analytic = analyticPlanet();
const oblate = { ...plain, id: "oblate", polar_radius: 4e6 };
const daemon = await sharedDaemon({ planets: [analytic, oblate] });
const BASE = "/v1/planets/analytic";
const RADIUS = analytic.radius;
const get = (path) => daemon.bytes(`${BASE}/${path}`);
const expectedHeight = (point) => asymmetricHeight(...f.toLatLon(point));

test("equirect and cube maps are the right way round", async () => {
  const flat = await readHeightMap(daemon, BASE, "width=200");
  near(
    range(200 * 100, (k) => flat.data[4 * k]),
    equirectRaster(200, 100, asymmetricHeight),
    20,
  );

  // The table of the OpenGL specification, from (s, t) back to a direction.
  const faces = (s, t) => [
    [1, -t, -s],
    [-1, -t, s],
    [s, 1, t],
    [s, -1, -t],
    [s, -t, 1],
    [-s, -t, -1],
  ];
  const strip = await readHeightMap(daemon, BASE, "projection=cube&width=200");
  assert.deepEqual([strip.width, strip.height], [198, 33]);
  const normals = PNG.sync.read(await get("map/normal.png?projection=cube&width=200")).data;
  for (const k of range(198 * 33)) {
    const [s, t] = [k % 33, Math.floor(k / 198)].map((cell) => (2 * cell + 1) / 33 - 1);
    const direction = faces(s, t)[Math.floor((k % 198) / 33)];
    near(strip.data[4 * k], expectedHeight(direction), 30);
    near(
      range(3, (c) => normals[4 * k + c] / 127.5 - 1),
      f.unit(direction),
      0.06,
    );
  }
});

for (const [lat, lon] of [
  [10, 200],
  [90, 30],
  [-90, 0],
  [35.26439, 45],
]) {
  test(`a patch at ${lat}, ${lon} is north-up and true to scale, in every format`, async () => {
    const query = `lat=${lat}&lon=${lon}&size=60000&samples=65`;
    const heights = [...f.typed(Float32Array, await get(`patch/height.f32?${query}`))];
    const [up, east] = [f.fromLatLon(lat, lon), f.fromLatLon(0, lon + 90)];
    const expected = range(65 * 65, (k) => {
      const way = f.add(
        f.scale(east, (k % 65) - 32),
        f.scale(f.cross(up, east), 32 - Math.floor(k / 65)),
      );
      const angle = (f.length(way) * 60000) / 64 / RADIUS;
      return expectedHeight(
        f.add(f.scale(up, Math.cos(angle)), f.scale(way, Math.sin(angle) / (f.length(way) || 1))),
      );
    });
    near(heights, expected, 3);

    const { min_height, max_height, spacing, unreal } = JSON.parse(
      await get(`patch/info.json?${query}`),
    );
    near(
      [min_height, max_height, spacing],
      [Math.min(...heights), Math.max(...heights), 937.5],
      0.001,
    );
    const raw = [...f.typed(Uint16Array, await get(`patch/height.r16?${query}`))];
    near(
      raw.map((value) => (unreal.location_z + ((value - 32768) / 128) * unreal.scale[2]) / 100),
      heights,
      0.1,
    );
    const png = PNG.sync.read(await get(`patch/height.png?${query}`), { skipRescale: true });
    assert.deepEqual(
      raw.map((_, k) => png.data[4 * k]),
      raw,
    );

    const bytes = await get(`patch/mesh.glb?${query}`);
    await assertValidGltf(bytes);
    const { ground, water } = f.readGlb(bytes);
    near(
      [ground.positions[0], ground.positions.at(-1)],
      [
        [-30000, 30000, heights[0]],
        [30000, -30000, heights.at(-1)],
      ],
      0.01,
    );
    assert.equal(water !== undefined, min_height < 8000);
    const surface = PNG.sync.read(await get(`patch/surface.png?${query}`)).data;
    assert.ok(
      heights.every(
        (h, k) => Math.abs(h - 8000) < 30 || surface[4 * k + 1] === (h < 8000 ? 255 : 0),
      ),
    );
    assert.equal(PNG.sync.read(await get(`patch/color.png?${query}`)).width, 65);
  });
}

test("a patch on a spheroid spans its size on the ground, and has 1025 samples by default", async () => {
  const OBLATE = "/v1/planets/oblate";
  const heights = f.typed(
    Float32Array,
    await daemon.bytes(`${OBLATE}/patch/height.f32?lat=40&lon=5&size=2000`),
  );
  assert.equal(heights.length, 1025 ** 2);
  const { position } = await daemon.json(`${OBLATE}/sample?lat=40&lon=5`);
  const foot = f.sub(position, f.scale(f.fromLatLon(40, 5), heights[1025 * 512 + 512]));
  const positions = [f.fromLatLon(130, 5), f.fromLatLon(0, 95)].map((way) =>
    f.add(foot, f.scale(way, 1000)),
  );
  const there = await daemon.postJson(`${OBLATE}/sample`, { positions });
  near(there.heights, [heights[512], heights[1025 * 512 + 1024]], 0.2);
});
