// `make soak`: long and heavy runs. SOAK_SECONDS sets the length of the mixed traffic.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { randomTile } from "../bench/support/inputs.mjs";
import { configWithNewCache, fileMb, killInMidWrite } from "../support/cache.mjs";
import { residentMb, until, withDaemon } from "../support/daemon.mjs";
import { assertAbove, assertBelow, mean, range } from "../support/expect.mjs";
import { openSockets } from "../support/sockets.mjs";

const SECONDS = Number(process.env.SOAK_SECONDS ?? 300);
const bound = (memory_mb, connections) => memory_mb + 128 + connections / 32;
const pick = (list) => list[Math.floor(Math.random() * list.length)];

test("100 rounds of kill -9 in mid-write", () => killInMidWrite(100));

test("10,000 open connections each get a cold tile, within the memory bound", (t) =>
  withDaemon({ cache: { memory_mb: 64 } }, async (daemon) => {
    const sockets = await openSockets(daemon, 10000);
    const replies = sockets.map(async (socket) => {
      socket.write(
        `GET /v1/planets/terra/height/${randomTile(16)}.ptile HTTP/1.1\r\nHost: a\r\n\r\n`,
      );
      return String((await once(socket, "data"))[0].subarray(0, 12));
    });
    assert.deepEqual([...new Set(await Promise.all(replies))], ["HTTP/1.1 200"]);
    assertAbove(await daemon.metric("connections"), 10000);
    t.diagnostic(
      `peak ${residentMb(daemon, "VmHWM").toFixed(0)} MB of ${bound(64, 10000).toFixed(0)}`,
    );
    assertBelow(residentMb(daemon, "VmHWM"), bound(64, 10000));
    for (const socket of sockets) socket.destroy();
    await until(async () => (await daemon.metric("connections")) === 1);
  }));

function drawRequest() {
  const id = pick(["terra", "luna", "isles", "grotto"]);
  const tile = randomTile(pick([0, 2, 4, 7]));
  const [lat, lon] = [180 * Math.random() - 90, 360 * Math.random()];
  const [path, body] = pick([
    ...[
      "height/T.ptile",
      "height/T.f32",
      "mesh/T.glb",
      "mesh/T.obj",
      "color/T.png",
      "tile/T.json",
    ].map((kind) => [kind.replace("T", tile)]),
    [id === "grotto" ? `voxel/${tile}/-1.glb` : `tileset/${tile}.json`],
    [`xyz/color/${tile.slice(2)}.png`],
    [`select?lat=${lat}&lon=${lon}&alt=900`],
    [`patch/height.r16?lat=${lat}&lon=${lon}&samples=129`],
    ["sample", JSON.stringify({ points: range(20, (k) => [lat, k]) })],
    ["batch", range(8, () => `water/${randomTile(6)}.ptile`).join("\n")],
  ]);
  const headers = pick([{}, { "accept-encoding": "gzip" }]);
  return [`/v1/planets/${id}/${path}`, { method: body ? "POST" : "GET", body, headers }];
}

test("mixed traffic, with reloads and clients that vanish, keeps memory and the file flat", (t) => {
  const { cache } = configWithNewCache({ memory_mb: 128, disk_mb: 256 });
  return withDaemon({ cache }, async (daemon) => {
    const end = Date.now() + 1000 * SECONDS;
    let requests = 0;
    const lanes = range(32, async () => {
      for (; Date.now() < end; requests++) await daemon.bytes(...drawRequest());
    });
    const [memory, file] = [[], []];
    for (let second = 1; Date.now() < end; second++) {
      for (const socket of await openSockets(daemon, 20))
        socket.end(`GET /v1/planets/luna/mesh/${randomTile(9)}.glb HTTP/1.1\r\n\r\n`).resume();
      if (second % 20 === 10) daemon.child.kill("SIGHUP");
      await sleep(1000);
      memory.push(residentMb(daemon));
      file.push(fileMb(cache.path));
    }
    await Promise.all(lanes);
    const third = Math.floor(memory.length / 3);
    const [middle, last] = [mean(memory.slice(third, -third)), mean(memory.slice(-third))];
    const figures = [middle, last, Math.max(...memory), Math.max(...file)].map(Math.round);
    t.diagnostic(
      `${requests} requests; MB resident in the middle third, the last and at most, and of file: ${figures}`,
    );
    assertBelow(last, 1.05 * middle);
    assertBelow(Math.max(...memory), bound(128, 64));
    assertBelow(Math.max(...file), 256 + 40);
    assert.doesNotMatch(daemon.log(), /cache|not reloaded/);
  });
});
