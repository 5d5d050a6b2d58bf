// `planetd cache`.
import assert from "node:assert/strict";
import { truncateSync } from "node:fs";
import { test } from "node:test";
import { configWithNewCache } from "../support/cache.mjs";
import { bake, runWithConfig } from "../support/commands.mjs";
import { plain } from "../support/daemon.mjs";
import { sql } from "../support/files.mjs";

test("cache counts, verifies and prunes", () => {
  const config = configWithNewCache();
  const cache = (action) => runWithConfig(config, "cache", action);
  assert.match(cache("stats").stderr, /No such file/);
  assert.match(cache("tidy").stderr, /stats, verify or prune/);
  for (const seed of [7, 8])
    bake({ ...config, planets: [{ ...plain, seed }] }, "--tiles", "height", "--levels", "1");
  assert.equal(String(cache("stats").stdout).match(/24 tiles .* plain@\w{16}/g).length, 2);
  assert.equal(String(cache("stats").stdout).match(/not in this config/g).length, 1);

  sql(config.cache.path, "UPDATE tiles SET data = substr(data, 2) WHERE id = 3");
  assert.deepEqual(
    [cache("verify").status, String(cache("verify").stdout)],
    [1, "48 tiles, 1 damaged\n"],
  );
  assert.match(String(cache("prune").stdout), /^1 tiles removed/);
  assert.match(String(cache("verify").stdout), /^47 tiles, 0 damaged/);

  truncateSync(config.cache.path, 50000);
  assert.match(cache("verify").stderr, /malformed|damaged/);
  assert.match(String(cache("prune").stdout), /emptying/);
  assert.match(String(cache("verify").stdout), /^0 tiles/);
});
