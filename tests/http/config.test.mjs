// Config files: what is refused, and which differences change a version.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { checkConfig } from "../support/commands.mjs";
import { plain, run, writeTemporary } from "../support/daemon.mjs";

const withPlanet = (change) => ({ planets: [{ ...plain, ...change }] });

function versionOf(config) {
  const { status, stdout, stderr } = checkConfig(config);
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
    const { status, stderr } = checkConfig(config);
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

test("configs as people save them mean the same", () => {
  const clean = '{"id": "a", "seed": "caf\\u00e9", "radius": 6371000}';
  const saved = '\ufeff{\r\n\t"id": "a",\r\n\t"seed": "café",\r\n\t"radius": 6.371E+6\r\n}\r\n';
  const versions = [clean, saved].map((text) =>
    String(run(["check", writeTemporary(text, "planète 1.json")]).stdout),
  );
  assert.match(versions[0], /is valid/);
  assert.equal(versions[1], versions[0]);
});
