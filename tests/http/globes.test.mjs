// Whole planets as meshes, on every base.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { PNG } from "pngjs";
import { assertAbove, assertBelow, mean, near } from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { readHeightMap } from "../support/height-maps.mjs";
import { assertValidGltf, closedShape } from "../support/meshes.mjs";
import { analyticPlanet } from "../support/planets.mjs";
import { asymmetricHeight } from "../support/rasters.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const analytic = analyticPlanet();
const asteroid = JSON.parse(readFileSync("docs/caves.md", "utf8").match(/```json(.*?)```/s)[1]);
const daemon = await sharedDaemon({ planets: [analytic, asteroid] });
const BASE = "/v1/planets/analytic";
const RADIUS = analytic.radius;
const get = (path) => daemon.bytes(`${BASE}/${path}`);
const expectedHeight = (point) => asymmetricHeight(...f.toLatLon(point));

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
      assertAbove(f.dot(a, f.triangleNormal(a, b, c)), 0);
    }
    near(
      ground.positions.map((p) => f.length(p) - RADIUS),
      ground.positions.map(expectedHeight),
      40,
    );
    near(
      water.positions.map(f.length),
      water.positions.map(() => RADIUS + 8000),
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

    const map = await readHeightMap(daemon, BASE, `projection=${projection}&width=1056`);
    near(
      ground.uvs.map((uv) => map.at(...uv)),
      ground.positions.map(expectedHeight),
      90,
    );
    for (const corners of ground.triangles) {
      const [a, b, c] = corners.map((k) => [...ground.uvs[k], 0]);
      const [one, other] = [f.sub(b, a), f.sub(c, a)];
      assertBelow(f.cross(one, other)[2], 0, "mirrored");
      assertBelow(Math.max(f.length(one), f.length(other)), 8 / Math.sqrt(triangles), "smeared");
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
    assertBelow(mean(misses), 0.03);
    // The normals of the bare sphere would miss by far more.
    assertAbove(mean(real.map((n, k) => f.length(f.sub(n, ground.normals[k])))), 0.1);
    near(
      ground.positions.map(f.length),
      ground.positions.map((p) => 1 + (8 * expectedHeight(p)) / RADIUS),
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
      near(height, asymmetricHeight(...center), 40);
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
  const sphereVolume = (4 / 3) * Math.PI * asteroid.radius ** 3;
  near(volume / sphereVolume, 1.43923, 1e-5);
});
