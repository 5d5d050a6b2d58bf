// `planetd bake` and `planetd cache`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Validators } from "3d-tiles-validator";
import { bake, command } from "../support/bake.mjs";
import {
  binary,
  folder,
  launch,
  plain,
  until,
  withDaemon,
  writeTemporary,
} from "../support/daemon.mjs";
import { near, range, seeded } from "../support/expect.mjs";
import { freshConfig } from "../support/faults.mjs";
import { filesIn, sql } from "../support/files.mjs";

const P = "/v1/planets/plain";

test("a baked region is served with no generation, across the antimeridian and at a pole", async () => {
  const config = freshConfig();
  const random = seeded(3);
  const regions = [
    [10, 179, 11, -179.5],
    [89, -180, 90, 180],
  ];
  for (const region of regions) {
    const { expected, baked } = bake(
      config,
      "--tiles",
      "height",
      "--levels",
      "7-9",
      `--region=${region}`,
    );
    assert.ok(baked === expected && baked < 400, `${baked} tiles`);
  }
  await withDaemon(config, async (daemon) => {
    for (const k of range(60)) {
      const [lat, lon] =
        k % 2 ? [10 + random(), 179 + 1.5 * random()] : [89 + random(), 360 * random()];
      const { tile } = await daemon.json(`${P}/sample?lat=${lat}&lon=${lon}&level=${7 + (k % 3)}`);
      await daemon.bytes(`${P}/height/${tile}.ptile`);
    }
    assert.equal(await daemon.metric("generated_total"), 60);
  });
});

test("by default the cache gets what stock clients, the viewer and the C client ask for", async () => {
  const config = freshConfig();
  const { expected, baked } = bake(config, "--levels", "0-3", "--region", "20,20,20.1,20.1");
  assert.equal(baked, expected);
  const meshes = sql(config.cache.path, "SELECT key FROM tiles").match(/(?<=mesh\/).*(?=\.glb$)/gm);
  assert.ok(meshes.some((tile) => tile.split("/")[1] === "3"));
  await withDaemon(config, async (daemon) => {
    for (const query of ["", "?compression=meshopt"]) {
      await daemon.bytes(`${P}/tileset.json${query}`);
      for (const tile of meshes) await daemon.bytes(`${P}/mesh/${tile}.glb${query}`);
    }
    for (const tile of meshes) {
      await daemon.bytes(`${P}/normal/${tile}.png`);
      await daemon.bytes(`${P}/height/${tile}.ptile`);
    }
    assert.equal(await daemon.metric("generated_total"), 0);
  });
});

test("shards split the work, the estimate is close, and a second run has nothing to do", () => {
  const config = freshConfig();
  const args = ["--tiles", "height", "--levels", "0-3"];
  const { mb } = bake(config, ...args, "--dry-run");
  assert.ok(!existsSync(config.cache.path));
  const shares = range(3, (k) => bake(config, ...args, "--shard", `${k + 1}/3`));
  assert.deepEqual(
    shares.map(({ kept }) => kept),
    [0, 0, 0],
  );
  near(
    shares.map(({ baked }) => baked),
    [170, 170, 170],
    35,
  );
  const { baked, kept } = bake(config, ...args);
  assert.deepEqual([baked, kept], [510, 510]);
  near(
    Number(String(command(config, "cache", "stats").stdout).match(/takes (\S+)/)[1]) / mb,
    1,
    0.25,
  );
});

test("an interrupted folder goes on, and holds the daemon's own bytes", async () => {
  const [config, root] = [freshConfig(), folder()];
  const args = ["--tiles", "color", "--levels", "0-3", "-o", root];
  const child = launch(binary, [
    "bake",
    "plain",
    "--workers",
    "1",
    "--config",
    writeTemporary(config),
    ...args,
  ]);
  await until(() => filesIn(root).length > 20);
  child.kill("SIGKILL");
  await once(child, "close");
  const { baked, kept } = bake(config, ...args);
  assert.ok(baked === 510 && kept >= 20 && kept < 510);
  await withDaemon(config, async (daemon) => {
    const files = filesIn(root).filter((name) => name.endsWith(".png"));
    assert.equal(files.length, 510);
    for (const name of files.filter((_, k) => k % 17 === 0)) {
      assert.ok(readFileSync(join(root, name)).equals(await daemon.bytes(`/v1/planets/${name}`)));
    }
  });
});

