// The manual's examples, run as they are printed.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { checkConfig, getJson } from "../support/commands.mjs";
import { build, folder, run, writeTemporary } from "../support/daemon.mjs";
import { assertAbove } from "../support/expect.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const daemon = await sharedDaemon({});
const execute = promisify(execFile);
const manual = ["README.md", ...globSync("docs/*.md").sort()]
  .map((path) => readFileSync(path, "utf8"))
  .join("\n");
const listings = (language) =>
  [...manual.matchAll(RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map((match) => match[1]);

test("every curl line succeeds", async () => {
  const lines = listings("sh")
    .join("")
    .match(/^.*curl .*$/gm);
  assertAbove(lines.length, 5);
  for (const line of lines) {
    const command = line
      .replace("curl ", "curl -sSf ")
      .replace("http://127.0.0.1:8080", daemon.url);
    await execute("sh", ["-c", command], { cwd: folder() });
  }
});

test("every JSON listing is a valid config", () => {
  assertAbove(listings("json").length, 0);
  for (const text of listings("json")) assert.equal(checkConfig(text).stderr, "");
});

async function runListing(source, id, { name = "game.c", library = "libplanet.a" } = {}) {
  const program = join(folder(), "game");
  const flags = manual.match(RegExp(`cc -I. game.c build/${library} ([^\`]*)`))[1].split(" ");
  const sanitizers = (process.env.SANITIZE ?? "").split(" ").filter(Boolean);
  const inputs = [writeTemporary(source, name), join(build, library)];
  await execute("cc", ["-I.", ...sanitizers, ...inputs, ...flags, "-o", program]);
  return (await execute(program, [`${daemon.url}/v1/planets/${id}`])).stdout;
}

test("the C listings build against the client library and run", async () => {
  const [chunks, tiles] = listings("c");
  assert.match(await runListing(tiles, "terra"), /^\d\d+ tiles; the first has \d{4} triangles/);
  assert.match(await runListing(chunks, "grotto"), /^24 chunks, \d{4,} triangles/);
  assert.match(await runListing(chunks, "terra"), /^0 chunks/);
  assert.match(await runListing(tiles, "terra", { name: "game.cpp" }), /^\d\d+ tiles/);
  await assert.rejects(runListing(tiles, "none"), ({ stdout }) => /no planet/.test(stdout));
});

test("the generator's listing makes the daemon's own heights", async () => {
  const config = writeTemporary('{"id": "home", "seed": 7}', "home.json");
  const tile = join(folder(), "tile.f32");
  run(["get", "/v1/planets/home/height/0/2/1/3.f32", "--config", config, "-o", tile]);
  assert.equal(
    await runListing(listings("c generator")[0], "", { library: "libplanetgen.a" }),
    `66049 heights; the first is ${readFileSync(tile).readFloatLE(0).toFixed(3)} m\n`,
  );
});

test("every planetd line succeeds", async () => {
  const env = { ...process.env, PATH: `${build}:${process.env.PATH}`, XDG_CACHE_HOME: folder() };
  const lines = listings("sh")
    .join("")
    .match(/^planetd .*$/gm);
  for (const line of lines) await execute("sh", ["-c", line], { cwd: folder(), env });
});

test("the heightmap listings work, on a raw file and on a regional one", async () => {
  const file = writeTemporary(listings("jsonc")[0]);
  const cwd = dirname(file);
  writeFileSync(join(cwd, "megt90n000cb.img"), Buffer.alloc(2 * 144 * 72));
  assert.equal(run(["check", file]).stderr, "");

  const regional =
    "gdal_create -of GTiff -outsize 9 9 -burn 70 -a_srs EPSG:32633 -a_ullr 4e5 5e6 6e5 48e5 input";
  const warp = manual.match(/^gdalwarp .*$/m)[0].replace("8192 4096", "1024 512");
  await execute("sh", ["-c", `${regional} && ${warp}`], { cwd });
  const planet = { id: "a", terrain: [{ type: "heightmap", path: join(cwd, "output.tif") }] };
  const { height } = getJson(planet, "/v1/planets/a/sample?lat=44&lon=15");
  assert.equal(Math.round(height), 70);
});

test("every link in the manual leads to a file and a heading", () => {
  for (const [, path, anchor] of manual.matchAll(/\]\((?:docs\/)?([^)#]*)(?:#([^)]*))?\)/g)) {
    const text = path ? readFileSync(`docs/${path}`, "latin1") : manual;
    if (anchor)
      assert.match(text, RegExp(`^#+ ${RegExp.escape(anchor.replaceAll("-", " "))}$`, "im"));
  }
});

test("the wrk lines run", async () => {
  for (const line of manual.match(/^wrk .*$/gm)) {
    const { stdout } = await execute("sh", [
      "-c",
      line.replace("http://127.0.0.1:8080", daemon.url),
    ]);
    assert.match(stdout, /[1-9]\d* requests in/);
    assert.doesNotMatch(stdout, /Non-2xx/);
  }
});
