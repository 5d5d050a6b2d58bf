// The command line, and `planetd get`.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, plain, run, withDaemon, writeTemporary } from "../support/daemon.mjs";

test("get writes what GET returns", () =>
  withDaemon({ planets: [plain] }, async (daemon) => {
    const get = (...args) => run(["get", ...args, "--config", daemon.configPath]);
    for (const path of ["", "/height/2/5/6/7.ptile", "/mesh/2/5/6/7.glb?skirts=0"]) {
      const target = `/v1/planets/plain${path}`;
      assert.ok(get(target).stdout.equals(await daemon.bytes(target)));
    }
    const file = join(folder(), "out");
    assert.match(get("/v1/planets/plain/height/9/0/0/0.f32", "-o", file).stderr, /face must be/);
    assert.ok(!existsSync(file));
    assert.equal(get("/v1/planets/plain/height/0/0/0/0.f32", "-o", file).status, 0);
    assert.equal(readFileSync(file).length, 257 * 257 * 4);
    assert.match(get("/healthz", "-o", "/dev/full").stderr, /cannot write.*No space/);
  }));

test("a port in use is named, and flags override the file", async () => {
  const cache = join(folder(), "flag.db");
  const clash = (daemon) => run(["serve", "--listen", `127.0.0.1:${daemon.port}`]);
  const { status, stderr } = await withDaemon({ listen: "127.0.0.1:1" }, clash, {
    args: ["--listen=127.0.0.1:0", "--cache", cache, "--workers", "3"],
  });
  assert.equal(status, 1);
  assert.match(stderr, /127\.0\.0\.1:\d+: Address already in use/);
  assert.ok(existsSync(cache));
});

test("a wrong command line is named", () => {
  const [FAILURE, USAGE_ERROR] = [1, 2];
  const cases = [
    [[], /a command is needed/],
    [["sevre"], /unknown command "sevre"/],
    [["serve", "--port", "1"], /unknown option --port/],
    [["serve", "--config"], /--config needs a value/],
    [["serve", "extra"], /unexpected argument "extra"/],
    [["serve", "--workers", "many"], /--workers: must be a whole number/, FAILURE],
    [["get"], /get needs a PATH/],
    [["get", "/healthz", "--workers", "2"], /get does not take --workers/],
    [["check", "."], /Is a directory/, FAILURE],
  ];
  for (const [args, cause, expected = USAGE_ERROR] of cases) {
    const { status, stderr } = run(args);
    assert.equal(status, expected, String(args));
    assert.match(stderr, cause);
  }
  assert.match(run(["--version"], { PLANETD_SIMD: "sse" }).stderr, /PLANETD_SIMD must be/);
  assert.match(String(run(["--version"], { PLANETD_SIMD: "baseline" }).stdout), /\d.*\(baseline\)/);
  assert.match(String(run(["serve", "--help"]).stdout), /planetd check FILE/);
});

test("get and bake load only their own planet, and check loads all", () => {
  const config = writeTemporary({ planets: [{ id: "broken", radius: 1 }, plain] });
  const get = (path) => run(["get", path, "--config", config]);
  const { version } = JSON.parse(get("/v1/planets/plain").stdout);
  assert.equal(get(`/v1/planets/plain@${version}/tile/0/0/0/0.json`).status, 0);
  assert.equal(run(["bake", "plain", "--dry-run", "--config", config]).status, 0);
  assert.match(get("/v1/planets/other").stderr, /no planet is called "other"/);
  for (const { stderr } of [
    get("/v1/planets/broken"),
    get("/v1/planets"),
    run(["check", config]),
  ]) {
    assert.match(stderr, /planets\[0\]\.radius/);
  }
});
