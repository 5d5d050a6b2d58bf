// The daemon serves right tiles through each fault, says what happened, and recovers by itself.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import {
  assertCorrectTiles,
  configWithNewCache,
  fileMb,
  killInMidWrite,
  writesFlushed,
} from "../support/cache.mjs";
import { serve, until, withDaemon } from "../support/daemon.mjs";
import { assertAbove, assertBelow, range, seeded } from "../support/expect.mjs";
import { closeAll, openSockets } from "../support/sockets.mjs";

const HEADER_BYTES = 100;
const limit = ({ child }, option) => execFileSync("prlimit", ["--pid", String(child.pid), option]);

/** Asks for new tiles until one of them has been written. */
async function assertRecovers(daemon) {
  const before = await daemon.metric("disk_writes_total");
  let next = 50000 + before;
  await until(async () => {
    await daemon.bytes(`/v1/planets/plain/height/0/16/${next++ % 65536}/1.ptile`);
    return (await daemon.metric("disk_writes_total")) > before;
  });
  assert.equal(await daemon.metric("disk_failing"), 0);
}

test("kill -9 in mid-write", () => killInMidWrite(4));

test("a full disk", () =>
  withDaemon(configWithNewCache(), async (daemon) => {
    limit(daemon, "--fsize=20000:");
    await assertCorrectTiles(daemon, range(100));
    await until(() => /cannot write, so new tiles are not kept/.test(daemon.log()));
    await writesFlushed(daemon);
    assert.equal(await daemon.metric("disk_failing"), 1);
    assertAbove(await daemon.metric("disk_dropped_writes_total"), 50);
    await assertCorrectTiles(daemon, range(100));
    limit(daemon, "--fsize=unlimited:");
    await assertRecovers(daemon);
    assert.match(daemon.log(), /writing again/);
  }));

// Root is bound by permissions only without this capability.
const unprivileged = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];

for (const existing of [true, false]) {
  test(`a read-only disk, ${existing ? "with" : "without"} a cache on it`, async () => {
    const config = configWithNewCache();
    const { path } = config.cache;
    const setModes = (file, folder) => {
      if (existing) chmodSync(path, file);
      chmodSync(dirname(path), folder);
    };
    if (existing) await withDaemon(config, (daemon) => assertCorrectTiles(daemon, range(5)));
    setModes(0o444, 0o555);
    const body = async (daemon) => {
      await assertCorrectTiles(daemon, range(20));
      await until(() => /cannot write/.test(daemon.log()));
      assert.equal(await daemon.metric("disk_failing"), 1);
      setModes(0o644, 0o755);
      await assertRecovers(daemon);
    };
    await withDaemon(config, body, { wrapper: unprivileged });
  });
}

/** Overwrites the file in place, because a daemon that saw it empty would find it truncated. */
function flipBytes(path, count) {
  const [bytes, random] = [readFileSync(path), seeded(count)];
  for (const _ of range(count))
    bytes[HEADER_BYTES + Math.floor(random() * (bytes.length - HEADER_BYTES))] ^= 0x55;
  writeFileSync(path, bytes, { flag: "r+" });
}

for (const [name, damage, counter] of [
  ["cut in half", (path) => truncateSync(path, 1500000), "disk_resets_total"],
  ["cut to its header", (path) => truncateSync(path, HEADER_BYTES), "disk_resets_total"],
  ["with a few flipped bytes", (path) => flipBytes(path, 10), "disk_damaged_tiles_total"],
  ["with flipped bytes everywhere", (path) => flipBytes(path, 200000), "disk_resets_total"],
]) {
  for (const running of [false, true]) {
    test(`a cache file ${name}, ${running ? "while it is in use" : "between runs"}`, async () => {
      const config = configWithNewCache();
      await withDaemon(config, async (daemon) => {
        // One at a time, so that the rows lie in the same order on every run.
        for (const x of range(100)) await assertCorrectTiles(daemon, [x]);
      });
      if (!running) damage(config.cache.path);
      await withDaemon(config, async (daemon) => {
        if (running) {
          // The daemon reports the size once it has opened the file and is idle.
          await until(async () => (await daemon.metric("disk_bytes")) > 0);
          damage(config.cache.path);
        }
        await assertCorrectTiles(daemon, range(100));
        await writesFlushed(daemon);
        await assertRecovers(daemon);
        assertAbove(await daemon.metric(counter), 0);
        assert.match(daemon.log(), /damaged/);
        await assertCorrectTiles(daemon, range(100));
        await writesFlushed(daemon);
        const generated = await daemon.metric("generated_total");
        await assertCorrectTiles(daemon, range(100));
        assert.equal(await daemon.metric("generated_total"), generated);
      });
    });
  }
}

test("two daemons on one file share its tiles, and keep it near its limit", async () => {
  const config = configWithNewCache({ disk_mb: 8 });
  const both = await Promise.all([serve(config), serve(config)]);
  for (const round of range(8)) {
    await Promise.all(
      both.map((daemon, k) =>
        assertCorrectTiles(
          daemon,
          range(60, (x) => 120 * round + 60 * k + x),
        ),
      ),
    );
    assertBelow(fileMb(config.cache.path), 16);
  }
  await Promise.all(both.map(writesFlushed));
  await assertCorrectTiles(both[0], [2000]);
  await writesFlushed(both[0]);
  const generated = await both[1].metric("generated_total");
  await assertCorrectTiles(both[1], [2000]);
  assert.equal(await both[1].metric("generated_total"), generated);
  for (const daemon of both) {
    await daemon.stop();
    assert.equal(daemon.log(), "");
  }
});

test("running out of file descriptors", () =>
  withDaemon(configWithNewCache(), async (daemon) => {
    await daemon.bytes("/healthz");
    limit(daemon, "--nofile=40:");
    const crowd = await openSockets(daemon, 60);
    await until(() => /out of file descriptors/.test(daemon.log()));
    for (const x of range(5)) await assertCorrectTiles(daemon, [x]);
    closeAll(crowd);
    await until(() => /descriptors again/.test(daemon.log()));
    await assertCorrectTiles(daemon, range(10));
    assertAbove(await daemon.metric("out_of_files_seconds_total"), 0);
    await assertRecovers(daemon);
  }));
