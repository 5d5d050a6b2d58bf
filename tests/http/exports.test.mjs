// Globes, maps and patches.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { plain, residentMb, serve, until, withDaemon } from "../support/daemon.mjs";
import { assertProblem, mean, near, range } from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { assertValidGltf, closedShape } from "../support/meshes.mjs";
import { chart, lopsided, pngFile } from "../support/rasters.mjs";

const R = 200000;
const terrain = [
  { type: "heightmap", path: pngFile(256, chart(256, 128, lopsided).map(Math.round)) },
];
const known = { id: "known", radius: R, sea_level: 8000, max_level: 10, terrain };
const oblate = { ...plain, id: "oblate", polar_radius: 4e6 };
const asteroid = JSON.parse(readFileSync("docs/caves.md", "utf8").match(/```json(.*?)```/s)[1]);
const daemon = await serve({ planets: [known, oblate, asteroid] });
after(() => daemon.stop());

const get = (path) => daemon.bytes(`/v1/planets/known/${path}`);
const truthAt = (point) => lopsided(...f.toLatLon(point));

async function heightMap(query) {
  const png = PNG.sync.read(await get(`map/height.png?min=0&max=65535&${query}`), {
    skipRescale: true,
  });
  const cell = (fraction, cells) => Math.min(Math.floor(fraction * cells), cells - 1);
  return {
    ...png,
    at: (u, v) => png.data[4 * (cell(v, png.height) * png.width + cell(u, png.width))],
  };
}

for (const [query, triangles, projection] of [
  ["base=ico&detail=0", 20, "ico"],
  ["base=ico&detail=4", 20 * 4 ** 4, "ico"],
  ["base=uv&detail=2", 8],
  ["base=uv&detail=31", 4 * 31 * 30, "equirect"],
  ["base=normalized&detail=1", 12],
  ["base=normalized&detail=15", 12 * 15 ** 2, "cube"],
  ["base=spherified&detail=21", 12 * 21 ** 2, "cube"],
  ["base=goldberg&detail=0", 60],
  ["base=goldberg&detail=3", 60 * 4 ** 3],
  ["base=delaunay&detail=12&jitter=1", 20],
  ["base=delaunay&detail=3000&jitter=0", 5996],
  ["base=voronoi&detail=2000&jitter=1", 11988],
  ["base=voronoi&detail=2000&jitter=0&centers=centroid", 11988],
]) {
  test(`the globe ${query} is a closed, outward sphere on the terrain`, async () => {
    const bytes = await get(`globe.glb?${query}&width=${projection === "cube" ? 1056 : 96}`);
    await assertValidGltf(bytes);
    const { ground, water } = f.readGlb(bytes);
    assert.equal(ground.triangles.length, triangles);
    for (const part of [ground, water])
      assert.equal(closedShape(part.positions, part.triangles).euler, 2);
    for (const corners of ground.triangles) {
      const [a, b, c] = corners.map((k) => ground.positions[k]);
      assert.ok(f.dot(a, f.cross(f.sub(b, a), f.sub(c, a))) > 0);
    }
    near(
      ground.positions.map((p) => f.length(p) - R),
      ground.positions.map(truthAt),
      40,
    );
    near(
      water.positions.map(f.length),
      water.positions.map(() => R + 8000),
      0.1,
    );

    const obj = f.readObj(await get(`globe.obj?${query}&water=0`));
    assert.equal(
      closedShape(
        obj.offsets.map((v) => v.slice(0, 3)),
        obj.triangles,
      ).euler,
      2,
    );
    await assertValidGltf(await get(`globe.glb?${query}&shading=flat&colors=vertex`));
    if (!projection) return;
    near(
      obj.uvs,
      ground.uvs.map(([u, v]) => [u, 1 - v]),
      0.002,
    );

    const map = await heightMap(`projection=${projection}&width=1056`);
    near(
      ground.uvs.map((uv) => map.at(...uv)),
      ground.positions.map(truthAt),
      90,
    );
    for (const corners of ground.triangles) {
      const [a, b, c] = corners.map((k) => [...ground.uvs[k], 0]);
      const [one, other] = [f.sub(b, a), f.sub(c, a)];
      assert.ok(f.cross(one, other)[2] < 0, "mirrored");
      assert.ok(Math.max(f.length(one), f.length(other)) < 8 / Math.sqrt(triangles), "smeared");
    }
  });
}

