// Clients that are many, slow or greedy.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { plain, request, slow, until, withDaemon } from "../support/daemon.mjs";
import { assertProblem } from "../support/expect.mjs";
import { openSockets } from "../support/faults.mjs";

const P = "/v1/planets/plain";
const ask = (path) => `GET ${P}/${path} HTTP/1.1\r\nHost: a\r\n\r\n`;

test("clients that dribble, say nothing or never read are closed, and their memory is freed", () =>
  withDaemon({ planets: [plain], timeout: 1, cache: { memory_mb: 0 } }, async (daemon) => {
    const [line, headers, body, , deaf] = await openSockets(daemon, 5);
    line.write("GET /");
    headers.write("GET /healthz HTTP/1.1\r\nX: ");
    body.write(`POST ${P}/sample HTTP/1.1\r\nHost: a\r\nContent-Length: 999\r\n\r\n`);
    deaf.write(ask("globe.obj?detail=7"));
    const drip = setInterval(() => [line, headers, body].map((socket) => socket.write("a")), 200);
    await until(async () => (await daemon.metric("spooled_bytes")) > 0);
    await until(async () => (await daemon.metric("connections")) === 1);
    clearInterval(drip);
    assert.ok((await daemon.metric("timeouts_total")) >= 3);
    assert.equal(await daemon.metric("spooled_bytes"), 0);
    deaf.destroy();
  }));

test("past the limit on connections, the answer is a quick 503", () =>
  withDaemon(
    { planets: [plain] },
    async (daemon) => {
      const crowd = await openSockets(daemon, (await daemon.metric("max_connections")) - 1);
      await until(async () => (await daemon.metric("connections")) > crowd.length);
      const alone = () => request(daemon.url, "/healthz", { agent: false });
      assertProblem(await alone(), 503, /too many connections/);
      for (const socket of crowd) socket.destroy();
      await until(async () => (await alone()).status === 200);
    },
    { wrapper: ["prlimit", "--nofile=400"] },
  ));

for (const [name, count, flood, own] of [
  ["cold tiles", 300, (k) => `height/0/16/${k}/0.ptile`, "height/1/18/0/0.ptile"],
  ["exports", 40, (k) => `map/height.png?width=${500 + k}`, "map/height.png?width=64"],
]) {
  test(`one client's flood of ${name} does not hold up another`, () =>
    withDaemon({ planets: [{ ...slow, id: "plain" }], workers: 1 }, async (daemon) => {
      const sockets = await openSockets(daemon, count);
      for (const [k, socket] of sockets.entries()) socket.resume().write(ask(flood(k)));
      await until(async () => (await daemon.metric("queued_jobs")) > 0.7 * count);
      const agent = new http.Agent({ localAddress: "127.0.0.2" });
      await daemon.bytes(`${P}/${own}`, { agent });
      assert.ok((await daemon.metric("queued_jobs")) > 0.3 * count);
      for (const socket of sockets) socket.destroy();
    }));
}

test("a request's line and headers have a limit", () =>
  withDaemon({ planets: [plain] }, async (daemon) => {
    const [socket] = await openSockets(daemon, 1);
    socket.write(`GET /healthz HTTP/1.1\r\nX: ${"a".repeat(17000)}`);
    assert.match(String((await once(socket, "data"))[0]), /^HTTP\/1.1 431/);
  }));
