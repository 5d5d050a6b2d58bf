// The command line and config files.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { folder, plain, run, withDaemon, writeTemporary } from "../support/daemon.mjs";

const check = (config) => run(["check", writeTemporary(config)]);
const withPlanet = (change) => ({ planets: [{ ...plain, ...change }] });

function versionOf(config) {
  const { status, stdout, stderr } = check(config);
  assert.equal(status, 0, stderr);
  return String(stdout).match(/@(\w+)/)[1];
}

test("a bad config is refused with its file, the key's path and what is allowed", () => {
  const cases = [
    [{ listn: "x" }, /listn: unknown key; the keys here are listen, workers/],
    [{ Workers: 1 }, /Workers: unknown key/],
    ['{"workers": 1, "workers": 2}', /workers: duplicate key/],
    [{ workers: 0 }, /workers: must be a whole number from 1 to 1024, not 0/],
    [{ workers: 1.5 }, /workers: must be a whole number/],
    [{ workers: "2" }, /workers: must be a whole number.*not "2"/],
    [{ listen: "8080" }, /listen: must be HOST:PORT/],
    [{ listen: "localhost:65536" }, /listen: .*0 to 65535/],
    [{ listen: 8080 }, /listen: must be a string/],
    [{ cache: { memory_mb: -1 } }, /cache\.memory_mb: must be/],
    [{ cache: "x.db" }, /cache: must be an object/],
    [{ cors: ["https://a.example/"] }, /cors: must be .* no path/],
    [{ public_url: "example.com" }, /public_url: must be a URL/],
    [{ planets: [] }, /planets: must be a list of 1 to/],
    [{ planets: [3] }, /planets\[0\]: must be a planet/],
    [{ planets: ["gone.json"] }, /planets\[0\]: .*gone\.json: cannot read it: No such file/],
    [{ planets: [plain, plain] }, /planets\[1\]\.id: duplicate/],
    [{ planets: [{}] }, /planets\[0\]\.id: missing/],
    [{ seed: 1, terrain: [] }, /id: missing/],
    [withPlanet({ id: "Terra" }), /\.id: must be 1 to 64 of a-z/],
    [withPlanet({ radius: 99 }), /\.radius: must be a number from 100 to 100000000 \(metres\)/],
    ['{"id": "a", "radius": 1e999}', /radius: must be a number/],
    [withPlanet({ polar_radius: 7e6 }), /\.polar_radius: must be from half/],
    [withPlanet({ mapping: "cube" }), /\.mapping: must be one of spherified, s2, normalized/],
    [withPlanet({ mapping: 1 }), /\.mapping: must be one of/],
    [withPlanet({ max_level: 23 }), /\.max_level: .* 0 to 22/],
    [withPlanet({ radius: 100, max_level: 10 }), /\.max_level: .* 0 to 9 .* 1 mm/],
    [withPlanet({ seed: 2 ** 53 }), /\.seed: .*quote it/],
    [withPlanet({ seed: 0.5 }), /\.seed: must be an integer or a string/],
    [withPlanet({ seed: "a\0b" }), /NUL/],
    [withPlanet({ terrain: {} }), /\.terrain: must be a list/],
    [withPlanet({ terrain: ["fbm"] }), /\.terrain\[0\]: must be an object/],
    [withPlanet({ terrain: [{ type: "perlin" }] }), /\.terrain\[0\]\.type: must be one of fbm/],
    [
      withPlanet({ terrain: [{ type: "fbm", gain: 2 }] }),
      /planets\[0\]\.terrain\[0\]\.gain: .*0 to 1/,
    ],
    [withPlanet({ terrain: [{ type: "fbm", gain: 1 }] }), /\.terrain: too steep/],
    [{ id: "a", radius: 100, terrain: [{ type: "fbm", amplitude: 200 }] }, /terrain: may sink/],
    ['{\n  "workers": 2\n  "listen": "x"\n}', /line 3, column 3: not valid JSON/],
    ['{"workers": 2,\r\n}', /line 2, column \d: .*trailing comma/],
    ['{"planets": ["a",]}', /trailing comma/],
    ['{\n // two\n "workers": 2}', /line 2, .*no comments/],
    ["{} x", /line 1, column 4/],
    ["", /line 1, column 1/],
    ["[]", /must be an object/],
    [Buffer.from("\ufeff{}", "utf16le"), /UTF-16/],
    [{ "a\nb": 1 }, /a\?b: unknown key/],
  ];
  for (const [config, cause] of cases) {
    const { status, stderr } = check(config);
    assert.equal(status, 1, String(cause));
    assert.match(stderr, /^planetd: \S+config\.json: /);
    assert.match(stderr, cause);
  }
});