test("the ico net is 5.5 triangles by 3, and finer globes keep the coarser one's UVs", async () => {
  const vertices = async (detail) => {
    const { ground } = f.readGlb(
      await get(`globe.glb?detail=${detail}&exaggeration=0&colors=none`),
    );
    return ground.uvs.map((uv, k) => [uv, ground.positions[k]]);
  };
  const [coarse, middle, fine] = [await vertices(0), await vertices(2), await vertices(3)];
  assert.equal(coarse.length, 22);
  for (const [[u, v]] of coarse) near([11 * u, 3 * v], [11 * u, 3 * v].map(Math.round), 1e-5);
  const finer = new Set(fine.map(String));
  assert.ok([...coarse, ...middle].every((vertex) => finer.has(String(vertex))));
});

for (const base of ["ico&detail=4", "uv&detail=24", "spherified&detail=16"]) {
  test(`the normal map of ${base} gives the normals of the displaced mesh`, async () => {
    const query = `globe.glb?base=${base}&exaggeration=8&radius=1&width=528`;
    const { json, view, rows, ground } = f.readGlb(await get(query));
    const map = PNG.sync.read(view(json.images[1].bufferView));
    const tangents = rows(json.meshes[0].primitives[0].attributes.TANGENT, 3).map(f.fromYUp);
    const real = f.readGlb(await get(`${query}&colors=none`)).ground.normals;
    const misses = ground.uvs.map(([u, v], k) => {
      const at =
        4 * (Math.floor(0.9999 * v * map.height) * map.width + Math.floor(0.9999 * u * map.width));
      const axes = [tangents[k], f.cross(ground.normals[k], tangents[k]), ground.normals[k]];
      const normal = axes
        .map((axis, c) => f.scale(axis, map.data[at + c] / 127.5 - 1))
        .reduce(f.add);
      return f.length(f.sub(normal, real[k]));
    });
    assert.ok(
      mean(misses) < 0.03 && mean(real.map((n, k) => f.length(f.sub(n, ground.normals[k])))) > 0.1,
    );
    near(
      ground.positions.map(f.length),
      ground.positions.map((p) => 1 + (8 * truthAt(p)) / R),
      0.002,
    );
  });
}

test("cells know their neighbours, and goldberg has exactly twelve pentagons", async () => {
  for (const [query, count] of [
    ["base=goldberg&detail=3", 642],
    ["base=voronoi&detail=500", 500],
  ]) {
    const { cells } = JSON.parse(await get(`globe.json?${query}`));
    assert.equal(cells.length, count);
    for (const [k, { center, height, biome, neighbours, corners }] of cells.entries()) {
      assert.ok(neighbours.every((other) => cells[other].neighbours.includes(k)));
      assert.equal(corners.length, neighbours.length);
      near(height, lopsided(...center), 40);
      if (height < 7500 && Math.abs(center[0]) < 50) assert.equal(biome, "ocean");
    }
    const sides = cells.map(({ neighbours }) => neighbours.length);
    assert.deepEqual(
      f.readObj(await get(`globe.obj?${query}&water=0`)).triangles.map((face) => face.length),
      sides,
    );
    if (count === 642)
      assert.deepEqual(
        [5, 6].map((n) => sides.filter((s) => s === n).length),
        [12, 630],
      );
  }
});

test("an asteroid exports whole", async () => {
  const bytes = await daemon.bytes("/v1/planets/asteroid/globe.glb?base=voxel&detail=1");
  await assertValidGltf(bytes);
  const { ground } = f.readGlb(bytes);
  const { volume, points } = closedShape(ground.positions, ground.triangles);
  assert.equal(points, ground.positions.length);
  near(volume / ((4 / 3) * Math.PI * 500 ** 3), 1.2, 0.8);
});

