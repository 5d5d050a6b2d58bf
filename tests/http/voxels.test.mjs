// Caves as clients meet them: chunks, their formats, rays and samples.
import assert from "node:assert/strict";
import { test } from "node:test";
import { checkConfig, getJson } from "../support/commands.mjs";
import { plain, residentMb, run, withDaemon, writeTemporary } from "../support/daemon.mjs";
import {
  assertAbove,
  assertBelow,
  assertProblem,
  near,
  range,
  seeded,
} from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { assertValidGltf } from "../support/meshes.mjs";
import { builtInPlanet } from "../support/planets.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const grotto = builtInPlanet("grotto");
const crust = {
  ...plain,
  id: "crust",
  sea_level: 0,
  terrain: [...plain.terrain, { type: "caves" }],
};
const daemon = await sharedDaemon({
  planets: [grotto, crust, plain],
  workers: 1,
  cache: { memory_mb: 0 },
});

const cast = async (base, rays) => (await daemon.postJson(`${base}/raycast`, { rays })).hits;

/** The tile of a level under a point, as `sample` names it two levels further up. */
async function tileUnder(base, point, level) {
  const [lat, lon] = f.toLatLon(point);
  const { tile, column, row } = await daemon.json(
    `${base}/sample?lat=${lat}&lon=${lon}&level=${level - 2}`,
  );
  const [face, , x, y] = tile.split("/").map(Number);
  return `${face}/${level}/${4 * x + (column >> 6)}/${4 * y + (row >> 6)}`;
}

const { planets } = await daemon.json("/v1/planets");

for (const { id, radius, places, max_level, caves } of planets.slice(0, 2)) {
  const base = `/v1/planets/${id}`;
  const cave = places.find(({ name }) => name === "cave");
  const up = f.fromLatLon(cave.lat, cave.lon);
  const inside = f.scale(up, radius + cave.height);
  const finest = max_level + 2;
  const thickness = (level) => ((Math.PI / 2) * radius) / 2 ** level;
  const chunkAt = async (point, level) =>
    `${await tileUnder(base, point, level)}/${Math.floor((f.length(point) - radius) / thickness(level))}`;

  test(`${id}: rays find a real overhang, with a ceiling, a floor and ground on top`, async () => {
    const down = f.scale(up, -1);
    const [ceiling, floor, roof] = await cast(base, [
      { origin: inside, direction: up },
      { origin: inside, direction: down },
      { origin: f.scale(up, radius + 20000), direction: down },
    ]);
    assertAbove(ceiling.distance, 1);
    assertBelow(f.dot(ceiling.normal, up), 0);
    assertAbove(floor.distance, 1);
    assertAbove(f.dot(floor.normal, up), 0);
    assertAbove(f.length(roof.position), f.length(ceiling.position) + 1);
    const [buried] = await cast(base, [
      { origin: f.add(ceiling.position, f.scale(up, 0.2)), direction: up },
    ]);
    assert.equal(buried.distance, 0);

    const { top } = await daemon.json(`${base}/sample?lat=${cave.lat}&lon=${cave.lon}`);
    near(top, f.length(roof.position) - radius, 1e-4);
    near(
      (await daemon.postJson(`${base}/sample`, { points: [[cave.lat, cave.lon]] })).tops,
      [top],
      0,
    );
  });

  test(`${id}: walls are hit on the triangles of the finest chunks, which are listed`, async () => {
    const random = seeded(5);
    const rays = range(8, () => ({ origin: inside, direction: range(3, () => random() - 0.5) }));
    const hits = (await cast(base, rays)).filter(Boolean);
    assert.equal(hits.length, rays.length);
    for (const { position, normal } of hits) {
      const chunk = await chunkAt(position, finest);
      const { shells } = await daemon.json(`${base}/tile/${chunk.replace(/\/-?\d+$/, "")}.json`);
      assert.ok(shells.includes(Number(chunk.split("/")[4])));
      const { ground } = f.readGlb(await daemon.bytes(`${base}/voxel/${chunk}.glb?skirts=0`));
      const holdsHit = (corners) => {
        const [a, b, c] = corners.map((k) => f.sub(ground.positions[k], position));
        const own = f.unit(f.triangleNormal(a, b, c));
        return f.length(a) < 0.2 && f.dot(own, normal) > 0.99999 && Math.abs(f.dot(a, own)) < 1e-5;
      };
      assert.ok(ground.triangles.some(holdsHit));
    }
  });

  test(`${id}: a chunk's mesh has a vertex wherever its densities change sign`, async () => {
    const chunk = await chunkAt(inside, finest - 5);
    const { density, address } = f.readSdf(await daemon.bytes(`${base}/voxel/${chunk}.sdf`));
    assert.equal(address, chunk);
    const crossings = density.flatMap((value, k) =>
      [1, 33, 33 * 33].filter(
        (step) => Math.floor(k / step) % 33 < 32 && value > 0 !== density[k + step] > 0,
      ),
    );
    const { ground } = f.readGlb(await daemon.bytes(`${base}/voxel/${chunk}.glb?skirts=0`));
    assert.equal(crossings.length, { grotto: 3705, crust: 3821 }[id]);
    assert.equal(ground.positions.length, crossings.length);
    const skirted = f.readGlb(await daemon.bytes(`${base}/voxel/${chunk}.glb`)).ground;
    assertAbove(skirted.triangles.length, ground.triangles.length);
  });

  test(`${id}: rock in the dark takes the strata's colours`, async () => {
    const glb = f.readGlb(
      await daemon.bytes(`${base}/voxel/${await chunkAt(inside, finest - 5)}.glb`),
    );
    const colours = glb.rows(glb.json.meshes[0].primitives[0].attributes.COLOR_0, 4);
    const reds = colours.filter((rgba) => rgba[3] < 0.5).map(([red]) => 255 * red ** (1 / 2.2));
    const stops = caves.rock.map(([, colour]) => Number.parseInt(colour.slice(1, 3), 16));
    const [darkest, lightest] = [Math.min(...reds), Math.max(...reds)];
    assertAbove(darkest, Math.min(...stops) - 3);
    assertBelow(lightest, Math.max(...stops) + 3);
    assertAbove(lightest - darkest, 50);
  });

  test(`${id}: every shell is valid glTF, and those with no surface are a few bytes`, async () => {
    const tile = await tileUnder(base, inside, finest - 4);
    const { shells } = await daemon.json(`${base}/tile/${tile}.json`);
    const uniform = [-999999999, shells[0] - 1, shells.at(-1) + 1, 999999999];
    for (const shell of [...shells, ...uniform]) {
      for (const query of ["", "?colors=none&skirts=0"]) {
        const bytes = await daemon.bytes(`${base}/voxel/${tile}/${shell}.glb${query}`);
        await assertValidGltf(bytes);
        assert.ok(bytes.length < 200 || shells.includes(shell));
      }
    }
    const answers = await Promise.all(
      uniform.map((s) => daemon.bytes(`${base}/voxel/${tile}/${s}.sdf`)),
    );
    assert.deepEqual(
      answers.map((bytes) => `${f.readSdf(bytes).content} ${bytes.length}`),
      ["solid 24", "solid 24", "empty 24", "empty 24"],
    );
  });

  test(`${id}: a worker's memory does not grow with the level`, async () => {
    let before;
    for (const level of range(finest + 1)) {
      const tile = `3/${level}/0/0`;
      for (const shell of (await daemon.json(`${base}/tile/${tile}.json`)).shells.slice(-4)) {
        await daemon.bytes(`${base}/voxel/${tile}/${shell}.glb`);
      }
      before ??= residentMb(daemon);
    }
    if (!process.env.SANITIZE) assertBelow(residentMb(daemon), before + 24);
  });
}

