// The cache file that release 0.1.0 made from the planet.json beside it. Never make it again.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { run, until, withDaemon, writeTemporary } from "../support/daemon.mjs";

const FOLDER = "tests/fixtures/0.1.0";
const RELEASED = "released@8ff9be87daa748ba";
const planet = JSON.parse(readFileSync(`${FOLDER}/planet.json`));
const copyOfCache = () => writeTemporary(readFileSync(`${FOLDER}/cache.sqlite`), "cache.db");

function cacheCommand(action, path) {
  const { status, stdout, stderr } = run(["cache", action, "--cache", path]);
  assert.equal(status, 0, stderr);
  return String(stdout);
}

const keysIn = (path) =>
  String(execFileSync("sqlite3", ["-cmd", ".timeout 60000", path, "SELECT key FROM tiles"]));

test("the cache commands read every tile of a released cache", () => {
  const path = copyOfCache();
  assert.match(cacheCommand("verify", path), /^12 tiles, 0 damaged$/m);
  assert.match(cacheCommand("stats", path), RegExp(` 12 tiles .* ${RELEASED}`));
});

test("the daemon adds to a released cache, and keeps all that it held", async () => {
  const path = copyOfCache();
  await withDaemon({ planets: [planet], cache: { path } }, async (daemon) => {
    await daemon.bytes("/v1/planets/released/height/4/3/5/2.ptile");
    await until(() => keysIn(path).includes("height/4/3/5/2.ptile"));
  });
  assert.match(cacheCommand("verify", path), /^13 tiles, 0 damaged$/m);
  assert.match(cacheCommand("stats", path), RegExp(` 12 tiles .* ${RELEASED}`));
});
