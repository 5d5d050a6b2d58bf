// Hashes of decoded heights and densities, each for every instruction set, compiler, CPU and worker
// count.
//
// If the terrain is meant to change, raise a revision and run `make golden` before changing a hash.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { promisify } from "node:util";
import { build, plain, withDaemon, writeTemporary } from "../support/daemon.mjs";
import { range } from "../support/expect.mjs";
import { decodePtile } from "../support/formats.mjs";
import { builtInPlanet, erodedIsles, erodedTerra } from "../support/planets.mjs";

const PINNED = "3f59f31c1daf651758bef95c8e538f366bb799ef27f499a58bf801209ffe6932";
const PINNED_VALLEYS = "9c2e894902dffd7d4dd936004d8da3c0d8639fdadb2ba3c9850cbe01d5a27406";

const rough = [
  { type: "fbm", amplitude: 9 },
  { type: "ridged", above: 0 },
];
const ramp = writeTemporary(Buffer.from(Uint16Array.from(range(128 * 64), (k) => k * k).buffer));
const withoutValleys = [
  erodedTerra,
  plain,
  { ...builtInPlanet("grotto"), max_level: 8 },
  { ...builtInPlanet("luna"), max_level: 18 },
  { ...erodedIsles, max_level: 15 },
  {
    id: "dem",
    seed: 0,
    radius: 1e5,
    max_level: 6,
    terrain: [{ type: "heightmap", path: ramp, raw: "u16le", width: 128, scale: 0.05 }],
  },
  { id: "crust", seed: 2, radius: 6371000, max_level: 20, terrain: [{ type: "caves" }] },
  { id: "pebble", seed: "x", radius: 100, mapping: "normalized", max_level: 9, terrain: rough },
  {
    id: "giant",
    seed: -1,
    radius: 1e8,
    polar_radius: 9e7,
    mapping: "s2",
    max_level: 22,
    terrain: rough,
  },
];

const withValleys = [
  builtInPlanet("terra"),
  { ...builtInPlanet("isles"), max_level: 15 },
  {
    id: "hamlet",
    seed: 4,
    radius: 5000,
    sea_level: 0,
    max_level: 10,
    terrain: [{ type: "plates", land: 0.7 }, { type: "valleys" }],
  },
];

const tilesOf = ({ max_level }) =>
  range(18, (k) => {
    const level = Math.round((max_level * k) / 17);
    const [x, y] = [0.618 * k, k % 3 ? 0.414 * k : 0].map((t) => Math.floor((t % 1) * 2 ** level));
    return `${k % 6}/${level}/${x}/${y}`;
  });

function pathsOf({ id, terrain }, tile) {
  const shells = terrain.some(({ type }) => type === "caves") ? [-1, 0] : [];
  const paths = [`height/${tile}.ptile`, ...shells.map((shell) => `voxel/${tile}/${shell}.sdf`)];
  return paths.map((path) => `/v1/planets/${id}/${path}`);
}

const decode = (file) =>
  file.indexOf("PSDF") === 0 ? file.subarray(24) : decodePtile(file).heights;

const hashOf = (parts) =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");

async function generate(command, planet, simd) {
  const { seed, radius, polar_radius = radius, mapping = "spherified", max_level } = planet;
  const layers = planet.terrain.flatMap(({ type, path, ...settings }) => [
    type,
    ...Object.entries(settings).map((pair) => pair.join("=")),
  ]);
  const sea = planet.sea_level ?? Number.NaN;
  const regions = planet.regions?.count ?? -1;
  const mappingCode = ["spherified", "s2", "normalized"].indexOf(mapping);
  const args = [
    simd,
    seed,
    radius,
    polar_radius,
    mappingCode,
    max_level,
    sea,
    regions,
    ...layers,
  ].map(String);
  const options = { encoding: "buffer", maxBuffer: 1 << 28 };
  const running = promisify(execFile)(command[0], [...command.slice(1), ...args], options);
  running.child.stdin.end(tilesOf(planet).join("\n"));
  return (await running).stdout;
}

for (const { name, planets, pinned } of [
  { name: "without valleys", planets: withoutValleys, pinned: PINNED },
  { name: "with valleys", planets: withValleys, pinned: PINNED_VALLEYS },
]) {
  async function assertPinned(command, simd) {
    const outputs = await Promise.all(planets.map((planet) => generate(command, planet, simd)));
    assert.equal(hashOf(outputs), pinned);
  }

  for (const simd of ["baseline", "avx2", "avx512"]) {
    for (const workers of [1, 8]) {
      test(`${name}: the daemon with ${workers} workers, capped at ${simd}`, async () => {
        const paths = planets.flatMap((planet) =>
          tilesOf(planet).flatMap((tile) => pathsOf(planet, tile)),
        );
        const fetchAll = (daemon) => Promise.all(paths.map((path) => daemon.bytes(path)));
        const files = await withDaemon({ planets, workers }, fetchAll, {
          env: { PLANETD_SIMD: simd },
        });
        assert.equal(hashOf(files.map(decode)), pinned);
      });
    }
    for (const program of [`${build}/heights`, "build/clang/heights"]) {
      test(`${name}: ${program}, capped at ${simd}`, () => assertPinned([program], simd));
    }
  }

  test(`${name}: an arm64 build under qemu`, () =>
    assertPinned(["qemu-aarch64", "build/arm64/heights"], "baseline"));
}
