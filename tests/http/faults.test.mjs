// The daemon serves right tiles through each fault, says what happened, and recovers by itself.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { serve, until, withDaemon } from "../support/daemon.mjs";
import { range, seeded } from "../support/expect.mjs";
import {
  assertRight,
  fileMb,
  flushed,
  freshConfig,
  killInMidWrite,
  openSockets,
} from "../support/faults.mjs";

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
  withDaemon(freshConfig(), async (daemon) => {
    limit(daemon, "--fsize=20000:");
    await assertRight(daemon, range(100));
    await until(() => /cannot write, so new tiles are not kept/.test(daemon.log()));
    await flushed(daemon);
    assert.equal(await daemon.metric("disk_failing"), 1);
    assert.ok((await daemon.metric("disk_dropped_writes_total")) > 50);
    await assertRight(daemon, range(100));
    limit(daemon, "--fsize=unlimited:");
    await assertRecovers(daemon);
    assert.match(daemon.log(), /writing again/);
  }));

// Root is bound by permissions only without this capability.
const unprivileged = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];

for (const existing of [true, false]) {
  test(`a read-only disk, ${existing ? "with" : "without"} a cache on it`, async () => {
    const config = freshConfig();
    const { path } = config.cache;
    const setModes = (file, folder) => {
      if (existing) chmodSync(path, file);
      chmodSync(dirname(path), folder);
    };
    if (existing) await withDaemon(config, (daemon) => assertRight(daemon, range(5)));
    setModes(0o444, 0o555);
    const body = async (daemon) => {
      await assertRight(daemon, range(20));
      await until(() => /cannot write/.test(daemon.log()));
      assert.equal(await daemon.metric("disk_failing"), 1);
      setModes(0o644, 0o755);
      await assertRecovers(daemon);
    };
    await withDaemon(config, body, { wrapper: unprivileged });
  });
}

/** In place: a daemon that met the file while it was empty would take it for cut short. */
function scribble(path, count) {
  const [bytes, random] = [readFileSync(path), seeded(count)];
  for (const _ of range(count)) bytes[100 + Math.floor(random() * (bytes.length - 100))] ^= 0x55;
  writeFileSync(path, bytes, { flag: "r+" });
}

for (const [name, damage, signs] of [
  ["cut in half", (path) => truncateSync(path, 1500000), "disk_resets_total"],
  ["cut to its header", (path) => truncateSync(path, 100), "disk_resets_total"],
  ["with a few flipped bytes", (path) => scribble(path, 10), "disk_damaged_tiles_total"],
  ["with flipped bytes everywhere", (path) => scribble(path, 200000), "disk_resets_total"],
]) {
  for (const running of [false, true]) {
    test(`a cache file ${name}, ${running ? "while it is in use" : "between runs"}`, async () => {
      const config = freshConfig();
      await withDaemon(config, async (daemon) => {
        for (const x of range(100)) await assertRight(daemon, [x]); // so rows lie in one order
      });
      if (!running) damage(config.cache.path);
      await withDaemon(config, async (daemon) => {
        await until(async () => !running || (await daemon.metric("disk_bytes")) > 0); // it is idle
        if (running) damage(config.cache.path);
        await assertRight(daemon, range(100));
        await flushed(daemon);
        await assertRecovers(daemon);
        assert.ok((await daemon.metric(signs)) > 0);
        assert.match(daemon.log(), /damaged/);
        await assertRight(daemon, range(100));
        await flushed(daemon);
        const generated = await daemon.metric("generated_total");
        await assertRight(daemon, range(100));
        assert.equal(await daemon.metric("generated_total"), generated);
      });
    });
  }
}

test("two daemons on one file share its tiles, and keep it near its limit", async () => {
  const config = freshConfig({ disk_mb: 8 });
  const both = await Promise.all([serve(config), serve(config)]);
  for (const round of range(8)) {
    await Promise.all(
      both.map((daemon, k) =>
        assertRight(
          daemon,
          range(60, (x) => 120 * round + 60 * k + x),
        ),
      ),
    );
    assert.ok(fileMb(config.cache.path) < 16);
  }
  await Promise.all(both.map(flushed));
  await assertRight(both[0], [2000]);
  await flushed(both[0]);
  const generated = await both[1].metric("generated_total");
  await assertRight(both[1], [2000]);
  assert.equal(await both[1].metric("generated_total"), generated);
  for (const daemon of both) {
    await daemon.stop();
    assert.equal(daemon.log(), "");
  }
});

test("running out of file descriptors", () =>
  withDaemon(freshConfig(), async (daemon) => {
    await daemon.bytes("/healthz");
    limit(daemon, "--nofile=40:");
    const crowd = await openSockets(daemon, 60);
    await until(() => /out of file descriptors/.test(daemon.log()));
    for (const x of range(5)) await assertRight(daemon, [x]);
    for (const socket of crowd) socket.destroy();
    await until(() => /descriptors again/.test(daemon.log()));
    await assertRight(daemon, range(10));
    assert.ok((await daemon.metric("out_of_files_seconds_total")) > 0);
    await assertRecovers(daemon);
  }));
