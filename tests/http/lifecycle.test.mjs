// Starting, reloading and stopping.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  constants,
  existsSync,
  openSync,
  readFileSync,
  renameSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import {
  binary,
  folder,
  launch,
  limitAddressSpace,
  plain,
  request,
  serve,
  TIMEOUT_MILLISECONDS,
  until,
  withDaemon,
  writeTemporary,
} from "../support/daemon.mjs";
import { assertAbove, assertBelow, assertProblem, range } from "../support/expect.mjs";
import { readFrames } from "../support/formats.mjs";
import { pngFile } from "../support/rasters.mjs";
import { freePort } from "../support/sockets.mjs";

const BASE = "/v1/planets/plain";
const TILE = "height/0/3/1/1.ptile";

/** A named pipe. Whoever reads it as a file waits until the test writes to it. */
function namedPipe() {
  const path = join(folder(), "pipe");
  execFileSync("mkfifo", [path]);
  return path;
}

/** Returns a descriptor for writing, once another process has the pipe open to read. */
async function awaitReader(path) {
  let writer;
  await until(() => {
    try {
      writer = openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
    } catch {}
    return writer;
  });
  return writer;
}

/** Its exit code, or the signal that ended it. One that has not ended in a minute is killed. */
async function exitOf(child) {
  const timer = setTimeout(() => child.kill("SIGKILL"), TIMEOUT_MILLISECONDS);
  const [code, signal] = await once(child, "exit");
  clearTimeout(timer);
  return code ?? signal;
}

