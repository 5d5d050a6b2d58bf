// `planetd bake -o`: what it replaces, what it keeps, and what it leaves behind.
import assert from "node:assert/strict";
import { once } from "node:events";
import {
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  watch,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { bake, runWithConfig } from "../support/commands.mjs";
import { binary, folder, launch, plain, until, writeTemporary } from "../support/daemon.mjs";
import { filesIn, snapshot } from "../support/files.mjs";

const config = { planets: [plain] };
const rootOf = (site) => join(site, "tileset.json");
const subfolderOf = (site) => readdirSync(site).find((name) => name.includes("@"));
const start = (...args) =>
  launch(binary, ["bake", "plain", "--config", writeTemporary(config), ...args]);

function editRoot(site, change) {
  const tileset = JSON.parse(readFileSync(rootOf(site)));
  change(tileset);
  writeFileSync(rootOf(site), JSON.stringify(tileset));
}

/** The meshes that a client can reach from a tileset. Each must be there. */
function reachable(path) {
  const under = ({ content, children = [] }) => {
    const target = content && join(dirname(path), content.uri);
    assert.ok(!target || existsSync(target), target);
    if (target?.endsWith(".json")) return reachable(target);
    return [...(target ? [target.match(/mesh\/.*/)[0]] : []), ...children.flatMap(under)];
  };
  return under(JSON.parse(readFileSync(path)).root).sort();
}

const bakeTop = (planet, site) => bake({ planets: [planet] }, "--levels", 0, "-o", site);

for (const [name, make] of Object.entries({
  "the user's own": (site) => writeFileSync(rootOf(site), '{"asset": {}, "root": {}}'),
  "not JSON": (site) => writeFileSync(rootOf(site), "notes"),
  "another planet's": (site) => bakeTop({ ...plain, id: "other" }, site),
  "of the same id and another seed": (site) => bakeTop({ ...plain, seed: 8 }, site),
  "extended by the user": (site) => {
    bakeTop(plain, site);
    editRoot(site, ({ root }) => root.children.push({ content: { uri: "castle.glb" } }));
  },
})) {
  test(`a tileset.json that is ${name} is refused before any work`, () => {
    const site = folder();
    make(site);
    const before = snapshot(site);
    for (const flags of [[], ["--dry-run"]]) {
      const result = runWithConfig(config, "bake", "plain", "--levels", 1, "-o", site, ...flags);
      assert.deepEqual(snapshot(site), before);
      assert.deepEqual([result.status, String(result.stdout)], [1, ""]);
      assert.match(result.stderr, /tileset\.json was not baked from plain/);
    }
    const root = readFileSync(rootOf(site));
    bake(config, "--tiles", "height", "--levels", 0, "-o", site);
    assert.ok(root.equals(readFileSync(rootOf(site))));
  });
}

test("a folder is baked again after an edit of the planet, and when release 0.1.0 made it", () => {
  const site = folder();
  bakeTop(plain, site);
  // That release did not record the seed, and gave the planet another version.
  const [current, earlier] = [subfolderOf(site), "plain@0123456789abcdef"];
  editRoot(site, (tileset) => {
    delete tileset.extras;
    for (const { content } of tileset.root.children)
      content.uri = content.uri.replace(current, earlier);
  });
  renameSync(join(site, current), join(site, earlier));
  for (const planet of [plain, { ...plain, radius: 5e6 }]) {
    const before = readFileSync(rootOf(site), "utf8");
    assert.equal(bakeTop(planet, site).kept, 0);
    assert.notEqual(readFileSync(rootOf(site), "utf8"), before);
    assert.equal(reachable(rootOf(site)).length, 6);
  }
  assert.equal(filesIn(join(site, earlier)).length, 6);
});

test("regions that are baked into one folder add up, in turn or at once", async () => {
  const bakes = [
    ["--levels", "0-7", "--region", "20,20,20.1,20.1"],
    ["--levels", "0-6", "--region", "20,25,20.1,25.1"],
    ["--levels", "0-4", "--region=-40,-100,-39.9,-99.9"],
  ];
  const [inTurn, atOnce, union] = [folder(), folder(), new Set()];
  for (const args of bakes) {
    const alone = folder();
    for (const site of [alone, inTurn]) bake(config, ...args, "-o", site);
    for (const mesh of reachable(rootOf(alone))) union.add(mesh);
  }
  await Promise.all(bakes.map((args) => once(start(...args, "-o", atOnce), "close")));
  for (const site of [inTurn, atOnce]) assert.deepEqual(reachable(rootOf(site)), [...union].sort());
});

const partsIn = (site) => filesIn(site).filter((name) => name.includes(".part"));

test("a tile has no name until it is whole, so no interrupt leaves a part of one", async () => {
  const site = folder();
  const args = ["--tiles", "height", "--levels", "0", "-o", site];
  bake(config, ...args);
  const column = join(site, subfolderOf(site), "height/0/0/0");
  rmSync(join(column, "0.ptile"));
  const names = [];
  const watcher = watch(column, (_, name) => names.push(name));
  bake(config, ...args);
  await until(() => names.includes("0.ptile")).finally(() => watcher.close());
  assert.doesNotMatch(names.join(), /\.part/);

  for (const signal of ["SIGINT", "SIGTERM", "SIGKILL"]) {
    const before = filesIn(site).length;
    const child = start("--tiles", "height", "--levels", "0-5", "-o", site);
    const closed = once(child, "close");
    await until(() => filesIn(site).length > before + 10);
    child.kill(signal);
    assert.deepEqual(await closed, [null, signal]);
    assert.deepEqual(partsIn(site), []);
  }
});

test("a bake removes the partial files of earlier ones, and nothing else", () => {
  const site = folder();
  bakeTop(plain, site);
  const theirs = ["movie.part1", "tileset.json.part", "tileset.json.parts"];
  const ours = ["tileset.json.part123", `${subfolderOf(site)}/mesh/0/0/0/0.glb.part123`];
  for (const name of [...theirs, ...ours]) writeFileSync(join(site, name), "x");
  assert.equal(bakeTop(plain, site).kept, 6);
  assert.deepEqual(partsIn(site), theirs);
});
