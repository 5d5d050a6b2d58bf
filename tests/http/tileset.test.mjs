// 3D Tiles: branches from the root to the finest mesh, through the official validator.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Validators } from "3d-tiles-validator";
import { folder } from "../support/daemon.mjs";
import { assertAtMost, assertProblem } from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { builtInPlanet } from "../support/planets.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const pebble = { id: "pebble", radius: 1000, polar_radius: 900, sea_level: 0, max_level: 3 };
const crust = { id: "crust", sea_level: 0, terrain: [{ type: "fbm" }, { type: "caves" }] };
const daemon = await sharedDaemon({
  planets: [builtInPlanet("terra"), builtInPlanet("grotto"), pebble, crust],
});

function assertInBox(point, box) {
  for (const half of [3, 6, 9].map((at) => box.slice(at, at + 3))) {
    assertAtMost(Math.abs(f.dot(f.sub(point, box.slice(0, 3)), half)), f.dot(half, half));
  }
}

/** Saves one branch as files, which is all that the validator reads. */
async function saveBranch(id, query, pick) {
  const root = folder();
  const meshes = [];
  const save = (url, bytes) => {
    mkdirSync(dirname(join(root, url.pathname)), { recursive: true });
    writeFileSync(join(root, url.pathname), bytes);
  };
  async function follow(tile, base, above) {
    assertAtMost(tile.geometricError, above.at(-1)?.geometricError ?? Number.POSITIVE_INFINITY);
    const path = [...above, tile];
    if (tile.content) {
      const url = new URL(tile.content.uri, base);
      assert.match(url.pathname, RegExp(`^/v1/planets/${id}@\\w{16}/`));
      assert.equal(url.search, query);
      tile.content.uri = tile.content.uri.split("?")[0];
      if (url.pathname.endsWith(".json")) return visit(url, path);
      const bytes = await daemon.bytes(url.pathname + query);
      save(url, bytes);
      meshes.push({ path, bytes });
    } else if (above.length) {
      assert.equal(tile.geometricError, above.at(-1).geometricError);
    }
    if (!tile.children) return undefined;
    // Bounds are conservative, so a chunk may have no descendants. Its siblings are tried next.
    const [{ children }, count] = [tile, meshes.length];
    for (const k of children.keys()) {
      meshes.length = count;
      tile.children = [children[(pick(path.length) + k) % children.length]];
      await follow(tile.children[0], base, path);
      if (meshes.at(-1).path.at(-1).geometricError === 0) break;
    }
    return undefined;
  }
  async function visit(url, above) {
    const tileset = await daemon.json(url.pathname + query);
    assert.deepEqual([tileset.asset.version, tileset.root.refine], ["1.1", "REPLACE"]);
    await follow(tileset.root, url, above);
    save(url, JSON.stringify(tileset));
  }
  const start = new URL(`${daemon.url}/v1/planets/${id}/tileset.json`);
  await visit(start, []);
  return { file: join(root, start.pathname), meshes };
}

for (const [id, query, levels, pick] of [
  ["terra", "", 23, () => 0],
  ["terra", "?compression=meshopt", 23, (depth) => depth * 7],
  ["grotto", "", 11, (depth) => depth],
  ["grotto", "?compression=meshopt", 11, () => 3],
  ["crust", "", 23, (depth) => 5 * depth],
  ["pebble", "?skirts=0&colors=vertex", 6, () => 5],
  ["pebble", "?colors=vertex&compression=meshopt", 6, () => 2],
]) {
  test(`a branch of ${id}${query} is valid, lies in its boxes, and has errors that fall to 0`, async () => {
    const { file, meshes } = await saveBranch(id, query, pick);
    assert.equal(meshes.length, levels);
    assert.equal(meshes.at(-1).path.at(-1).geometricError, 0);
    const result = await Validators.validateTilesetFile(file);
    assert.equal(result.numErrors, 0, result.serialize());

    for (const { path, bytes } of query.includes("meshopt") ? [] : meshes) {
      const { ground, water } = f.readGlb(bytes);
      const points = [...(ground?.positions ?? []), ...(water?.positions ?? [])].filter(
        (_, k) => k % 16 === 0,
      );
      for (const tile of path)
        for (const point of points) assertInBox(point, tile.boundingVolume.box);
    }
  });
}

test("there is no tileset under the finest mesh", async () => {
  assertProblem(await daemon.request("/v1/planets/pebble/tileset/0/5/0/0.json"), 404, /0 to 4/);
});