test("SIGHUP reloads under load with no request dropped, and keeps the previous version only", () =>
  withDaemon({ planets: [plain, { id: "gone", terrain: [] }] }, async (daemon) => {
    let running = true;
    const load = range(8, async (lane) => {
      for (let k = 0; running; k++)
        await daemon.bytes(`${BASE}/height/${lane % 6}/9/${k % 512}/3.ptile`);
    });
    const versions = [];
    for (const seed of [7, 8, 9, 9]) {
      daemon.edit({ planets: [{ ...plain, seed }] });
      await daemon.reload();
      const path = `${BASE}@${(await daemon.json(BASE)).version}/${TILE}`;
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
    assert.ok(!versions[1].bytes.equals(await daemon.bytes(`${BASE}/${TILE}`)));
    assertProblem(await daemon.request("/v1/planets/gone"), 404, /no planet/);
    assert.doesNotMatch(daemon.log(), /restart/);
    daemon.edit({ workers: 5 });
    await daemon.reload();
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
    assertAbove(await daemon.metric("failed_reloads_total"), 0);
    writeFileSync(file, JSON.stringify({ id: "a", terrain: [] }));
    await until(async () => (await height()) === 0);
  };
  return withDaemon({ planets: [file] }, body, { args: ["--watch"] });
});

test("a reload does not read the files of planets that have not changed", () => {
  const path = pngFile(2, [5, 5]);
  const kept = { id: "kept", terrain: [{ type: "heightmap", path, scale: 0.1 }] };
  const bytesRead = ({ child }) =>
    Number(readFileSync(`/proc/${child.pid}/io`, "utf8").match(/rchar: (\d+)/)[1]);
  const large = writeTemporary(Buffer.alloc(1 << 20), "flat.r16");
  const mapped = { id: "mapped", terrain: [{ type: "heightmap", path: large, raw: "u16le" }] };
  return withDaemon({ planets: [mapped, kept], cache: { disk_mb: 0 } }, async (daemon) => {
    const height = async () => (await daemon.json("/v1/planets/kept/sample?lat=0&lon=0")).height;
    const before = bytesRead(daemon);
    daemon.edit({ planets: [mapped, { ...kept, terrain: [{ ...kept.terrain[0], scale: 2 }] }] });
    await daemon.reload();
    assertBelow(bytesRead(daemon) - before, 1 << 19);
    assert.equal(Math.round(await height()), 10);
    renameSync(pngFile(2, [9, 9]), path);
    await daemon.reload();
    assert.equal(Math.round(await height()), 18);
  });
});

test(
  "a reload that runs out of memory in a raster changes nothing, and the next one works",
  { skip: !!process.env.SANITIZE },
  () =>
    withDaemon({ planets: [plain] }, async (daemon) => {
      const planetWith = (width) => {
        const path = writeTemporary("", "map.raw");
        truncateSync(path, width * width);
        return { id: "a", max_level: 0, terrain: [{ type: "heightmap", path, raw: "s16le" }] };
      };
      await daemon.bytes(`${BASE}/${TILE}`);
      limitAddressSpace(daemon, 250e6);

      // The samples of this one take 537 MB as floats.
      daemon.edit({ planets: [planetWith(16384)] });
      await daemon.reload();
      assert.match(daemon.log(), /not reloaded.*not enough memory/);
      assert.equal(await daemon.metric("failed_reloads_total"), 1);
      await daemon.bytes(`${BASE}/height/0/3/2/2.ptile`);

      daemon.edit({ planets: [planetWith(64)] });
      await daemon.reload();
      assert.equal((await daemon.json("/v1/planets/a/sample?lat=0&lon=0")).height, 0);
    }),
);

test("a batch keeps its planet through any number of reloads", () =>
  withDaemon({ planets: [plain], cache: { disk_mb: 0 } }, async (daemon) => {
    const last = "height/0/9/0/1.f32";
    const expected = await daemon.bytes(`${BASE}/${last}`);
    const lines = [...range(149, (x) => `height/0/9/${x}/0.f32`), last];
    const outgoing = http.request(`${daemon.url}${BASE}/batch`, { method: "POST" });
    const [response] = await once(outgoing.end(lines.join("\n")), "response");
    for (const seed of [8, 9]) {
      daemon.edit({ planets: [{ ...plain, seed }] });
      await daemon.reload();
    }
    const frames = readFrames(Buffer.concat(await response.toArray()));
    assert.deepEqual(
      frames.map(({ status }) => status),
      lines.map(() => 200),
    );
    assert.ok(frames.find(({ line }) => line === 149).body.equals(expected));
  }));

test("SIGHUP during the start is kept for later", async () => {
  const planet = namedPipe();
  const config = writeTemporary({
    listen: "127.0.0.1:0",
    cache: { disk_mb: 0 },
    planets: [planet],
  });
  const child = launch(binary, ["serve", "--config", config]);
  const exit = exitOf(child);
  const writer = await awaitReader(planet);
  child.kill("SIGHUP");
  renameSync(writeTemporary({ ...plain, id: "later" }), planet);
  writeFileSync(writer, JSON.stringify(plain));
  closeSync(writer);
  const [greeting] = await Promise.race([once(child.stdout, "data"), exit.then((end) => [end])]);
  assert.match(String(greeting), /serving at/);
  const url = String(greeting).match(/http:\S+/)[0];
  await until(async () => (await request(url, "/v1/planets/later")).status === 200);
  child.kill();
  assert.equal(await exit, 0);
});

test("systemd is told when the daemon is ready, and when it stops", async () => {
  const socket = join(folder(), "notify");
  const listener = launch("socat", ["-u", `UNIX-RECV:${socket}`, "-"]);
  let told = "";
  listener.stdout.on("data", (text) => {
    told += text;
  });
  await until(() => existsSync(socket));
  const options = { env: { NOTIFY_SOCKET: socket } };
  await withDaemon({ planets: [plain] }, () => until(() => told === "READY=1"), options);
  await until(() => told === "READY=1STOPPING=1");
  listener.kill();
  assert.match(readFileSync("config/deploy/planetd.service", "utf8"), /^Type=notify$/m);
});

test("SIGTERM does not wait for a reload", async () => {
  const daemon = await serve({ planets: [plain] });
  const planet = namedPipe();
  daemon.edit({ planets: [planet] });
  daemon.child.kill("SIGHUP");
  await awaitReader(planet);
  daemon.child.kill();
  assert.equal(await exitOf(daemon.child), 0);
});

test("logs that no one reads neither stall the daemon nor keep it from stopping", async () => {
  const port = await freePort();
  const config = { listen: `127.0.0.1:${port}`, cache: { disk_mb: 0 }, access_log: "-" };
  const output = openSync(namedPipe(), "r+");
  const child = launch(
    binary,
    ["serve", "--config", writeTemporary({ ...config, planets: [plain] })],
    { stdio: ["ignore", output, output] },
  );
  const url = `http://127.0.0.1:${port}`;
  await until(() => request(url, "/healthz").catch(() => false));
  for (const _ of range(400)) await request(url, `/${"a".repeat(190)}`);
  const reloads = async () =>
    Number(String((await request(url, "/metrics")).body).match(/^planetd_reloads_total (\d+)/m)[1]);
  for (const count of [1, 2]) {
    child.kill("SIGHUP");
    await until(async () => (await reloads()) === count);
  }
  child.kill();
  assert.equal(await exitOf(child), 0);
});
