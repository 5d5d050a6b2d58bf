// The SQLite tier: what survives, what is evicted, and what is never served.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync, inflateSync } from "node:zlib";
import { configWithNewCache, tilePath, writesFlushed } from "../support/cache.mjs";
import {
  folder,
  launch,
  plain,
  run,
  until,
  withDaemon,
  writeTemporary,
} from "../support/daemon.mjs";
import { assertAbove, assertAtMost, range } from "../support/expect.mjs";
import { sql } from "../support/files.mjs";
import { builtInPlanet } from "../support/planets.mjs";

const BASE = "/v1/planets/plain";
const withLimit = (config, disk_mb) => ({ ...config, cache: { ...config.cache, disk_mb } });
const fetchTiles = (daemon, count) => Promise.all(range(count, (x) => daemon.bytes(tilePath(x))));

test("tiles survive a restart, as zlib blobs in a labelled WAL file", async () => {
  const config = configWithNewCache({ path: join(folder(), "new", "tiles.db"), memory_mb: 16 });
  const paths = [tilePath(0), `${BASE}/mesh/0/2/1/1.glb`, `${BASE}/mesh/0/2/1/1.obj`];
  const first = await withDaemon(config, (daemon) =>
    Promise.all(paths.map((p) => daemon.bytes(p))),
  );

  const pragmas = "PRAGMA application_id; PRAGMA user_version; PRAGMA journal_mode";
  assert.equal(sql(config.cache.path, pragmas), `${Buffer.from("PLND").readUInt32BE()}\n1\nwal`);
  for (const [k, suffix] of ["ptile", "glb"].entries()) {
    const hex = sql(config.cache.path, `SELECT hex(data) FROM tiles WHERE key LIKE '%.${suffix}'`);
    assert.ok(inflateSync(Buffer.from(hex, "hex")).equals(first[k]));
  }

  await withDaemon(config, async (daemon) => {
    const zipped = await daemon.bytes(paths[1], { headers: { "accept-encoding": "gzip" } });
    assert.ok(gunzipSync(zipped).equals(first[1]));
    for (const [k, path] of paths.entries()) assert.ok(first[k].equals(await daemon.bytes(path)));
    await daemon.bytes(paths[0]);
    assert.equal(await daemon.metric("generated_total"), 0);
    assert.equal(await daemon.metric('cache_hits_total{tier="disk"}'), 4);
    assert.equal(await daemon.metric('cache_hits_total{tier="memory"}'), 1);
  });
});

test("a changed planet gets a new version, ETag and body from the same cache", async () => {
  const config = configWithNewCache();
  const changes = [
    {},
    { seed: 8 },
    { radius: 6371001 },
    { mapping: "s2" },
    { terrain: [{ ...plain.terrain[0], gain: 0.5800001 }] },
  ];
  const seen = new Set();
  for (const change of changes) {
    await withDaemon({ ...config, planets: [{ ...plain, ...change }] }, async (daemon) => {
      const { headers, body } = await daemon.request(tilePath(0));
      seen
        .add(headers.etag)
        .add(body.toString("hex"))
        .add((await daemon.json(BASE)).version);
    });
  }
  assert.equal(seen.size, 3 * changes.length);
});

test("both tiers stay within their limits, and keep the tile that stays in use", async () => {
  const config = configWithNewCache({ disk_mb: 4 });
  await withDaemon(config, async (daemon) => {
    for (const round of range(30)) {
      await Promise.all(
        [0, ...range(15, (k) => 1 + round * 15 + k)].map((x) => daemon.bytes(tilePath(x))),
      );
      await writesFlushed(daemon);
      assertAtMost(await daemon.metric("disk_bytes"), 4 << 20);
    }
    assert.equal(await daemon.metric("generated_total"), 451);
    assert.equal(await daemon.metric("memory_bytes"), 0);
    assertAbove(await daemon.metric("disk_evictions_total"), 300);
  });
  assertAtMost(statSync(config.cache.path).size, 4.5 * 2 ** 20);

  await withDaemon({ ...config, cache: { ...config.cache, disk_mb: 1 } }, writesFlushed);
  assertAtMost(statSync(config.cache.path).size, 1.125 * 2 ** 20);
});

test("a damaged or misfiled blob is made again, never served", async () => {
  const config = configWithNewCache();
  const fetchAll = (daemon) => fetchTiles(daemon, 3);
  const first = await withDaemon(config, fetchAll);
  sql(
    config.cache.path,
    `UPDATE tiles SET data = substr(data, 1, 999) WHERE id = 1;
     UPDATE tiles SET (size, crc, checksum, data) =
       (SELECT size, crc, checksum, data FROM tiles WHERE id = 3) WHERE id = 2`,
  );
  await withDaemon(config, async (daemon) => {
    assert.deepEqual(await fetchAll(daemon), first);
    assert.equal(await daemon.metric("generated_total"), 2);
    assert.match(daemon.log(), /damaged/);
  });
});

