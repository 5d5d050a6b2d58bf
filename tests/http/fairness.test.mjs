// One client cannot hurt another: each has a share of the threads' time, and a budget of bytes.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { getPriority } from "node:os";
import { test } from "node:test";
import { agentAt, limitAddressSpace, plain, slow, until, withDaemon } from "../support/daemon.mjs";
import {
  assertAbove,
  assertAtMost,
  assertBelow,
  assertProblem,
  range,
} from "../support/expect.mjs";
import { closeAll, openSockets, sendUnread } from "../support/sockets.mjs";

const BASE = "/v1/planets/plain";
const MB = 2 ** 20;
const [GREEDY, OTHER] = ["127.0.0.2", "127.0.0.3"];
const noDiskCache = { cache: { disk_mb: 0 } };

/** A planet on which every route works. */
const complete = {
  id: "complete",
  radius: 3000,
  sea_level: 0,
  regions: { count: 200 },
  terrain: [{ type: "plates" }, { type: "rivers" }, { type: "caves", wavelength: 20 }],
};

/** Its regions.geojson is larger than one client's budget of unread bytes. */
const manyRegions = { id: "many", regions: { count: 140000 }, terrain: [{ type: "plates" }] };

/** One modest request for each of the daemon's routes, as `[target, options]`. */
async function everyRoute(daemon) {
  const query = "?lat=1&lon=2&alt=900&samples=33&width=60&detail=1";
  const bodies = {
    sample: '{"points": [[1, 2]]}',
    raycast: '{"rays": [{"origin": [9000, 0, 0], "direction": [-1, 0, 0]}]}',
    batch: "height/0/1/0/0.ptile",
  };
  const { paths } = await daemon.json("/openapi.json");
  return Object.entries(paths).flatMap(([pattern, methods]) => {
    const level = pattern.includes("{shell}") ? 5 : 0;
    const values = { planet: complete.id, level };
    const target = pattern.replace(/{(\w+)}/g, (_, name) => values[name] ?? 0) + query;
    const body = bodies[pattern.split("/").at(-1)];
    return Object.keys(methods).map((method) => [
      target,
      method === "post" ? { method, body } : {},
    ]);
  });
}

/** Waits until the only thing generated between two polls is the poll's own sample. */
async function generationStopped(daemon) {
  let made;
  await until(async () => {
    const before = made;
    await daemon.bytes(`${BASE}/sample?lat=0&lon=0`, { agent: agentAt("127.0.0.9", false) });
    made = await daemon.metric("generated_total");
    return made === before + 1;
  });
}

test("on every route, a client that does not read waits, and nobody else does", () =>
  withDaemon({ planets: [plain, complete, manyRegions], ...noDiskCache }, async (daemon) => {
    const routes = await everyRoute(daemon);
    const unread = await sendUnread(daemon, GREEDY, [
      `${BASE}/patch/height.f32?lat=0&lon=0&samples=3000`,
      "/v1/planets/many/regions.geojson",
    ]);
    await until(async () => (await daemon.metric("spent_budgets")) === 2);

    const answered = [];
    const waiting = routes.map(async ([target, options]) => {
      await daemon.bytes(target, { ...options, agent: agentAt(GREEDY, false) });
      answered.push(target.split("?")[0]);
    });
    await until(() => answered.includes("/healthz"));
    for (const [target, options] of routes) {
      await daemon.bytes(target, { ...options, agent: agentAt(OTHER, false) });
    }
    const atOnce = /^\/(|\w+|config.schema.json|v1\/planets(\/complete(\/xyz\/\w+.json)?)?)$/;
    assert.deepEqual(
      answered.filter((path) => !atOnce.test(path)),
      [],
    );
    closeAll(unread);
    await Promise.all(waiting);
    assert.equal(await daemon.metric("refused_total"), 0);
  }));

test("on every route, a client goes ahead of another's backlog", () =>
  withDaemon({ planets: [slow, complete], workers: 1, ...noDiskCache }, async (daemon) => {
    const routes = await everyRoute(daemon);
    const SLOW = "/v1/planets/slow";
    const tiles = await sendUnread(
      daemon,
      GREEDY,
      range(3000, (x) => `${SLOW}/height/0/16/${x}/0.ptile`),
    );
    const maps = await sendUnread(
      daemon,
      GREEDY,
      range(60, (k) => `${SLOW}/map/height.png?width=${500 + k}`),
    );
    await until(async () => (await daemon.metric("queued_jobs")) > 2000);
    for (const [target, options] of routes) {
      await daemon.bytes(target, { ...options, agent: agentAt(OTHER, false) });
    }
    for (const backlog of [tiles, maps]) {
      assertAbove(
        backlog.filter((socket) => socket.readableLength === 0).length,
        backlog.length / 3,
      );
    }
    closeAll([...tiles, ...maps]);
  }));

test("a full queue refuses only the client that filled it", () =>
  withDaemon({ planets: [slow], workers: 1, max_queue: 4, ...noDiskCache }, async (daemon) => {
    const tile = (x) => `/v1/planets/slow/mesh/0/16/${x}/0.glb`;
    const flood = await sendUnread(daemon, GREEDY, range(50, tile));
    await until(async () => (await daemon.metric("refused_total")) > 0);
    await Promise.all(range(4, (k) => daemon.bytes(tile(100 + k))));
    closeAll(flood);
  }));

