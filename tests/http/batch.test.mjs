// POST batch.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { plain, until, withDaemon } from "../support/daemon.mjs";
import { assertBelow, assertProblem, range } from "../support/expect.mjs";
import { decodePtile, readFrames } from "../support/formats.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const daemon = await sharedDaemon({ planets: [plain] });
const BASE = "/v1/planets/plain";
const post = (body, headers) => daemon.request(`${BASE}/batch`, { method: "POST", body, headers });
const byLine = (reply) => readFrames(reply.body).sort((a, b) => a.line - b.line);

test("each line gets its frame once, cold and cached, from the same cache as GET", async () => {
  const tiles = range(100, (k) => `${k % 6}/9/${k}/3`);
  const before = await daemon.metric("generated_total");
  for (const streamed of [true, false]) {
    const reply = await post(tiles.map((tile) => `height/${tile}.ptile\n`).join(""));
    assert.equal("transfer-encoding" in reply.headers, streamed);
    assert.deepEqual(
      byLine(reply).map(({ line, status, flags, body }) => [
        line,
        status,
        flags,
        decodePtile(body).tile,
      ]),
      tiles.map((tile, line) => [line, 200, 0, tile]),
    );
    assert.ok(byLine(reply)[7].body.equals(await daemon.bytes(`${BASE}/height/${tiles[7]}.ptile`)));
  }
  assert.equal(await daemon.metric("generated_total"), before + 100);
});

test("a bad line is reported in its own frame", async () => {
  const lines = ["mesh/0/7/1/1.glb?skirts=0", "height/9/0/0/0.f32", "", "batch", "../x", "a\0b"];
  const reply = await post(
    `\ufeff${[...lines, "x".repeat(2000), "sample?lat=1&lon=2"].join("\r\n")}`,
  );
  const frames = byLine(reply);
  assert.deepEqual(
    frames.map(({ status }) => status),
    [200, 404, 400, 405, 404, 400, 400, 200],
  );
  assert.match(JSON.parse(frames[1].body).detail, /face must be/);
  assert.ok(frames[0].body.equals(await daemon.bytes(`${BASE}/${lines[0]}`)));
});

test("frames are gzipped and flagged only for a client that accepts it", async () => {
  const body = "height/1/2/3/3.f32\nheight/1/2/3/3.ptile";
  const [zipped, bare] = [
    byLine(await post(body, { "accept-encoding": "gzip" })),
    byLine(await post(body)),
  ];
  assert.deepEqual(
    [...zipped, ...bare].map(({ flags }) => flags),
    [1, 0, 0, 0],
  );
  assert.ok(gunzipSync(zipped[0].body).equals(bare[0].body));
});

test("an empty batch is empty, and an oversized one is refused", async () => {
  assert.deepEqual([(await post("")).status, (await post("")).body.length], [200, 0]);
  assertProblem(await post("x\n".repeat(4097)), 413, /at most 4096 lines/);
  assertProblem(await post("", { "content-length": 2 ** 24 + 1 }), 413, /at most 16777216 bytes/);
  const chunked = { "transfer-encoding": "chunked" };
  assertProblem(await post(Buffer.alloc(2 ** 24 + 1), chunked), 413, /at most 16777216 bytes/);
  const get = await daemon.request(`${BASE}/batch`);
  assertProblem(get, 405, /takes POST/);
  assert.equal(get.headers.allow, "POST, OPTIONS");
});

test("a reader that stalls holds little memory, and one that leaves frees it", () =>
  withDaemon({ planets: [plain], cache: { memory_mb: 0, disk_mb: 0 } }, async (server) => {
    const outgoing = http.request(`${server.url}${BASE}/batch`, { method: "POST" });
    outgoing.end(range(4000, (x) => `height/0/16/${x}/0.f32`).join("\n"));
    await once(outgoing, "response");
    let generated;
    await until(async () => {
      const before = generated;
      await server.bytes(`${BASE}/height/1/20/0/0.f32`);
      generated = await server.metric("generated_total");
      return generated > 32 && generated === before + 1;
    });
    assertBelow(generated, 400, "tiles generated, of 4000");
    assertBelow(await server.metric("memory_bytes"), 10e6);
    outgoing.destroy();
    await until(async () => (await server.metric("memory_bytes")) === 0);
  }));
