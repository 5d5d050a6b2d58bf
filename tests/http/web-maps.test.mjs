// Web Mercator tiles and their TileJSON.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import { withDaemon } from "../support/daemon.mjs";
import { assertProblem, near, range } from "../support/expect.mjs";
import { painted, shore } from "../support/planets.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const daemon = await sharedDaemon({ planets: [shore, painted] });
const BASE = "/v1/planets/shore";
const png = async (path) => PNG.sync.read(await daemon.bytes(path)).data;

test("Terrarium and colour tiles put each pixel where Web Mercator does", async () => {
  for (const [z, x, y, disagreements] of [
    [2, 3, 0, 3],
    [13, 5119, 3237, 0],
    [22, 0, 2097152, 0],
  ]) {
    const indices = range(300, (k) => k * 218);
    const points = indices.map((k) => {
      const [east, south] = [x + ((k % 256) + 0.5) / 256, y + ((k >> 8) + 0.5) / 256];
      const lat = Math.atan(Math.sinh(Math.PI * (1 - (2 * south) / 2 ** z)));
      return [(lat * 180) / Math.PI, (east / 2 ** z) * 360 - 180];
    });
    const { heights } = await daemon.postJson(`${BASE}/sample?level=${z - 2}`, { points });
    const coded = await png(`${BASE}/xyz/terrarium/${z}/${x}/${y}.png`);
    const decoded = indices.map((k) => coded.readUIntBE(4 * k, 3) / 256 - 32768);
    // The flat triangles of level 0 sag below the sphere.
    near(decoded, heights, z > 2 ? 0.01 : 100);

    // On a coast, the colour and the height of a pixel can disagree about whether it is sea.
    const colours = await png(`/v1/planets/painted/xyz/color/${z}/${x}/${y}.png`);
    const wrong = indices.filter((k, n) => colours[4 * k + 2] > 127 !== decoded[n] < 100);
    assert.equal(wrong.length, disagreements);
  }
  assertProblem(await daemon.request(`${BASE}/xyz/color/23/0/0.png`), 404, /z must be .* 0 to 22/);
});

test("TileJSON has absolute, versioned URLs from a sane Host or from public_url", async () => {
  const { version } = await daemon.json(BASE);
  const path = `${BASE}@${version}/xyz/terrarium/{z}/{x}/{y}.png`;
  const get = (server, host) => server.json(`${BASE}/xyz/terrarium.json`, { headers: { host } });
  const { tiles, encoding, tileSize, maxzoom } = await get(daemon, "maps.localhost:81");
  assert.deepEqual(
    [tiles, encoding, tileSize, maxzoom],
    [[`http://maps.localhost:81${path}`], "terrarium", 256, 22],
  );
  assert.match((await get(daemon, 'x"/<b>')).tiles[0], /^http:\/\/127\.0\.0\.1:/);
  await withDaemon({ planets: [shore], public_url: "https://cdn.example/t" }, async (server) => {
    assert.deepEqual((await get(server, "inner")).tiles, [`https://cdn.example/t${path}`]);
  });
});