for (const [name, batches] of [
  ["exports", [range(40, (k) => `patch/height.f32?lat=${k}&lon=3&samples=2017`)]],
  ["meshes", range(48, (y) => range(200, (x) => `mesh/0/12/${x}/${y}.glb`))],
]) {
  test(`stalled batches of ${name} hold up nothing else, even from their own address`, () =>
    withDaemon({ planets: [plain], cache: { memory_mb: 16, disk_mb: 0 } }, async (daemon) => {
      const stalled = await openSockets(daemon, batches.length);
      for (const [k, lines] of batches.entries()) {
        const body = lines.join("\n");
        stalled[k].write(
          `POST ${BASE}/batch HTTP/1.1\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
        );
      }
      await until(async () => (await daemon.metric("memory_bytes")) > 12 * MB);
      await until(async () => (await daemon.metric("queued_jobs")) === 0);
      await generationStopped(daemon);
      await Promise.all(range(100, (x) => daemon.bytes(`${BASE}/height/1/12/${x}/0.ptile`)));
      await daemon.bytes(`${BASE}/map/height.png?width=64`);
      assertBelow(await daemon.metric("memory_bytes"), 40 * MB);
      closeAll(stalled);
    }));
}

test("when many clients stop reading, answers wait in files and no one is refused", () =>
  withDaemon({ planets: [plain], cache: { memory_mb: 0, disk_mb: 0 } }, async (daemon) => {
    const unread = [];
    for (const k of range(8)) {
      const large = `${BASE}/patch/height.f32?lat=${k}&lon=0&samples=1900`;
      unread.push(...(await sendUnread(daemon, `127.0.1.${k + 1}`, [large])));
    }
    await until(() => unread.every((socket) => socket.readableLength > 0));
    assertAtMost(await daemon.metric("memory_bytes"), 32 * MB);
    await Promise.all(range(64, (x) => daemon.bytes(`${BASE}/mesh/1/12/${x}/0.glb`)));
    closeAll(unread);
    await until(async () => (await daemon.metric("spooled_bytes")) === 0);
  }));

test("one client's unfinished uploads leave room for others", () =>
  withDaemon({ planets: [plain] }, async (daemon) => {
    const head = `POST ${BASE}/sample HTTP/1.1\r\nContent-Length: ${16 * MB}\r\n\r\n`;
    const unfinished = await openSockets(daemon, 6, GREEDY);
    await Promise.all(
      unfinished.map((socket) => new Promise((done) => socket.write(head.padEnd(16 * MB), done))),
    );
    const post = (from) =>
      daemon.request(`${BASE}/sample`, {
        method: "POST",
        body: '{"points": [[1, 2]]}'.padEnd(MB),
        agent: agentAt(from, false),
      });
    await until(async () => (await post(GREEDY)).status === 503);
    assert.equal((await post(OTHER)).status, 200);
    closeAll(unfinished);
  }));

/** A plane cuts it in half, so a tile on the cut has very many shells. */
const halved = {
  id: "halved",
  terrain: [{ type: "fbm" }, { type: "caves", plane_height: -6371000 }],
};
for (const [name, target] of [
  ["a selection", "/v1/planets/slow/select?lat=3&lon=4&alt=2&error=1&pixels=2160"],
  ["a list of shells", "/v1/planets/halved/tile/0/18/131072/131072.json"],
]) {
  test(`tiles overtake ${name} that takes long`, () =>
    withDaemon({ planets: [plain, slow, halved], workers: 1, ...noDiskCache }, async (daemon) => {
      const [long] = await sendUnread(daemon, "127.0.0.1", [target]);
      for (const x of range(5)) await daemon.bytes(`${BASE}/height/0/9/${x}/0.ptile`);
      assert.equal(long.readableLength, 0);
      long.destroy();
      await until(async () => (await daemon.metric("abandoned_total")) === 1);
    }));
}

test("a large export does not hold up a small one, and stops when its client leaves", () =>
  withDaemon({ planets: [slow], ...noDiskCache }, async (daemon) => {
    const SLOW = "/v1/planets/slow";
    const larges = [
      "map/color.png?width=16384",
      "patch/color.png?lat=0&lon=0&samples=8193",
      "globe.glb?detail=7&width=16384",
    ];
    for (const [k, large] of larges.entries()) {
      const [socket] = await sendUnread(daemon, GREEDY, [`${SLOW}/${large}`]);
      await daemon.bytes(`${SLOW}/map/height.png?width=${200 + k}`);
      assert.equal(await daemon.metric("queued_jobs"), 0);
      socket.destroy();
      await until(async () => (await daemon.metric("abandoned_total")) === k + 1);
    }
    assert.equal(await daemon.metric("generated_total"), larges.length);
  }));

test(
  "an export takes the memory that it needs, and gets 503 if there is none",
  { skip: !!process.env.SANITIZE },
  () =>
    withDaemon({ planets: [plain], workers: 2 }, async (daemon) => {
      await daemon.bytes(`${BASE}/height/0/0/0/0.ptile`);
      limitAddressSpace(daemon, 250 * MB);
      const larges = [
        "map/color.png?width=16384",
        "globe.obj?detail=9",
        "patch/height.f32?lat=0&lon=0&samples=8193",
      ];
      for (const [k, large] of larges.entries()) {
        assertProblem(await daemon.request(`${BASE}/${large}`), 503, /not enough memory/);
        await daemon.bytes(`${BASE}/map/height.png?width=${6 + k}`);
      }
      await daemon.bytes(`${BASE}/map/height.png?width=3100`);
    }),
);

test("no thread lowers its priority, which would let any busy program starve it", () =>
  withDaemon({ planets: [plain] }, async (daemon) => {
    await daemon.bytes(`${BASE}/height/0/0/0/0.ptile`);
    const threads = readdirSync(`/proc/${daemon.child.pid}/task`).map(Number);
    assert.deepEqual([...new Set(threads.map(getPriority))], [getPriority()]);
  }));