test("equirect and cube maps are the right way round", async () => {
  const flat = await heightMap("width=200");
  near(
    range(200 * 100, (k) => flat.data[4 * k]),
    chart(200, 100, lopsided),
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
  const strip = await heightMap("projection=cube&width=200");
  assert.deepEqual([strip.width, strip.height], [198, 33]);
  const normals = PNG.sync.read(await get("map/normal.png?projection=cube&width=200")).data;
  for (const k of range(198 * 33)) {
    const [s, t] = [k % 33, Math.floor(k / 198)].map((cell) => (2 * cell + 1) / 33 - 1);
    const direction = faces(s, t)[Math.floor((k % 198) / 33)];
    near(strip.data[4 * k], truthAt(direction), 30);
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
      const angle = (f.length(way) * 60000) / 64 / R;
      return truthAt(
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
  const P = "/v1/planets/oblate";
  const heights = f.typed(
    Float32Array,
    await daemon.bytes(`${P}/patch/height.f32?lat=40&lon=5&size=2000`),
  );
  assert.equal(heights.length, 1025 ** 2);
  const { position } = await daemon.json(`${P}/sample?lat=40&lon=5`);
  const foot = f.sub(position, f.scale(f.fromLatLon(40, 5), heights[1025 * 512 + 512]));
  const positions = [f.fromLatLon(130, 5), f.fromLatLon(0, 95)].map((way) =>
    f.add(foot, f.scale(way, 1000)),
  );
  const there = await daemon.json(`${P}/sample`, {
    method: "POST",
    body: JSON.stringify({ positions }),
  });
  near(there.heights, [heights[512], heights[1025 * 512 + 1024]], 0.2);
});

test("past the limits, the answer is a 400 with no job", async () => {
  const before = await daemon.metric("generated_total");
  for (const [path, cause] of [
    ["globe.glb?detail=10", /detail: must be from 0 to 9/],
    ["globe.glb?detail=9&shading=flat", /0 to 8 .* flat/],
    ["globe.obj?base=uv&detail=1", /from 2 to/],
    ["globe.glb?base=hex", /one of ico, uv/],
    ["globe.glb?base=voxel", /no caves/],
    ["globe.json?base=ico", /goldberg or voronoi/],
    ["map/color.png?width=16385", /6 to 16384/],
    ["patch/height.r16?lat=0", /lon: .* missing/],
    ["patch/height.r16?lat=0&lon=0&samples=8194", /2 to 8193/],
    ["patch/mesh.glb?lat=0&lon=0&samples=4097", /2049 for a mesh/],
    ["patch/color.png?lat=0&lon=0&size=400001", /at most 400000/],
  ]) {
    assertProblem(await daemon.request(`/v1/planets/known/${path}`), 400, cause);
  }
  assertProblem(
    await daemon.request("/v1/planets/oblate/globe.glb?exaggeration=1000"),
    400,
    /centre/,
  );
  assert.equal(await daemon.metric("generated_total"), before);
});

test("a large export leaves the one worker to tiles, and its memory goes with it", () =>
  withDaemon({ planets: [plain], workers: 1 }, async (own) => {
    let bytes;
    const exported = own
      .bytes("/v1/planets/plain/globe.glb?base=uv&detail=720&colors=none")
      .then((body) => {
        bytes = body;
      });
    let tiles = 0;
    while (!bytes) await own.bytes(`/v1/planets/plain/tile/0/16/${tiles++}/0.json`);
    await exported;
    assert.equal(bytes.readUInt32LE(8), bytes.length);
    assert.ok(bytes.length > 50e6 && tiles > 20, `${tiles} tiles`);
    assert.ok(process.env.SANITIZE || residentMb(own, "VmHWM") < (5 * bytes.length) / 2 ** 20);
    assert.ok((await own.metric("memory_bytes")) < 20e6);
  }));

test("a sea below all ground is left out, and level ground still has a range to import", () =>
  withDaemon(
    { planets: [{ id: "a", radius: 1000, sea_level: -5000, terrain: [] }] },
    async (own) => {
      assert.equal(
        f.readGlb(await own.bytes("/v1/planets/a/globe.glb?detail=1&width=24")).water,
        undefined,
      );
      assert.deepEqual(
        (await own.json("/v1/planets/a/patch/info.json?lat=0&lon=0&samples=9")).godot.r16_range,
        [0, 1],
      );
    },
  ));

test("a stop does not wait for a long export", async () => {
  const own = await serve({
    planets: [{ id: "a", terrain: range(16, () => ({ type: "craters" })) }],
  });
  const outcome = own.request("/v1/planets/a/map/height.png?width=16384");
  await until(async () => (await own.metric("connections")) > 1);
  await own.stop();
  assertProblem(await outcome, 503, /cancelled/);
});