for (const [planet, tiles, levels] of [
  [plain, "tileset?compression=meshopt", 7],
  [JSON.parse(readFileSync("config/planets/grotto.json")), "tileset", 3],
]) {
  test(`a static ${tiles} of ${planet.id} is whole and valid, also from shards`, async () => {
    const [config, root, shared] = [{ planets: [planet] }, folder(), folder()];
    const args = ["--tiles", tiles, "--levels", `0-${levels}`, "--region", "20,20,20.1,20.1"];
    const { expected, baked } = bake(config, ...args, "-o", root);
    near(expected / baked, 1, 0.5);
    assert.ok(
      filesIn(root).some((name) => name.match(/(?:mesh|voxel)\/\d\/(\d+)/)?.[1] === String(levels)),
    );
    const result = await Validators.validateTilesetFile(join(root, "tileset.json"));
    assert.equal(result.numErrors, 0, result.serialize().slice(0, 2000));
    for (const k of [1, 2]) bake(config, ...args, "-o", shared, "--shard", `${k}/2`);
    assert.deepEqual(filesIn(shared), filesIn(root));
    assert.equal(readdirSync(root).length, 2);
  });
}

test("bake refuses what cannot fit or makes no sense, and fails loudly when it cannot write", () => {
  const config = freshConfig({ disk_mb: 50 });
  for (const [args, cause] of [
    [["plain", "--levels", "0-22"], /cannot fit cache\.disk_mb, which is 50/],
    [["none"], /no planet is called "none"/],
    [["plain", "--levels", "5-2"], /--levels: must be/],
    [["plain", "--tiles", "height", "--levels", "21"], /up to 20/],
    [["plain", "--region", "50,0,40,9"], /--region: must be/],
    [["plain", "--shard", "0/2"], /--shard: must be/],
    [["plain", "--tiles", "globe"], /one of tileset, height/],
    [["plain", "--tiles", "mesh?skirts=2"], /skirts: must be/],
    [["plain", "--tiles", "tileset?compresion=meshopt"], /no option "compresion"/],
    [["plain", "--tiles", "voxel"], /no caves/],
    [["plain", "--levels", "0", "-o", writeTemporary("a file")], /cannot (make|write)/],
    [
      ["plain", "--levels", "0", "--cache", join(writeTemporary("a file"), "x.db")],
      /cache could not be written/,
    ],
  ]) {
    const { status, stderr } = command(config, "bake", ...args);
    assert.equal(status, 1, String(args));
    assert.match(stderr, cause);
  }
});

test("many workers wait for the file, and a tileset's options have one spelling", () => {
  const config = freshConfig();
  assert.equal(bake(config, "--tiles", "mesh_obj", "--levels", "0-3", "--workers", 96).baked, 510);
  bake(config, "--levels", "0-1");
  assert.equal(bake(config, "--levels", "0-1", "--tiles", "tileset?skirts=1").kept, 30);
});

test("bake waits out a short lock", async () => {
  const config = freshConfig();
  bake(config, "--tiles", "height", "--levels", "0");
  const holder = launch("sqlite3", [config.cache.path]);
  holder.stdin.end("BEGIN IMMEDIATE;\n.shell echo locked; sleep 2\n");
  await once(holder.stdout, "data");
  assert.equal(bake(config, "--tiles", "height", "--levels", "1").baked, 24);
  assert.match(String(command(config, "cache", "verify").stdout), /^30 tiles/);
});

test("cache counts, verifies and prunes", () => {
  const config = freshConfig();
  const cache = (action) => command(config, "cache", action);
  assert.match(cache("stats").stderr, /No such file/);
  assert.match(cache("tidy").stderr, /stats, verify or prune/);
  for (const seed of [7, 8])
    bake({ ...config, planets: [{ ...plain, seed }] }, "--tiles", "height", "--levels", "1");
  assert.equal(String(cache("stats").stdout).match(/24 tiles .* plain@\w{16}/g).length, 2);
  assert.equal(String(cache("stats").stdout).match(/not in this config/g).length, 1);

  execFileSync("sqlite3", [
    config.cache.path,
    "UPDATE tiles SET data = substr(data, 2) WHERE id = 3",
  ]);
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