test("tiles are served while another process holds the write lock", async () => {
  const config = configWithNewCache();
  await withDaemon(config, (daemon) => daemon.bytes(tilePath(0)));
  const holder = launch("sqlite3", [config.cache.path]);
  holder.stdin.write("BEGIN IMMEDIATE; SELECT 'locked';\n");
  await once(holder.stdout, "data");
  await withDaemon(config, async (daemon) => {
    await Promise.all([daemon.bytes(tilePath(0)), daemon.bytes(tilePath(1))]);
    assert.equal(await daemon.metric("generated_total"), 1);
    await until(() => /cannot write.*locked/.test(daemon.log()));
    holder.stdin.end();
    await once(holder, "exit");
    await daemon.bytes(tilePath(2));
    await until(() => /writing again/.test(daemon.log()));
  });
});

test("a file that is not a cache of this schema is refused and left untouched", () => {
  const [foreign, newer] = [join(folder(), "a.db"), join(folder(), "b.db")];
  sql(foreign, "CREATE TABLE notes (text)");
  sql(newer, "PRAGMA application_id = 1347178052; PRAGMA user_version = 2");
  const cases = [
    [foreign, /not a planetd cache/],
    [newer, /schema version 2/],
    [writeTemporary("some notes\n".repeat(99), "notes.txt"), /not a database/],
    [writeTemporary("x", "short.txt"), /not a database/],
  ];
  const config = writeTemporary({ listen: "127.0.0.1:0", planets: [plain] });
  for (const [path, cause] of cases) {
    const before = readFileSync(path);
    const { status, stderr } = run(["serve", "--config", config, "--cache", path]);
    assert.equal(status, 1);
    assert.match(stderr, cause);
    assert.ok(stderr.includes(path));
    assert.ok(before.equals(readFileSync(path)));
  }
});

test("prune keeps the tiles of every config that shares the file", () => {
  const env = { XDG_CACHE_HOME: folder() };
  const luna = builtInPlanet("luna");
  const [mine, other] = [{ ...luna, seed: 99 }, plain].map((planet) => writeTemporary(planet));
  const bake = (...args) =>
    String(run(["bake", ...args, "--tiles", "height", "--levels", "0"], env).stdout);
  const bakeAll = () => [bake("luna"), bake("luna", "--config", mine)].join("");
  assert.equal(bakeAll().match(/; 0 of them were there/g).length, 2);
  for (const flags of [[], ["--config", mine], ["--config", other]])
    assert.match(String(run(["cache", "prune", ...flags], env).stdout), /^0 tiles removed/);
  assert.equal(bakeAll().match(/; 6 of them were there/g).length, 2);
});

test("the default disk_mb gives way to a larger one that the file was given", async () => {
  const config = configWithNewCache();
  const limitSeen = (action) =>
    String(run(["cache", action, "--config", writeTemporary(config)]).stdout).match(/of (\d+)/)[1];
  await withDaemon(withLimit(config, 20000), writesFlushed);
  await withDaemon(config, (daemon) => fetchTiles(daemon, 1));
  assert.deepEqual([limitSeen("prune"), limitSeen("stats")], ["20000", "20000"]);
  await withDaemon(withLimit(config, 50), writesFlushed);
  assert.equal(limitSeen("stats"), "4096");
});

test("the default disk_mb does not shrink a larger file that records no limit", async () => {
  const [PAGES_OFFSET, PAGE_SIZE, SIZE] = [28, 16384, 5 * 2 ** 30];
  const config = configWithNewCache();
  await withDaemon(config, (daemon) => fetchTiles(daemon, 20));
  // The added pages are a hole, which takes no room on the disk.
  const bytes = readFileSync(config.cache.path);
  bytes.writeUInt32BE(SIZE / PAGE_SIZE, PAGES_OFFSET);
  writeFileSync(config.cache.path, bytes);
  truncateSync(config.cache.path, SIZE);
  await withDaemon(config, writesFlushed);
  assert.equal(sql(config.cache.path, "SELECT count(*) FROM tiles"), "20");
});

test("daemons that share a file all keep to the disk_mb that was stated last", async () => {
  const config = configWithNewCache();
  await withDaemon(withLimit(config, 1), async (first) => {
    await until(async () => (await first.metric("disk_bytes")) > 0);
    await withDaemon(withLimit(config, 64), (second) => fetchTiles(second, 60));
    await first.bytes(tilePath(60));
    await writesFlushed(first);
  });
  assert.equal(sql(config.cache.path, "SELECT count(*) FROM tiles"), "61");
});
