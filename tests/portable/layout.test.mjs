// The folders of the source, against the diagram in the manual.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { test } from "node:test";
import { build } from "../support/daemon.mjs";

const manual = readFileSync("docs/architecture.md", "utf8");
const diagram = manual.match(/```folders\n(.*?)```/s)[1];

// Counted from the top. The client is above `common`, and may use nothing else.
const rows = new Map(
  diagram
    .split("\n")
    .flatMap((line, row) =>
      (line.match(/[a-z/]+(?=\/)/g) ?? []).map((folder) => [`server/${folder}`, row]),
    ),
);

function sourcesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === "node_modules" ? [] : sourcesIn(path);
    return /\.[ch]$/.test(path) ? [path] : [];
  });
}

function includesOf(path) {
  return [...readFileSync(path, "utf8").matchAll(/^\s*#\s*include\s*["<](.*)[">]/gm)]
    .map(([, name]) => [join(dirname(path), name), normalize(name)].find(existsSync))
    .filter(Boolean);
}

function mayInclude(from, to) {
  if (from === to || to === "common") return true;
  if (from.startsWith("client-example")) return to === "client-example";
  return rows.get(from) < rows.get(to);
}

test("the diagram has exactly the folders of the server", () => {
  const folders = new Set(sourcesIn("server").map(dirname));
  assert.deepEqual([...rows.keys()].sort(), [...folders].sort());
});

test("no include points upwards or sideways", () => {
  const includes = ["server", "common", "client-example"]
    .flatMap(sourcesIn)
    .flatMap((path) => includesOf(path).map((included) => [path, included]));
  assert.notEqual(includes.length, 0);
  assert.deepEqual(
    includes.filter((pair) => !mayInclude(...pair.map(dirname))),
    [],
  );
});

test("every file that the page names exists", () => {
  const named = manual.match(/(?<=`)(server|tests)\/[\w/.]+(?=`)/g);
  assert.deepEqual(
    named.filter((path) => !existsSync(path)),
    [],
  );
});

test("the generator's archive exports the calls of its header and nothing else", () => {
  const listing = execFileSync("nm", ["-gj", "--defined-only", join(build, "libplanetgen.a")]);
  const declared = readFileSync("server/generator/generator.h", "utf8").match(
    /\w+(?=\(\w.*,|\(\w.*\);)/g,
  );
  assert.deepEqual(listing.toString().trim().split("\n").sort(), declared.sort());
  assert.deepEqual(
    declared.filter((name) => !name.startsWith("pd_")),
    [],
  );
});
