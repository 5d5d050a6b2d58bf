// Keys, logs and metrics.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkConfig } from "../support/commands.mjs";
import { build, folder, plain, until, withDaemon } from "../support/daemon.mjs";
import { assertProblem, range } from "../support/expect.mjs";

const BASE = "/v1/planets/plain";
const TILE = "height/0/3/1/1.ptile";
const KEY = "s3cr+et/=";
const bearer = (key) => ({ headers: { authorization: `Bearer ${key}` } });

test("keys close all but the health checks, stay out of logs, and keep answers private", async () => {
  const access_log = join(folder(), "access.log");
  await withDaemon({ planets: [plain], keys: ["other", KEY], access_log }, async (daemon) => {
    const { version } = await daemon.json(BASE, bearer(KEY));
    const tile = `${BASE}@${version}/${TILE}`;
    for (const path of ["/", "/metrics", "/v1/planets", "/v1/planets/none", tile]) {
      for (const options of [
        {},
        bearer(KEY.slice(0, -1)),
        bearer(`${KEY}x`),
        bearer(""),
        bearer("x".repeat(999)),
      ]) {
        const reply = await daemon.request(`${path}?key=wrong`, options);
        assertProblem(reply, 401, /valid key/);
        assert.equal(reply.headers["www-authenticate"], "Bearer");
      }
    }
    assertProblem(
      await daemon.request(`${BASE}/batch`, { method: "POST", body: TILE }),
      401,
      /key/,
    );
    for (const path of ["/healthz", "/readyz"]) await daemon.bytes(path);
    const preflight = await daemon.request(tile, {
      method: "OPTIONS",
      headers: { origin: "http://localhost" },
    });
    assert.match(preflight.headers["access-control-allow-headers"], /Authorization/);

    for (const path of [
      `${tile}?key=${KEY}`,
      `${tile}?x=1&%6Bey=${encodeURIComponent(KEY)}`,
      `${BASE}?key=other`,
    ]) {
      const { status, headers } = await daemon.request(path);
      assert.deepEqual([status, headers["cache-control"].split(",")[0]], [200, "private"]);
    }
    const fly = (...args) =>
      spawnSync(join(build, "planet-fly"), [
        daemon.url + BASE,
        "--seconds",
        "0",
        "--timeout",
        "0",
        "--error",
        "50",
        ...args,
      ]);
    assert.equal(fly("--key", KEY, "--batch").status, 0);
    assert.match(String(fly().stderr), /401/);
    assert.doesNotMatch(daemon.log(), /s3cr/);
  });
  assert.match(readFileSync(access_log, "utf8"), /"status":401/);
  assert.doesNotMatch(readFileSync(access_log, "utf8"), /s3cr|other/);
  assert.doesNotMatch(checkConfig({ keys: ["s3cr et"] }).stderr, /s3cr|^$/);
});

test("keys that a reload adds protect what was cached before", () =>
  withDaemon({ planets: [plain] }, async (daemon) => {
    const tile = `${BASE}@${(await daemon.json(BASE)).version}/${TILE}`;
    assert.match((await daemon.request(tile)).headers["cache-control"], /^public/);
    daemon.edit({ keys: [KEY] });
    await daemon.reload();
    assert.equal((await daemon.request(tile)).status, 401);
    assert.match((await daemon.request(tile, bearer(KEY))).headers["cache-control"], /^private/);
  }));

test("the access log has a line of JSON for each request, whatever it held, and can be rotated", () => {
  const access_log = join(folder(), "access.log");
  const lines = (path) =>
    readFileSync(path, { encoding: "utf8", flag: "a+" }).split("\n").slice(0, -1).map(JSON.parse);
  return withDaemon({ planets: [plain], access_log }, async (daemon) => {
    const { length } = await daemon.bytes(`${BASE}/mesh/0/0/0/0.glb?water=0&other=1`);
    await daemon.request('/"\\%0a<b>\u00e9');
    await until(() => lines(access_log).length === 2);
    const [first, second] = lines(access_log);
    const { client, method, url, status, bytes } = first;
    assert.deepEqual(
      [client, method, url, status, bytes],
      ["127.0.0.1", "GET", `${BASE}/mesh/0/0/0/0.glb?water=0`, 200, length],
    );
    assert.match(second.url, /^\/"\\\?<b>\?+$/);
    renameSync(access_log, `${access_log}.1`);
    await daemon.bytes("/healthz");
    await until(() => lines(access_log).length === 1);
  });
});

test("no spelling of a URL puts a key in the access log", async () => {
  const access_log = join(folder(), "access.log");
  const slips = ["&key=", ";key=", "/key=", "%3Fkey%3D", "%253Fkey%253D", "#key=", "/height&key="];
  const targets = [
    ...slips.flatMap((slip) => [`${BASE}${slip}s3cret`, `${BASE}${slip}expired`]),
    ...["/", "@", "/height/0/0/0/0.ptile"].map((slip) => `${BASE}${slip}s3cret`),
    `/s3cret${BASE}`,
  ];
  await withDaemon({ planets: [plain], keys: ["s3cret"], access_log }, async (daemon) => {
    for (const target of targets) assert.equal((await daemon.request(target)).status, 401);
  });
  const log = readFileSync(access_log, "utf8");
  assert.equal(log.match(/"status":401/g).length, targets.length);
  assert.doesNotMatch(log, /s3cret|expired/);
});

test("a key in the query works as CesiumJS rewrites it", () =>
  withDaemon({ planets: [plain], keys: ["a+b/c=="] }, async (daemon) => {
    for (const key of ["a+b/c==", "a%20b%2Fc"]) await daemon.bytes(`${BASE}?key=${key}`);
    assert.equal((await daemon.request(`${BASE}?key=a%20b%2F`)).status, 401);
  }));

test("a job that fails is not counted as generated", () =>
  withDaemon({ planets: [plain] }, async (daemon) => {
    assert.equal((await daemon.request(`${BASE}/sample?lat=0&lon=0&level=22`)).status, 400);
    assert.equal(await daemon.metric("generated_total"), 0);
    assert.equal(await daemon.metric("failed_total"), 1);
  }));

test("metrics count latency, and pass promtool", () =>
  withDaemon({ planets: [plain] }, async (daemon) => {
    for (const _ of range(5)) await daemon.bytes(`${BASE}/${TILE}`);
    assert.equal(await daemon.metric("request_duration_seconds_count"), 5);
    assert.equal(await daemon.metric('request_duration_seconds_bucket{le="30"}'), 6);
    execFileSync("promtool", ["check", "metrics"], { input: await daemon.bytes("/metrics") });
  }));
