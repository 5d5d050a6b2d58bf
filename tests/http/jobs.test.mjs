// The worker pool, seen from outside: sharing, dropping, refusing and stopping.
import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { test } from "node:test";
import { plain, serve, slow, until, withDaemon } from "../support/daemon.mjs";
import { assertAbove, assertBelow, assertProblem, range } from "../support/expect.mjs";
import { decodePtile } from "../support/formats.mjs";
import { closeAll, sendUnread } from "../support/sockets.mjs";

const slowTile = (x) => `/v1/planets/slow/height/0/16/${x}/0.ptile`;

test("many requests for one missing tile cause one job, whatever their encodings", () =>
  withDaemon({ planets: [slow], workers: 4 }, async (daemon) => {
    const ask = (k) =>
      daemon.bytes("/v1/planets/slow/height/0/9/9/9.f32", {
        headers: k % 2 ? { "accept-encoding": "gzip" } : {},
      });
    const bodies = await Promise.all(range(64, ask));
    assert.ok(bodies.every((body, k) => body.equals(bodies[k % 2])));
    assert.equal(await daemon.metric("generated_total"), 1);
  }));

test("concurrent clients each get their own tile", () =>
  withDaemon({ planets: [plain], workers: 8, cache: { memory_mb: 1 } }, async (daemon) => {
    const check = async (k) => {
      const tile = `${k % 6}/12/${(k * 7) % 40}/3`;
      const bytes = await daemon.bytes(`/v1/planets/plain/height/${tile}.ptile`);
      assert.equal(decodePtile(bytes).tile, tile);
    };
    await Promise.all(range(400, check));
    assert.equal(await daemon.metric("generated_total"), 120);
  }));

test("jobs whose clients have left are dropped", () =>
  withDaemon({ planets: [slow], workers: 1 }, async (daemon) => {
    const sockets = await sendUnread(daemon, "127.0.0.1", range(200, slowTile));
    await until(async () => (await daemon.metric("queued_jobs")) > 100);
    closeAll(sockets);
    await daemon.bytes(slowTile(1000));
    await until(async () => (await daemon.metric("queued_jobs")) === 0);
    assertAbove(await daemon.metric("abandoned_total"), 50);
  }));

test("past the queue's bound, requests get 503 with Retry-After and CORS", () =>
  withDaemon({ planets: [slow], workers: 1, max_queue: 2 }, async (daemon) => {
    const headers = { origin: "http://localhost" };
    const replies = await Promise.all(range(64, (x) => daemon.request(slowTile(x), { headers })));
    const refused = replies.filter((reply) => reply.status !== 200);
    assertAbove(refused.length, 0);
    assertBelow(refused.length, 64);
    for (const reply of refused) {
      assertProblem(reply, 503, /queue is full/);
      assert.equal(reply.headers["retry-after"], "1");
      assert.equal(reply.headers["access-control-allow-origin"], headers.origin);
    }
    await daemon.bytes(slowTile(replies.indexOf(refused[0])));
  }));

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`${signal} lets requests in flight finish`, async () => {
    const daemon = await serve({ planets: [slow], workers: 1 });
    const idle = net.connect(daemon.port, "127.0.0.1").resume();
    const closed = once(idle, "close");
    let answered = 0;
    const replies = range(24, (x) => daemon.bytes(slowTile(x)).finally(() => answered++));
    // The one job that is running is in neither count.
    await until(async () => answered + (await daemon.metric("queued_jobs")) >= 23);
    const [bodies] = await Promise.all([Promise.all(replies), daemon.stop(signal), closed]);
    assert.deepEqual(
      bodies.map((body) => decodePtile(body).tile),
      range(24, (x) => `0/16/${x}/0`),
    );
    assert.equal(daemon.log(), "");
  });
}
