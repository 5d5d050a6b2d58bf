// Sets up cache files, and checks the tiles that are served from them.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runWithConfig } from "./commands.mjs";
import { folder, plain, serve, until, withDaemon } from "./daemon.mjs";
import { assertAbove, range } from "./expect.mjs";

/** Waits until the daemon has no tile left to write. */
export const writesFlushed = (daemon) =>
  until(async () => (await daemon.metric("disk_pending_writes")) === 0);

/** A config with a cache file of its own and no memory tier, so that every hit reads the file. */
export const configWithNewCache = (cache = {}) => ({
  planets: [plain],
  cache: { path: join(folder(), "tiles.db"), memory_mb: 0, ...cache },
});

/** The size of a SQLite file and its write-ahead log together. */
export const fileMb = (path) =>
  [path, `${path}-wal`].reduce(
    (sum, name) => sum + (statSync(name, { throwIfNoEntry: false })?.size ?? 0),
    0,
  ) /
  2 ** 20;

export const tilePath = (x) => `/v1/planets/plain/height/1/16/${x}/7.ptile`;
const expectedTiles = new Map();

/** Compares these tiles with those of a daemon that has no cache. */
export async function assertCorrectTiles(daemon, columns) {
  const unknown = columns.filter((x) => !expectedTiles.has(x));
  if (unknown.length) {
    await withDaemon({ planets: [plain], cache: { disk_mb: 0 } }, (uncached) =>
      Promise.all(
        unknown.map(async (x) => expectedTiles.set(x, await uncached.bytes(tilePath(x)))),
      ),
    );
  }
  await Promise.all(
    columns.map(async (x) =>
      assert.ok(expectedTiles.get(x).equals(await daemon.bytes(tilePath(x))), `tile ${x}`),
    ),
  );
}

/** Kills a daemon as it writes. The next round asks for the tiles that it was writing. */
export async function killInMidWrite(rounds) {
  const config = configWithNewCache({ disk_mb: 24 });
  let [asked, hits] = [[], 0];
  for (const round of range(rounds + 1)) {
    const daemon = await serve(config);
    await assertCorrectTiles(daemon, asked);
    hits += await daemon.metric('cache_hits_total{tier="disk"}');
    asked = range(300, (k) => (300 * round + k) % 3000);
    const before = await daemon.metric("disk_writes_total");
    const requests = Promise.allSettled(asked.map((x) => daemon.bytes(tilePath(x))));
    await until(async () => (await daemon.metric("disk_writes_total")) > before + 64);
    // Each round dies at another moment of a commit.
    await sleep((7 * round) % 23);
    await daemon.stop("SIGKILL");
    await requests;
    assert.equal(daemon.log(), "");
  }
  assertAbove(hits, 10 * rounds);
  assert.match(String(runWithConfig(config, "cache", "verify").stdout), /^\d+ tiles, 0 damaged/);
}
