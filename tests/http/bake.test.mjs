// `planetd bake`: which tiles it makes, in shards, and when it is interrupted or refused.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Validators } from "3d-tiles-validator";
import { configWithNewCache } from "../support/cache.mjs";
import { bake, runWithConfig } from "../support/commands.mjs";
import {
  binary,
  folder,
  launch,
  plain,
  until,
  withDaemon,
  writeTemporary,
} from "../support/daemon.mjs";
import { assertAtLeast, assertBelow, near, range, seeded } from "../support/expect.mjs";
import { filesIn, sql } from "../support/files.mjs";
import { builtInPlanet } from "../support/planets.mjs";

const BASE = "/v1/planets/plain";

test("a baked region is served with no generation, across the antimeridian and at a pole", async () => {
  const config = configWithNewCache();
  const random = seeded(3);
  const regions = [
    [10, 179, 11, -179.5],
    [89, -180, 90, 180],
  ];
  const counts = regions.map((region) => {
    const { expected, baked } = bake(
      config,
      "--tiles",
      "height",
      "--levels",
      "7-9",
      `--region=${region}`,
    );
    assert.equal(baked, expected);
    return baked;
  });
  assert.deepEqual(counts, [124, 224]);
  await withDaemon(config, async (daemon) => {
    for (const k of range(60)) {
      const [lat, lon] =
        k % 2 ? [10 + random(), 179 + 1.5 * random()] : [89 + random(), 360 * random()];
      const { tile } = await daemon.json(
        `${BASE}/sample?lat=${lat}&lon=${lon}&level=${7 + (k % 3)}`,
      );
      await daemon.bytes(`${BASE}/height/${tile}.ptile`);
    }
    assert.equal(await daemon.metric("generated_total"), 60);
  });
});

test("by default the cache gets what stock clients, the viewer and the C client ask for", async () => {
  const config = configWithNewCache();
  const { expected, baked } = bake(config, "--levels", "0-3", "--region", "20,20,20.1,20.1");
  assert.equal(baked, expected);
  const meshes = sql(config.cache.path, "SELECT key FROM tiles").match(/(?<=mesh\/).*(?=\.glb$)/gm);
  assert.deepEqual(new Set(meshes.map((tile) => Number(tile.split("/")[1]))), new Set(range(4)));
  await withDaemon(config, async (daemon) => {
    for (const query of ["", "?compression=meshopt"]) {
      await daemon.bytes(`${BASE}/tileset.json${query}`);
      for (const tile of meshes) await daemon.bytes(`${BASE}/mesh/${tile}.glb${query}`);
    }
    for (const tile of meshes) {
      await daemon.bytes(`${BASE}/normal/${tile}.png`);
      await daemon.bytes(`${BASE}/height/${tile}.ptile`);
    }
    assert.equal(await daemon.metric("generated_total"), 0);
  });
});

test("shards split the work, the estimate is close, and a second run has nothing to do", () => {
  const config = configWithNewCache();
  const args = ["--tiles", "height", "--levels", "0-3"];
  const { mb } = bake(config, ...args, "--dry-run");
  assert.ok(!existsSync(config.cache.path));
  const shares = range(3, (k) => bake(config, ...args, "--shard", `${k + 1}/3`));
  assert.deepEqual(
    shares.map(({ kept }) => kept),
    [0, 0, 0],
  );
  assert.equal(
    shares.reduce((sum, { baked }) => sum + baked, 0),
    510,
  );
  // A hash of its path gives each tile its shard, so the shares are only about equal.
  near(
    shares.map(({ baked }) => baked),
    [170, 170, 170],
    35,
  );
  const { baked, kept } = bake(config, ...args);
  assert.deepEqual([baked, kept], [510, 510]);
  near(
    Number(String(runWithConfig(config, "cache", "stats").stdout).match(/takes (\S+)/)[1]) / mb,
    1,
    0.25,
  );
});

test("an interrupted folder goes on, and holds the daemon's own bytes", async () => {
  const [config, root] = [configWithNewCache(), folder()];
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
  const written = filesIn(root).filter((name) => name.endsWith(".png")).length;
  assertAtLeast(written, 20);
  assertBelow(written, 510);
  const { baked, kept } = bake(config, ...args);
  assert.deepEqual({ baked, kept }, { baked: 510, kept: written });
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
  [builtInPlanet("grotto"), "tileset", 3],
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
  const config = configWithNewCache({ disk_mb: 50 });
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
    const { status, stderr } = runWithConfig(config, "bake", ...args);
    assert.equal(status, 1, String(args));
    assert.match(stderr, cause);
  }
});

test("many workers wait for the file, and a tileset's options have one spelling", () => {
  const config = configWithNewCache();
  assert.equal(bake(config, "--tiles", "mesh_obj", "--levels", "0-3", "--workers", 96).baked, 510);
  bake(config, "--levels", "0-1");
  assert.equal(bake(config, "--levels", "0-1", "--tiles", "tileset?skirts=1").kept, 30);
});

test("bake waits out a short lock", async () => {
  const config = configWithNewCache();
  bake(config, "--tiles", "height", "--levels", "0");
  const holder = launch("sqlite3", [config.cache.path]);
  holder.stdin.end("BEGIN IMMEDIATE;\n.shell echo locked; sleep 2\n");
  await once(holder.stdout, "data");
  assert.equal(bake(config, "--tiles", "height", "--levels", "1").baked, 24);
  assert.match(String(runWithConfig(config, "cache", "verify").stdout), /^30 tiles/);
});