test("the version follows a planet's meaning, not its spelling", () => {
  const saved = `\ufeff{"terrain": [{"amplitude": 8e3, "wavelength": 8.0e6, "type": "fbm"}],\r\n\t"seed": "7", "id": "plain", "radius": 6.371e6}\r\n`;
  assert.equal(versionOf(saved), versionOf({ planets: [plain] }));
  const seeds = ["9007199254740992", "9007199254740993", "é", "e", -7];
  assert.equal(new Set(seeds.map((seed) => versionOf(withPlanet({ seed })))).size, seeds.length);
});

test("paths are relative to the file that holds them, and the shipped files are valid", () => {
  const config = writeTemporary({ planets: ["planète.json"] });
  writeFileSync(join(dirname(config), "planète.json"), JSON.stringify(plain));
  assert.match(String(run(["check", config]).stdout), /^plain@/);
  assert.equal(run(["check", "config/planetd.json"]).status, 0);
  assert.equal(versionOf({}), versionOf(readFileSync("config/planets/terra.json")));
});

test("get writes what GET returns", () =>
  withDaemon({ planets: [plain] }, async (daemon) => {
    const get = (...args) => run(["get", ...args, "--config", daemon.configPath]);
    for (const path of ["", "/height/2/5/6/7.ptile", "/mesh/2/5/6/7.glb?skirts=0"]) {
      const target = `/v1/planets/plain${path}`;
      assert.ok(get(target).stdout.equals(await daemon.bytes(target)));
    }
    const file = join(folder(), "out");
    assert.match(get("/v1/planets/plain/height/9/0/0/0.f32", "-o", file).stderr, /face must be/);
    assert.ok(!existsSync(file));
    assert.equal(get("/v1/planets/plain/height/0/0/0/0.f32", "-o", file).status, 0);
    assert.equal(readFileSync(file).length, 257 * 257 * 4);
    assert.match(get("/healthz", "-o", "/dev/full").stderr, /cannot write.*No space/);
  }));

test("a port in use is named, and flags override the file", async () => {
  const cache = join(folder(), "flag.db");
  const clash = (daemon) => run(["serve", "--listen", `127.0.0.1:${daemon.port}`]);
  const { status, stderr } = await withDaemon({ listen: "127.0.0.1:1" }, clash, {
    args: ["--listen=127.0.0.1:0", "--cache", cache, "--workers", "3"],
  });
  assert.equal(status, 1);
  assert.match(stderr, /127\.0\.0\.1:\d+: Address already in use/);
  assert.ok(existsSync(cache));
});

test("a wrong command line is named", () => {
  const cases = [
    [[], /a command is needed/],
    [["sevre"], /unknown command "sevre"/],
    [["serve", "--port", "1"], /unknown option --port/],
    [["serve", "--config"], /--config needs a value/],
    [["serve", "extra"], /unexpected argument "extra"/],
    [["serve", "--workers", "many"], /--workers: must be a whole number/],
    [["get"], /get needs a PATH/],
    [["get", "/healthz", "--workers", "2"], /get does not take --workers/],
    [["check", "."], /Is a directory/],
  ];
  for (const [args, cause] of cases) {
    const { status, stderr } = run(args);
    assert.ok(status > 0);
    assert.match(stderr, cause);
  }
  assert.match(run(["--version"], { PLANETD_SIMD: "sse" }).stderr, /PLANETD_SIMD must be/);
  assert.match(String(run(["--version"], { PLANETD_SIMD: "baseline" }).stdout), /\d.*\(baseline\)/);
  assert.match(String(run(["serve", "--help"]).stdout), /planetd check FILE/);
});

test("get and bake load only their own planet, and check loads all", () => {
  const config = writeTemporary({ planets: [{ id: "broken", radius: 1 }, plain] });
  const get = (path) => run(["get", path, "--config", config]);
  const { version } = JSON.parse(get("/v1/planets/plain").stdout);
  assert.equal(get(`/v1/planets/plain@${version}/tile/0/0/0/0.json`).status, 0);
  assert.equal(run(["bake", "plain", "--dry-run", "--config", config]).status, 0);
  assert.match(get("/v1/planets/other").stderr, /no planet is called "other"/);
  for (const { stderr } of [
    get("/v1/planets/broken"),
    get("/v1/planets"),
    run(["check", config]),
  ]) {
    assert.match(stderr, /planets\[0\]\.radius/);
  }
});
