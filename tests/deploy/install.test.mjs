// Games that are built against a real `make install`, in C and C++.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { build, folder, run } from "../support/daemon.mjs";

const prefix = folder();
const headers = join(prefix, "include/planetd");
const version = String(run(["--version"]).stdout).split(" ")[1];
const env = { PATH: process.env.PATH, PKG_CONFIG_PATH: join(prefix, "lib/pkgconfig") };
const shell = (script, cwd) => String(execFileSync("sh", ["-ec", script], { cwd, env }));
const words = (script, cwd) => shell(script, cwd).trim().split(/\s+/).sort();

function writeFiles(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

// The prefix starts with headers of 0.1.0, and one of the user's. `-o all` builds nothing.
writeFiles(headers, { "common/vec3.h": "", "common/simd.h": "", "common/users_own.h": "" });
shell(`make -o all install BUILD=${build} PREFIX=${prefix}`);

const PUBLIC = "box chunk cube isosurface linkage lod planet_client ptile shape tile vec3 version"
  .split(" ")
  .map((name) => `${name}.h`);
const RELEASED = ["client-example/planet_client.h", "common/isosurface.h", "common/ptile.h"];
const RELEASED_INCLUDES = RELEASED.map((path) => `#include "${path}"\n`).join("");
const INCLUDES = PUBLIC.map((name) => `#include <planetd/${name}>\n`).join("");
const STRICT = `-Wall -Wextra -Werror ${process.env.SANITIZE ?? ""}`;
// Games choose their own language standard, so the public headers keep to old ones.
const COMPILERS = [`cc -std=c11 ${STRICT}`, `c++ -std=c++11 ${STRICT}`];

// It calls into each of the released headers, and needs libcurl, cJSON and zlib to link.
const MAIN = `
#include <stdio.h>
int main(void) {
    static pd_client_options options;
    static pd_heights heights;
    static pd_isosurface surface;
    const float density[8] = {1, -1, -1, -1, -1, -1, -1, -1};
    pd_field field = {density, {2, 2, 2}, {1, 2, 4}};
    options.url = "never polled";
    pd_client_close(pd_client_open(options));
    pd_isosurface_extract(&field, &surface);
    printf("%s %s %d, %d indices, %s", PLANETD_VERSION, pd_version(), PLANETD_VERSION_NUMBER,
           surface.index_count, pd_ptile_decode("", 0, &heights));
}`;
const [major, minor, patch] = version.split(/[.-]/).map(Number);
const number = major * 10000 + minor * 100 + patch;
const OUTPUT = `${version} ${version} ${number}, 3 indices, too short for a .ptile`;

/** A game that has headers of its own at `paths`, with the usual guards, and checks that it gets them. */
function gameWith(paths, includes) {
  const files = {};
  let source = includes;
  paths.forEach((path, index) => {
    const guard = path.replace(/\W/g, "_").toUpperCase();
    files[`own/${path}`] =
      `#ifndef ${guard}\n#define ${guard}\ntypedef int own_${index};\n#endif\n`;
    source += `#include "${path}"\nown_${index} value_${index};\n`;
  });
  return writeFiles(folder(), { ...files, "game.c": source + MAIN });
}

test("only the public headers are installed, and those of 0.1.0 are removed", () => {
  assert.deepEqual(
    words("find * -type f", headers),
    [...PUBLIC, ...RELEASED, "common/users_own.h"].sort(),
  );
});

test("each header compiles alone, with no -I flag", () => {
  const newest = ["cc -std=c23", "c++ -std=c++23", "clang++-22 -x c++ -std=c++23"].map(
    (compiler) => `${compiler} ${STRICT}`,
  );
  for (const compiler of [...COMPILERS, ...newest])
    shell(
      `${compiler} -fsyntax-only -Wno-unused-function ${[...PUBLIC, ...RELEASED].join(" ")}`,
      headers,
    );
});

const everyName = [...new Set([...readdirSync("common"), ...PUBLIC])]
  .filter((name) => name.endsWith(".h"))
  .flatMap((name) => [name, `common/${name}`]);
const unreleasedNames = everyName.filter((path) => !RELEASED.includes(path));

for (const [name, ours, includes, own] of [
  ["the released lines", "$(pkg-config --cflags planet)", RELEASED_INCLUDES, unreleasedNames],
  ["<planetd/...>", "$(pkg-config --cflags planet)", INCLUDES, [...everyName, RELEASED[0]]],
  ["the build folder's headers", `-I${build}/include`, INCLUDES, [...everyName, RELEASED[0]]],
]) {
  test(`with ${name}, a game keeps its own headers in either order of flags`, () => {
    const game = gameWith(own, includes);
    for (const compiler of COMPILERS)
      for (const flags of [`-Iown ${ours}`, `${ours} -Iown`])
        shell(`${compiler} -fsyntax-only ${flags} game.c`, game);
  });
}

test("the source tree's headers take none of a game's for their own", () => {
  const game = gameWith(unreleasedNames, RELEASED_INCLUDES);
  shell(`${COMPILERS[0]} -fsyntax-only -Iown -I${process.cwd()} game.c`, game);
});

for (const [name, includes, libraries] of [
  ["planet", RELEASED_INCLUDES, []],
  ["planet-shared", INCLUDES, ["libplanet.so.0"]],
]) {
  test(`a program linked by pkg-config's ${name} runs from any prefix`, () => {
    assert.equal(shell(`pkg-config --modversion ${name}`), `${version}\n`);
    const game = gameWith([], includes);
    for (const compiler of COMPILERS) {
      shell(`${compiler} game.c $(pkg-config --cflags --libs ${name})`, game);
      assert.equal(shell("./a.out", game), OUTPUT);
      assert.deepEqual(shell("readelf -d a.out", game).match(/libplanet[.\w]*/g) ?? [], libraries);
    }
  });
}

test("the archive defines only pd_ names, and the shared library exports just the public ones", () => {
  const symbols = (args) => words(`nm --defined-only -j ${args}`, join(prefix, "lib"));
  const archived = symbols("-g libplanet.a");
  assert.deepEqual(
    archived.filter((name) => !name.startsWith("pd_")),
    [],
  );
  const code = PUBLIC.map((name) => readFileSync(join(headers, name), "utf8"))
    .join("")
    .replace(/\/\/.*/g, "");
  const declared = new Set(code.match(/\bpd_\w+/g));
  assert.deepEqual(
    symbols("-D libplanet.so"),
    archived.filter((name) => declared.has(name)),
  );
});