test("the sea shows in the chunks at its level", async () => {
  const base = "/v1/planets/crust";
  const points = range(50, (k) => [k, 7 * k]);
  const { heights, positions } = await daemon.postJson(`${base}/sample`, { points });
  const tile = await tileUnder(base, positions[heights.findIndex((height) => height < -500)], 16);
  assert.ok((await daemon.json(`${base}/tile/${tile}.json`)).shells.includes(0));
  const { water } = f.readGlb(await daemon.bytes(`${base}/voxel/${tile}/0.glb`));
  near(
    water.positions.map(f.length),
    range(33 * 33, () => crust.radius),
    0.01,
  );
});

test("ground that caves open to the sea is under water", () => {
  const planet = {
    id: "e",
    radius: 1000,
    sea_level: -5,
    terrain: [{ type: "caves", threshold: 100 }],
  };
  const found = getJson(planet, "/v1/planets/e/sample?lat=1&lon=1");
  assertBelow(found.top, -5);
  assert.equal(found.water_height, -5);
});

test("a wall of millions of shells is refused, and one of thousands is listed", () => {
  const config = writeTemporary({ id: "a", terrain: [{ type: "caves", plane_height: -6371000 }] });
  const metadata = (level) =>
    run(["get", `/v1/planets/a/tile/0/${level}/1/${2 ** (level - 1)}.json`, "--config", config]);
  assertAbove(JSON.parse(metadata(12).stdout).shells.length, 2000);
  assert.match(metadata(22).stderr, /more than 16384 shells/);
});

test("bad shells, planets without caves and bad settings are named", async () => {
  for (const [path, status, cause] of [
    ["grotto/voxel/0/0/0/0/x.glb", 400, /shell/],
    ["grotto/voxel/0/0/0/0/-0.sdf", 400, /shell/],
    ["grotto/voxel/0/0/0/0/4294967296.sdf", 404, /shell/],
    ["plain/voxel/0/0/0/0/0.glb", 404, /no caves layer/],
    ["plain/tileset/0/0/0/0/0.json", 404, /no tilesets of this kind/],
  ]) {
    assertProblem(await daemon.request(`/v1/planets/${path}`), status, cause);
  }
  for (const [terrain, cause] of [
    [[{ type: "caves" }, { type: "caves" }], /only once/],
    [[{ type: "caves", wavelength: 10, amplitude: 50 }], /at most 4 wavelengths/],
    [[{ type: "caves", wavelength: 1e6 }], /may span at most/],
  ]) {
    assert.match(checkConfig({ id: "a", terrain }).stderr, cause);
  }
});

test("on a large planet, each mesh has a larger error than the chunks that replace it", () =>
  withDaemon(
    { planets: [{ id: "big", terrain: [{ type: "fbm" }, { type: "caves" }] }] },
    async (own) => {
      let url = new URL("/v1/planets/big/tileset.json", own.url);
      let [node, lastMesh] = [(await own.json(url.pathname)).root];
      while (!node.content?.uri.includes("/voxel/")) {
        if (node.content?.uri.endsWith(".json")) {
          url = new URL(node.content.uri, url);
          node = (await own.json(url.pathname)).root;
        }
        if (node.content) lastMesh = node;
        node = node.children[0];
      }
      assertBelow(node.geometricError, lastMesh.geometricError);
    },
  ));
