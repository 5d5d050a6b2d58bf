// Clients that are many, slow or greedy.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { agentAt, plain, request, until, withDaemon } from "../support/daemon.mjs";
import { assertAtLeast, assertProblem } from "../support/expect.mjs";
import { closeAll, openSockets } from "../support/sockets.mjs";

const BASE = "/v1/planets/plain";
const ask = (path) => `GET ${BASE}/${path} HTTP/1.1\r\nHost: a\r\n\r\n`;

test("clients that send slowly, send nothing or never read are closed, and their memory is freed", () =>
  withDaemon({ planets: [plain], timeout: 1, cache: { memory_mb: 0 } }, async (daemon) => {
    const [line, headers, body, , neverReads] = await openSockets(daemon, 5);
    line.write("GET /");
    headers.write("GET /healthz HTTP/1.1\r\nX: ");
    body.write(`POST ${BASE}/sample HTTP/1.1\r\nHost: a\r\nContent-Length: 999\r\n\r\n`);
    neverReads.write(ask("globe.obj?detail=7"));
    const sendSlowly = setInterval(
      () => [line, headers, body].map((socket) => socket.write("a")),
      200,
    );
    try {
      await until(async () => (await daemon.metric("spooled_bytes")) > 0);
      await until(async () => (await daemon.metric("connections")) === 1);
    } finally {
      clearInterval(sendSlowly);
    }
    assertAtLeast(await daemon.metric("timeouts_total"), 3);
    assert.equal(await daemon.metric("spooled_bytes"), 0);
    neverReads.destroy();
  }));

test("past the limit on connections the answer is a quick 503, first for whoever has most", () =>
  withDaemon(
    { planets: [plain] },
    async (daemon) => {
      const limit = await daemon.metric("max_connections");
      const alone = (from) => request(daemon.url, "/healthz", { agent: agentAt(from, false) });
      const open = async (count, from) => {
        const before = await daemon.metric("connections");
        const sockets = await openSockets(daemon, count, from);
        await until(async () => (await daemon.metric("connections")) >= before + count);
        return sockets;
      };
      const share = limit - Math.floor(limit / 4);
      const crowd = await open(share, "127.0.0.2");
      assertProblem(await alone("127.0.0.2"), 503, /too many connections/);
      assert.equal((await alone("127.0.0.3")).status, 200);
      await until(async () => (await daemon.metric("connections")) === share + 1);

      crowd.push(...(await open(limit - share - 1, "127.0.0.3")));
      assertProblem(await alone("127.0.0.4"), 503, /too many connections/);
      closeAll(crowd);
      await until(async () => (await alone("127.0.0.2")).status === 200);
    },
    { wrapper: ["prlimit", "--nofile=400"] },
  ));

test("a request's line and headers may have 16 KB, whatever they hold", () =>
  withDaemon({ planets: [plain] }, async (daemon) => {
    const send = async (text) => {
      const [socket] = await openSockets(daemon, 1);
      socket.write(text);
      const [answer] = await once(socket, "data");
      socket.destroy();
      return String(answer).split(" ")[1];
    };
    const cookies = (size) =>
      `${`GET ${BASE} HTTP/1.1\r\nHost: a\r\nCookie: `.padEnd(size - 4, "name=value; ")}\r\n\r\n`;
    assert.equal(await send(cookies(16384)), "200");
    assert.equal(await send(cookies(16385)), "431");
    assert.equal(await send(`GET /healthz HTTP/1.1\r\nX: ${"a".repeat(21000)}`), "431");
  }));
