// select, sample and raycast, checked against the meshes that clients draw.
import assert from "node:assert/strict";
import { test } from "node:test";
import { plain, slow, withDaemon } from "../support/daemon.mjs";
import {
  assertAbove,
  assertBelow,
  assertProblem,
  near,
  range,
  seeded,
} from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const rugged = {
  id: "rugged",
  radius: 5000,
  polar_radius: 4000,
  mapping: "s2",
  max_level: 9,
  sea_level: 20,
  terrain: [{ type: "fbm", amplitude: 600, gain: 0.6 }],
};
const daemon = await sharedDaemon({ planets: [plain, rugged] });
const post = (path, body) =>
  daemon.request(`/v1/planets/${path}`, {
    method: "POST",
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
const ask = (path, body) => daemon.postJson(`/v1/planets/${path}`, body);

/** Points on a mesh's triangles: vertices, points on edges, and points inside. */
async function pointsOnMesh(id, tile) {
  const random = seeded(3);
  const path = `/v1/planets/${id}/mesh/${tile}.glb?skirts=0&colors=none`;
  const { ground } = f.readGlb(await daemon.bytes(path));
  return range(60, (k) => {
    const triangle = ground.triangles[k < 3 ? 0 : Math.floor(random() * ground.triangles.length)];
    const [a, b, c] = triangle.map((index) => ground.positions[index]);
    const [s, t] = [k % 3 ? 0.1 + 0.35 * random() : 0, k % 3 > 1 ? 0.1 + 0.35 * random() : 0];
    const [ab, ac] = [f.sub(b, a), f.sub(c, a)];
    const position = f.add(a, f.add(f.scale(ab, s), f.scale(ac, t)));
    return { position, normal: f.unit(f.cross(ab, ac)), inside: t > 0, cell: f.length(ab) };
  });
}

for (const [id, tile, query, tolerance] of [
  ["plain", "0/22/0/0", "", 1e-5],
  ["plain", "3/2/3/1", "?level=0", 0.5],
  ["rugged", "4/11/2047/700", "", 1e-5],
  ["rugged", "2/5/0/31", "?level=3", 1e-3],
]) {
  test(`sample and raycast find the triangles of ${id} ${tile}`, async () => {
    const points = await pointsOnMesh(id, tile);
    const positions = points.map(({ position }) => position);
    const sampled = await ask(`${id}/sample${query}`, { positions });
    near(sampled.positions, positions, tolerance);

    const rays = points.map(({ position, normal, cell }) => ({
      origin: f.add(position, f.scale(normal, cell / 4)),
      direction: f.scale(normal, -7),
    }));
    const { hits } = await ask(`${id}/raycast${query}`, { rays });
    for (const [k, { normal, inside, cell }] of points.entries()) {
      if (!inside) continue;
      near(hits[k].position, positions[k], tolerance);
      near(hits[k].distance, cell / 4, tolerance);
      near([hits[k].normal, sampled.normals[k]], [normal, normal], 1e-4);
    }
    assert.equal(hits.filter(Boolean).length, rays.length);
  });
}

test("a ray from anywhere stops at the first ground, and nowhere sooner", async () => {
  const random = seeded(3);
  const vector = (size) => f.scale(f.unit(range(3, () => random() - 0.5)), size);
  const rays = range(60, () => vector(5800)).map((origin) => ({
    origin,
    direction: f.unit(f.sub(vector(5500), origin)),
  }));
  const { hits } = await ask("rugged/raycast", { rays });
  assert.equal(hits.filter(Boolean).length, 37);
  for (const [k, { origin, direction }] of rays.entries()) {
    const end = hits[k]?.distance ?? 12000;
    const positions = range(101, (step) => f.add(origin, f.scale(direction, (end * step) / 100)));
    const ground = (await ask("rugged/sample", { positions })).positions;
    if (hits[k]) near(ground.pop(), positions.pop(), 1e-4);
    assert.ok(positions.every((point, step) => f.length(point) > f.length(ground[step])));
  }
});

test("rays obey max_distance, ignore water, and hit at 0 from underground", async () => {
  const points = range(50, (k) => [k * 3 - 75, k * 7]);
  const found = await ask("rugged/sample", { points });
  const wet = found.water_heights.indexOf(20);
  assert.deepEqual(
    found.water_heights,
    found.heights.map((height) => (height < 20 ? 20 : null)),
  );
  const [origin, direction] = [f.scale(found.positions[wet], 2), f.scale(found.positions[wet], -1)];
  const distance = f.length(direction);
  const rays = [
    { origin, direction, max_distance: distance + 0.01 },
    { origin, direction, max_distance: distance - 0.01 },
    { origin: [0, 0, 0], direction },
  ];
  const { hits } = await ask("rugged/raycast", { rays });
  near(hits[0].position, found.positions[wet], 1e-4);
  assert.deepEqual([hits[1], hits[2].distance, hits[2].position], [null, 0, [0, 0, 0]]);
});

test("one point names its tile, column and row, whichever way its longitude is written", async () => {
  const tile = "4/20/54321/999";
  const { heights } = f.decodePtile(await daemon.bytes(`/v1/planets/plain/height/${tile}.ptile`));
  const [lat, lon] = f.toLatLon(f.direction(tile, 17, 200));
  const at = (...place) => daemon.json(`/v1/planets/plain/sample?lat=${place[0]}&lon=${place[1]}`);
  for (const found of [await at(lat, lon), await at(lat, lon + 360)]) {
    assert.deepEqual([found.tile, found.water_height], [tile, null]);
    near([found.column, found.row, found.height], [17, 200, heights[200 * 257 + 17]], 1e-5);
  }
  assert.deepEqual(await at(12, 180), await at(12, -180));
  assert.deepEqual(await at(90, 0), await at(90, 123));
  assertAbove((await at(0, 0)).temperature, (await at(89, 0)).temperature);
});

test("100,000 points are answered in order, and leave the one worker free for tiles", () =>
  withDaemon(
    { planets: [{ ...plain, terrain: slow.terrain.slice(0, 6) }], workers: 1 },
    async (server) => {
      const distinct = 25000;
      const points = range(100000, (k) => [
        ((k % distinct) * 0.17) % 80,
        ((k % distinct) * 0.31) % 360,
      ]);
      const long = server.postJson("/v1/planets/plain/sample", { points });
      for (const x of range(10)) await server.bytes(`/v1/planets/plain/height/0/12/${x}/0.ptile`);
      assert.equal(await server.metric("generated_total"), 10);
      const { heights } = await long;
      assert.equal(heights.length, 100000);
      assert.ok(heights.every((height, k) => height === heights[k % distinct]));
      const one = await server.json(
        `/v1/planets/plain/sample?lat=${points[5][0]}&lon=${points[5][1]}`,
      );
      assert.equal(heights[5], one.height);
    },
  ));

async function assertBalancedCover(tiles) {
  const chosen = new Set(tiles);
  const split = new Set();
  const parent = (tile) => {
    const [face, level, x, y] = tile.split("/").map(Number);
    return level ? `${face}/${level - 1}/${x >> 1}/${y >> 1}` : null;
  };
  for (const tile of tiles) {
    for (let above = parent(tile); above; above = parent(above)) split.add(above);
  }
  assert.ok(chosen.isDisjointFrom(split));
  assert.deepEqual([chosen.size, tiles.length], [tiles.length, 6 + 3 * split.size]);
  const body = tiles.map((tile) => `tile/${tile}.json`).join("\n");
  for (const frame of f.readFrames((await post("plain/batch", body)).body)) {
    for (const { tile } of Object.values(JSON.parse(frame.body).neighbours)) {
      assert.ok(chosen.has(tile) || split.has(tile) || chosen.has(parent(tile)), tile);
    }
  }
}

test("select covers the planet once, with neighbours at most a level apart", async () => {
  const select = async (query) => (await daemon.json(`/v1/planets/plain/select?${query}`)).tiles;
  for (const [lat, lon] of [
    [35.26439, 45],
    [-90, 0],
    [10, 200],
  ]) {
    const tiles = await select(`lat=${lat}&lon=${lon}&alt=2`);
    await assertBalancedCover(tiles);
    assert.ok(
      tiles.includes((await daemon.json(`/v1/planets/plain/sample?lat=${lat}&lon=${lon}`)).tile),
    );
  }
  const [all, ahead, coarse] = await Promise.all(
    ["", "&heading=90", "&error=16"].map((more) => select(`lat=5&lon=5&alt=100${more}`)),
  );
  await assertBalancedCover(ahead);
  assertBelow(ahead.length, all.length);
  assertBelow(coarse.length, all.length);
  assert.equal((await select("lat=0&lon=0&alt=1e9")).length, 6);
});

test("bad queries name the cause", async () => {
  const ray = { origin: [0, 0, 0], direction: [1, 0, 0] };
  const posts = [
    ["sample", "", 400, /line 1, column 1/],
    ["sample", [], 400, /must be an object/],
    ["sample", {}, 400, /exactly one key/],
    ["sample", { points: [], positions: [] }, 400, /exactly one key/],
    ["sample", { point: [] }, 400, /point: unknown key/],
    [
      "sample",
      {
        points: [
          [0, 0],
          [91, 0],
        ],
      },
      400,
      /points\[1\]: must be \[lat, lon\]/,
    ],
    ["sample", { points: [[0, "0"]] }, 400, /points\[0\]/],
    ["sample", '{"positions": [[1e999, 0, 0]]}', 400, /positions\[0\]/],
    ["sample", { positions: [[0, 0, 0]] }, 400, /centre/],
    ["sample", { points: range(100001, () => [0, 0]) }, 413, /at most 100000/],
    ["sample", `[${"0,".repeat(4e6)}0]`, 413, /at most 100000/],
    ["sample?level=21", { points: [] }, 400, /level: .* 0 to 20/],
    ["raycast", { rays: [{ ...ray, direction: [0, 0, 0] }] }, 400, /rays\[0\]: direction: .*zero/],
    ["raycast", { rays: [{ direction: [1, 0, 0] }] }, 400, /origin: must be/],
    ["raycast", { rays: [{ ...ray, max_distance: -1 }] }, 400, /max_distance: must be/],
    ["raycast", { rays: range(10001, () => ray) }, 413, /at most 10000/],
  ];
  for (const [path, body, status, cause] of posts) {
    assertProblem(await post(`plain/${path}`, body), status, cause);
  }
  const gets = [
    ["sample?lat=1", /lon: must be a number from -180 to 360.*missing/],
    ["sample?lat=100&lon=0", /lat: .* -90 to 90/],
    ["select?lat=1&lon=1", /alt: /],
    ["select?lat=1&lon=1&alt=1&error=0.1&pixels=16000", /needs more than \d+ tiles/],
  ];
  for (const [path, cause] of gets) {
    assertProblem(await daemon.request(`/v1/planets/plain/${path}`), 400, cause);
  }
  assert.deepEqual((await ask("plain/sample", { points: [] })).heights, []);
});
