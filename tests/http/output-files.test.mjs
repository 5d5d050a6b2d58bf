// Where planetd writes, and what it leaves alone.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import http from "node:http";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assertCorrectTiles, configWithNewCache, writesFlushed } from "../support/cache.mjs";
import { folder, plain, run, withDaemon, writeTemporary } from "../support/daemon.mjs";
import { snapshot } from "../support/files.mjs";

/** The files that a process has open. One may close while they are listed. */
const openFiles = ({ pid }) =>
  readdirSync(`/proc/${pid}/fd`).flatMap((descriptor) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${descriptor}`);
    } catch {
      return [];
    }
  });

test("a large answer waits in TMPDIR, in a file with no name", async () => {
  const TMPDIR = folder();
  const body = async (daemon) => {
    const url = `${daemon.url}/v1/planets/plain/patch/height.f32?lat=0&lon=0&samples=3000`;
    const [response] = await once(http.get(url), "response");
    assert.equal(response.statusCode, 200);
    assert.ok(openFiles(daemon.child).some((path) => path.startsWith(`${TMPDIR}/`)));
    assert.deepEqual(readdirSync(TMPDIR), []);
    await once(response.resume(), "end");
  };
  await withDaemon({ planets: [plain], cache: { disk_mb: 0 } }, body, { env: { TMPDIR } });
});

const TILE = "/v1/planets/plain/height/0/0/0/0.ptile";

test("get -o refuses the config and the files that it names", () => {
  const config = writeTemporary({ planets: [plain, "other.json"] });
  const beside = (name) => join(dirname(config), name);
  const other = { id: "other", terrain: [{ type: "heightmap", path: "heights.png" }] };
  writeFileSync(beside("other.json"), JSON.stringify(other));
  writeFileSync(beside("heights.png"), "heights");
  symlinkSync(config, beside("link"));
  const before = snapshot(dirname(config));
  for (const name of ["config.json", "link", "other.json", "heights.png"]) {
    const { stderr } = run(["get", TILE, "--config", config, "-o", beside(name)]);
    assert.deepEqual(snapshot(dirname(config)), before);
    assert.match(stderr, /is the config, or a file that it names/);
  }
});

test("get -o refuses a cache that is in use, and its log", () => {
  const config = configWithNewCache();
  return withDaemon(config, async (daemon) => {
    await assertCorrectTiles(daemon, [0]);
    await writesFlushed(daemon);
    for (const suffix of ["", "-wal", "-shm"]) {
      const args = ["--config", writeTemporary(plain), "-o", config.cache.path + suffix];
      assert.match(run(["get", TILE, ...args]).stderr, /belongs to a planetd cache/);
    }
  });
});

test("get -o replaces any other file, but only when the request succeeds", () => {
  const longer = "old\n".repeat(99999);
  const [config, file] = [writeTemporary(plain), writeTemporary(longer, "out")];
  const get = (...args) => run(["get", ...args, "--config", config]);
  assert.equal(get("/v1/planets/plain/nothing", "-o", file).status, 1);
  assert.equal(readFileSync(file, "utf8"), longer);
  assert.equal(get(TILE, "-o", file).status, 0);
  assert.ok(readFileSync(file).equals(get(TILE).stdout));
});
