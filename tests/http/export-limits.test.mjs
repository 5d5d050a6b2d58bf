// Exports at their limits: too large, long-running, or with nothing to show.
import assert from "node:assert/strict";
import { test } from "node:test";
import { plain, residentMb, serve, until, withDaemon } from "../support/daemon.mjs";
import { assertAbove, assertBelow, assertProblem, range } from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { analyticPlanet } from "../support/planets.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const oblate = { ...plain, id: "oblate", polar_radius: 4e6 };
const daemon = await sharedDaemon({ planets: [analyticPlanet(), oblate] });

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
    assertProblem(await daemon.request(`/v1/planets/analytic/${path}`), 400, cause);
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
    let finished = false;
    const exported = own
      .bytes("/v1/planets/plain/globe.glb?base=uv&detail=720&colors=none")
      .finally(() => {
        finished = true;
      });
    let tiles = 0;
    while (!finished) await own.bytes(`/v1/planets/plain/tile/0/16/${tiles++}/0.json`);
    const bytes = await exported;
    assert.equal(bytes.readUInt32LE(8), bytes.length);
    assertAbove(bytes.length, 50e6);
    assertAbove(tiles, 20, "the number of tiles served meanwhile");
    if (!process.env.SANITIZE) assertBelow(residentMb(own, "VmHWM"), (5 * bytes.length) / 2 ** 20);
    assertBelow(await own.metric("memory_bytes"), 20e6);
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
  // A second request joins the job of the first, which shows that the daemon has read them both.
  const outcomes = range(2, () => own.request("/v1/planets/a/map/height.png?width=16384"));
  await until(async () => (await own.metric("coalesced_total")) === 1);
  await own.stop();
  for (const outcome of outcomes) assertProblem(await outcome, 503, /cancelled/);
});
