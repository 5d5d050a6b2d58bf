// What the manifest offers is there, and what it leaves out is refused.
import assert from "node:assert/strict";
import { test } from "node:test";
import { plain, withDaemon } from "../support/daemon.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const daemon = await sharedDaemon({
  planets: [
    plain,
    { ...plain, id: "plated", regions: { count: 500 }, terrain: [{ type: "plates" }] },
    { id: "hollow", radius: 1000, max_level: 0, terrain: [{ type: "caves" }] },
  ],
});
const { planets } = await daemon.json("/v1/planets");
const status = async (id, path) => (await daemon.request(`/v1/planets/${id}/${path}`)).status;

test("the manifest lists the overlays that fit the tileset's meshes", async () => {
  const offered = planets.map(({ overlays }) => overlays);
  assert.deepEqual(offered, [["biomes"], ["biomes", "plates"], []]);
  for (const { id, overlays } of planets) {
    for (const show of overlays)
      assert.equal(await status(id, `color/0/0/0/0.png?show=${show}`), 200);
  }
  assert.doesNotMatch(String(await daemon.bytes("/v1/planets/hollow/tileset.json")), /mesh\//);
});

test("the manifest lists the globes that work, each with its range of detail", async () => {
  const [solid, , hollow] = planets;
  assert.deepEqual(Object.keys(hollow.globes), [...Object.keys(solid.globes), "voxel"]);
  assert.deepEqual(hollow.globes.voxel, { min_detail: 0, max_detail: 2 });
  for (const [base, { min_detail, max_detail }] of Object.entries(hollow.globes)) {
    const globe = (detail) => status("hollow", `globe.obj?base=${base}&detail=${detail}`);
    const statuses = await Promise.all([min_detail - 1, min_detail, max_detail + 1].map(globe));
    assert.deepEqual(statuses, [400, 200, 400], base);
  }
});

test("on a planet with caves, the summit is the highest rock around", () =>
  withDaemon({}, async (server) => {
    const [{ lat, lon }] = (await server.json("/v1/planets/grotto")).places;
    const offsets = [0, -8, -6, -4, -2, 2, 4, 6, 8];
    const points = offsets.flatMap((north) => offsets.map((east) => [lat + north, lon + east]));
    const { tops } = await server.postJson("/v1/planets/grotto/sample", { points });
    assert.equal(tops[0], Math.max(...tops));
  }));
