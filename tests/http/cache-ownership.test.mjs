// Only a file whose header marks it as a cache is ever written or emptied.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assertCorrectTiles, configWithNewCache, writesFlushed } from "../support/cache.mjs";
import { binary, folder, launch, plain, run, serve, writeTemporary } from "../support/daemon.mjs";
import { range } from "../support/expect.mjs";
import { snapshot, sql } from "../support/files.mjs";

const NOTES = `CREATE TABLE notes (text);
  INSERT INTO notes SELECT randomblob(999) FROM generate_series(1, 300);`;

/** Runs the statements, and then dies without closing the database. */
async function crashAfter(path, statements) {
  const child = launch("sqlite3", [path]);
  child.stdin.write(`.output /dev/null\n${statements}\n.output\nSELECT 'done';\n`);
  await once(child.stdout, "data");
  child.kill("SIGKILL");
  await once(child, "close");
}

async function leaveLog(path) {
  await crashAfter(path, `PRAGMA journal_mode = WAL; ${NOTES}`);
  assert.ok(existsSync(`${path}-wal`));
}

async function leaveJournal(path) {
  await crashAfter(path, `${NOTES} PRAGMA cache_size = 1; BEGIN; UPDATE notes SET text = 1;`);
  assert.ok(existsSync(`${path}-journal`));
}

function leaveTruncated(path, size) {
  sql(path, NOTES);
  truncateSync(path, size);
}

const NEWER_VIEW = `${NOTES} PRAGMA writable_schema = ON;
  INSERT INTO sqlite_master VALUES ('view', 'v', 'v', 0, 'CREATE VIEW v AS FROM notes |> LIMIT 1')`;

const databases = {
  "that is cut short": (path) => leaveTruncated(path, 50000),
  "that is cut within its header": (path) => leaveTruncated(path, 40),
  "with a view in newer syntax": (path) => sql(path, NEWER_VIEW),
  "with an empty schema": (path) => sql(path, "CREATE TABLE t (x); DROP TABLE t"),
  "whose content is only in its log": leaveLog,
  "with a hot journal": leaveJournal,
  "of which only the log is left": (path) => leaveLog(path).then(() => rmSync(path)),
  "that is empty beside its journal": (path) => leaveJournal(path).then(() => truncateSync(path)),
  "that is one zero byte": (path) => writeFileSync(path, Buffer.alloc(1)),
};

for (const [name, make] of Object.entries(databases)) {
  test(`someone's database ${name} is refused, and stays byte for byte`, async () => {
    const path = join(folder(), "theirs.db");
    await make(path);
    const before = snapshot(dirname(path));
    for (const command of [
      ["cache", "stats"],
      ["cache", "verify"],
      ["cache", "prune"],
      ["bake", "plain", "--tiles", "height", "--levels", "0"],
      ["serve", "--listen", "127.0.0.1:0"],
    ]) {
      const config = writeTemporary(plain);
      const { status, stderr } = run([...command, "--config", config, "--cache", path]);
      assert.deepEqual(snapshot(dirname(path)), before, String(command));
      assert.equal(status, 1);
      assert.match(stderr, /theirs\.db: .*(not a planetd cache|not a database|No such file)/);
    }
  });
}

test("processes that create one cache at the same moment all keep their tiles", async () => {
  const SHARDS = 6;
  for (const _ of range(8)) {
    const config = writeTemporary(configWithNewCache());
    const args = ["bake", "plain", "--tiles", "height", "--levels", "1", "--config", config];
    const bakes = range(SHARDS, (k) =>
      launch(binary, [...args, "--shard", `${k + 1}/${SHARDS}`], {
        stdio: ["ignore", "ignore", "inherit"],
      }),
    );
    const codes = await Promise.all(bakes.map(async (child) => (await once(child, "close"))[0]));
    assert.deepEqual(codes, Array(SHARDS).fill(0));
    assert.match(String(run(["cache", "verify", "--config", config]).stdout), /^24 tiles, 0 dam/);
  }
});

const writeThenCrash = async (config) => {
  const daemon = await serve(config);
  await assertCorrectTiles(daemon, range(5));
  await writesFlushed(daemon);
  assert.equal(await daemon.metric("disk_writes_total"), 5);
  await daemon.stop("SIGKILL");
};

for (const [name, change] of Object.entries({
  "is deleted": (path) => rmSync(path),
  "is cut to nothing": (path) => truncateSync(path),
  "is cut to its header": (path) => {
    sql(path, "PRAGMA wal_checkpoint");
    truncateSync(path, 100);
  },
})) {
  test(`a cache that ${name} after a crash starts anew, and is marked at once`, async () => {
    const config = configWithNewCache();
    await writeThenCrash(config);
    change(config.cache.path);
    await writeThenCrash(config);
    assert.equal(readFileSync(config.cache.path).toString("latin1", 68, 72), "PLND");
    assert.equal(sql(config.cache.path, "PRAGMA auto_vacuum; PRAGMA page_size"), "2\n16384");
  });
}

test("a cache path that is no regular file is refused", () => {
  const pipe = join(folder(), "pipe");
  execFileSync("mkfifo", [pipe]);
  assert.match(run(["cache", "prune", "--cache", pipe]).stderr, /pipe: not a regular file/);
});
