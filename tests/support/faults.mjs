// What the fault tests and the soak share.
import assert from "node:assert/strict";
import { once } from "node:events";
import { statSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { folder, plain, run, serve, until, withDaemon, writeTemporary } from "./daemon.mjs";
import { range } from "./expect.mjs";

export const flushed = (daemon) =>
  until(async () => (await daemon.metric("disk_pending_writes")) === 0);

export const freshConfig = (cache = {}) => ({
  planets: [plain],
  cache: { path: join(folder(), "tiles.db"), memory_mb: 0, ...cache },
});

/** With its write-ahead log. */
export const fileMb = (path) =>
  [path, `${path}-wal`].reduce(
    (sum, name) => sum + (statSync(name, { throwIfNoEntry: false })?.size ?? 0),
    0,
  ) /
  2 ** 20;

const pathOf = (x) => `/v1/planets/plain/height/1/16/${x}/7.ptile`;
const truths = new Map();

/** Compares these tiles with those of a daemon that has no cache. */
export async function assertRight(daemon, columns) {
  const unknown = columns.filter((x) => !truths.has(x));
  if (unknown.length) {
    await withDaemon({ planets: [plain], cache: { disk_mb: 0 } }, (oracle) =>
      Promise.all(unknown.map(async (x) => truths.set(x, await oracle.bytes(pathOf(x))))),
    );
  }
  await Promise.all(
    columns.map(async (x) =>
      assert.ok(truths.get(x).equals(await daemon.bytes(pathOf(x))), `tile ${x}`),
    ),
  );
}

/** Each round asks again for the tiles that the last was writing when it died. */
export async function killInMidWrite(rounds) {
  const config = freshConfig({ disk_mb: 24 });
  let [asked, hits] = [[], 0];
  for (const round of range(rounds + 1)) {
    const daemon = await serve(config);
    await assertRight(daemon, asked);
    hits += await daemon.metric('cache_hits_total{tier="disk"}');
    asked = range(300, (k) => (300 * round + k) % 3000);
    const before = await daemon.metric("disk_writes_total");
    const requests = Promise.allSettled(asked.map((x) => daemon.bytes(pathOf(x))));
    await until(async () => (await daemon.metric("disk_writes_total")) > before + 64);
    await sleep((7 * round) % 23);
    await daemon.stop("SIGKILL");
    await requests;
    assert.equal(daemon.log(), "");
  }
  assert.ok(hits > 10 * rounds);
  assert.match(
    String(run(["cache", "verify", "--config", writeTemporary(config)]).stdout),
    /^\d+ tiles, 0 damaged/,
  );
}

export async function openSockets({ port }, count, localAddress) {
  const sockets = [];
  while (sockets.length < count) {
    const wave = range(Math.min(500, count - sockets.length), () =>
      net.connect({ port, host: "127.0.0.1", localAddress }).on("error", () => {}),
    );
    await Promise.all(wave.map((socket) => once(socket, "connect")));
    sockets.push(...wave);
  }
  return sockets;
}

/**
 * Sends each target, or list of targets, on a connection of its own from this address, and reads
 * only the first of the answer. A socket's `readableLength` shows whether that has come.
 */
export async function sendUnread(server, from, targets) {
  const sockets = await openSockets(server, targets.length, from);
  for (const [k, socket] of sockets.entries()) {
    const lines = [targets[k]].flat().map((target) => `GET ${target} HTTP/1.1\r\nHost: a\r\n\r\n`);
    socket.write(lines.join(""));
  }
  return sockets;
}
