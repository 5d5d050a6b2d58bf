// Keys, reloads, logs, metrics, and the daemon's descriptions of itself.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  build,
  folder,
  plain,
  run,
  until,
  withDaemon,
  writeTemporary,
} from "../support/daemon.mjs";
import { assertProblem, range } from "../support/expect.mjs";
import { pngFile } from "../support/rasters.mjs";

const P = "/v1/planets/plain";
const TILE = "height/0/3/1/1.ptile";
const KEY = "s3cr+et/=";
const bearer = (key) => ({ headers: { authorization: `Bearer ${key}` } });

function edit(daemon, change) {
  const config = JSON.parse(readFileSync(daemon.configPath));
  writeFileSync(daemon.configPath, JSON.stringify({ ...config, ...change }));
}

async function reload(daemon) {
  const before = daemon.log().length;
  daemon.child.kill("SIGHUP");
  await until(() => daemon.log().slice(before).includes("reloaded"));
}

test("keys close all but the health checks, stay out of logs, and keep answers private", async () => {
  const access_log = join(folder(), "access.log");
  await withDaemon({ planets: [plain], keys: ["other", KEY], access_log }, async (daemon) => {
    const { version } = await daemon.json(P, bearer(KEY));
    const tile = `${P}@${version}/${TILE}`;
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
    assertProblem(await daemon.request(`${P}/batch`, { method: "POST", body: TILE }), 401, /key/);
    for (const path of ["/healthz", "/readyz"]) await daemon.bytes(path);
    const preflight = await daemon.request(tile, {
      method: "OPTIONS",
      headers: { origin: "http://localhost" },
    });
    assert.match(preflight.headers["access-control-allow-headers"], /Authorization/);

    for (const path of [
      `${tile}?key=${KEY}`,
      `${tile}?x=1&%6Bey=${encodeURIComponent(KEY)}`,
      `${P}?key=other`,
    ]) {
      const { status, headers } = await daemon.request(path);
      assert.deepEqual([status, headers["cache-control"].split(",")[0]], [200, "private"]);
    }
    const fly = (...args) =>
      spawnSync(join(build, "planet-fly"), [
        daemon.url + P,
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
  assert.doesNotMatch(run(["check", writeTemporary({ keys: ["s3cr et"] })]).stderr, /s3cr|^$/);
});

test("keys that a reload adds protect what was cached before", () =>
  withDaemon({ planets: [plain] }, async (daemon) => {
    const tile = `${P}@${(await daemon.json(P)).version}/${TILE}`;
    assert.match((await daemon.request(tile)).headers["cache-control"], /^public/);
    edit(daemon, { keys: [KEY] });
    await reload(daemon);
    assert.equal((await daemon.request(tile)).status, 401);
    assert.match((await daemon.request(tile, bearer(KEY))).headers["cache-control"], /^private/);
  }));

test("SIGHUP reloads under load with no request dropped, and keeps the previous version only", () =>
  withDaemon({ planets: [plain, { id: "gone", terrain: [] }] }, async (daemon) => {
    let running = true;
    const load = range(8, async (lane) => {
      for (let k = 0; running; k++)
        await daemon.bytes(`${P}/height/${lane % 6}/9/${k % 512}/3.ptile`);
    });
    const versions = [];
    for (const seed of [7, 8, 9, 9]) {
      edit(daemon, { planets: [{ ...plain, seed }] });
      await reload(daemon);
      const path = `${P}@${(await daemon.json(P)).version}/${TILE}`;
      versions.push({ path, bytes: await daemon.bytes(path) });
    }
    running = false;
    await Promise.all(load);
    assertProblem(
      await daemon.request(versions[0].path),
      404,
      RegExp(versions[2].path.match(/@(\w+)/)[1]),
    );
    assert.ok(versions[1].bytes.equals(await daemon.bytes(versions[1].path)));
    assert.ok(!versions[1].bytes.equals(await daemon.bytes(`${P}/${TILE}`)));
    assertProblem(await daemon.request("/v1/planets/gone"), 404, /no planet/);
    assert.doesNotMatch(daemon.log(), /restart/);
    edit(daemon, { workers: 5 });
    await reload(daemon);
    assert.match(daemon.log(), /need a restart/);
  }));

test("--watch follows planets' files and their data, and a bad edit keeps the old planets", () => {
  const path = pngFile(2, [5, 5]);
  const planet = { id: "a", terrain: [{ type: "heightmap", path }] };
  const file = writeTemporary(planet, "a.json");
  const body = async (daemon) => {
    const height = async () =>
      Math.round((await daemon.json("/v1/planets/a/sample?lat=0&lon=0")).height);
    renameSync(pngFile(2, [9, 9]), path);
    await until(async () => (await height()) === 9);
    writeFileSync(file, '{"id": "a",\n "radius": 5}');
    await until(() => /not reloaded.*a\.json: radius: must be/.test(daemon.log()));
    assert.equal(await height(), 9);
    assert.ok((await daemon.metric("failed_reloads_total")) > 0);
    writeFileSync(file, JSON.stringify({ id: "a", terrain: [] }));
    await until(async () => (await height()) === 0);
  };
  return withDaemon({ planets: [file] }, body, { args: ["--watch"] });
});

test("the access log has a line of JSON for each request, whatever it held, and can be rotated", () => {
  const access_log = join(folder(), "access.log");
  const lines = (path) =>
    readFileSync(path, { encoding: "utf8", flag: "a+" }).split("\n").slice(0, -1).map(JSON.parse);
  return withDaemon({ planets: [plain], access_log }, async (daemon) => {
    const { length } = await daemon.bytes(`${P}/mesh/0/0/0/0.glb?water=0&other=1`);
    await daemon.request('/"\\%0a<b>\u00e9');
    await until(() => lines(access_log).length === 2);
    const [first, second] = lines(access_log);
    const { client, method, url, status, bytes } = first;
    assert.deepEqual(
      [client, method, url, status, bytes],
      ["127.0.0.1", "GET", `${P}/mesh/0/0/0/0.glb?water=0`, 200, length],
    );
    assert.match(second.url, /^\/"\\%0a<b>\?+$/);
    renameSync(access_log, `${access_log}.1`);
    await daemon.bytes("/healthz");
    await until(() => lines(access_log).length === 1);
  });
});

test("metrics count latency, and pass promtool", () =>
  withDaemon({ planets: [plain] }, async (daemon) => {
    for (const _ of range(5)) await daemon.bytes(`${P}/${TILE}`);
    assert.equal(await daemon.metric("request_duration_seconds_count"), 5);
    assert.equal(await daemon.metric('request_duration_seconds_bucket{le="30"}'), 6);
    execFileSync("promtool", ["check", "metrics"], { input: await daemon.bytes("/metrics") });
  }));

test("configs as people save them mean the same", () => {
  const clean = '{"id": "a", "seed": "caf\\u00e9", "radius": 6371000}';
  const saved = '\ufeff{\r\n\t"id": "a",\r\n\t"seed": "café",\r\n\t"radius": 6.371E+6\r\n}\r\n';
  const versions = [clean, saved].map((text) =>
    String(run(["check", writeTemporary(text, "planète 1.json")]).stdout),
  );
  assert.match(versions[0], /is valid/);
  assert.equal(versions[1], versions[0]);
});
