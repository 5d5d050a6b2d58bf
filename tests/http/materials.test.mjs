// The ground's materials and climate are the same in tiles, patches and samples.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import {
  assertAbove,
  assertAtMost,
  assertProblem,
  near,
  range,
  seeded,
} from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";
import * as w from "../support/watered-planets.mjs";

const planets = [w.withValleys, w.withRivers, w.withNeither];
const daemon = await sharedDaemon({ planets });
const BIOMES =
  "ocean fresh_water ice tundra taiga grassland forest desert savanna rainforest".split(" ");
const [ROCK, SCREE, SAND, SNOW, SOIL] = range(5);

async function readImage(path) {
  const { width, height, colorType, data } = PNG.sync.read(await daemon.bytes(path));
  assert.deepEqual([height, colorType], [width, 6]);
  return (column, row) => range(4, (channel) => data[4 * (row * width + column) + channel]);
}

const sum = (values) => values.reduce((a, b) => a + b);
const withSoil = (pixel) => [...pixel, 255 - sum(pixel)].map((share) => share / 255);
const countDistinct = (values) => new Set(values.map(String)).size;

test("the manifest names the materials, and their tiles go as deep as meshes", async () => {
  const { materials, base_material, urls } = await daemon.json("/v1/planets/neither");
  assert.deepEqual([materials, base_material], [["rock", "scree", "sand", "snow"], "soil"]);
  const url = (level) => urls.materials.replace("{face}/{level}/{x}/{y}", `0/${level}/0/0`);
  assert.equal(PNG.sync.read(await daemon.bytes(url(18))).width, 257);
  assertProblem(await daemon.request(url(19)), 404, /18/);
});

test("stone lies on steep ground, snow on cold ground, and sand under water", async () => {
  const base = "/v1/planets/valleys";
  const [{ lat, lon }] = (await daemon.json(base)).places;
  const random = seeded(1);
  const around = (degrees) => degrees + 0.5 * (random() - 0.5);
  const points = [
    ...range(1500, () => [180 * random() - 90, 360 * random()]),
    ...range(4000, () => [around(lat), around(lon)]),
  ];
  const found = await daemon.postJson(`${base}/sample?level=14`, { points });
  const richestIn = (material) => {
    const shareAt = (k) => found.materials[k][material];
    const indices = range(points.length)
      .sort((a, b) => shareAt(b) - shareAt(a))
      .slice(0, 9);
    assertAbove(shareAt(indices.at(-1)), 0.05, `material ${material}`);
    return indices;
  };
  const medianSlope = (material) => {
    const slopes = richestIn(material).map((k) =>
      f.length(f.cross(found.normals[k], f.fromLatLon(...points[k]))),
    );
    return slopes.sort((a, b) => a - b)[slopes.length >> 1];
  };
  assertAbove(medianSlope(ROCK), medianSlope(SCREE));
  assertAbove(medianSlope(SCREE), medianSlope(SOIL));
  for (const k of richestIn(SNOW)) assertAtMost(found.temperatures[k], 5);
  const deep = range(points.length).filter((k) => found.heights[k] < -500);
  assertAbove(deep.filter((k) => found.materials[k][SAND] > 0.5).length, 0.9 * deep.length);
});

for (const { id } of planets) {
  const base = `/v1/planets/${id}`;

  test(`${id}: materials have no seams, within a face or across a cube's edge`, async () => {
    const varied = { within: [], across: [] };
    for (const tile of w.tilesOfLevel(1)) {
      const { neighbours } = await daemon.json(`${base}/tile/${tile}.json`);
      const here = await readImage(`${base}/materials/${tile}.png`);
      for (const side of w.SIDES) {
        const next = neighbours[side];
        const there = await readImage(`${base}/materials/${next.tile}.png`);
        const ours = w.samplesAlong(side).map((at) => here(...at));
        const theirs = w.samplesAlong(w.facingSide(side, next)).map((at) => there(...at));
        assert.deepEqual(ours, theirs.reverse(), `${side} of ${tile}`);
        varied[next.tile[0] === tile[0] ? "within" : "across"].push(...ours);
      }
    }
    for (const pixels of Object.values(varied)) assertAbove(countDistinct(pixels), 5);
  });

  test(`${id}: samples have the values of the surface and materials tiles`, async () => {
    const [{ lat, lon }] = (await daemon.json(base)).places;
    const summit = (await daemon.json(`${base}/sample?lat=${lat}&lon=${lon}&level=8`)).tile;
    const seen = [];
    for (const tile of [summit, ...w.tilesOfLevel(0)]) {
      const materials = await readImage(`${base}/materials/${tile}.png`);
      const surface = await readImage(`${base}/surface/${tile}.png`);
      const samples = range(17 * 17, (k) => [16 * (k % 17), 16 * Math.floor(k / 17)]);
      const points = samples.map((at) => w.placeOf(tile, ...at));
      const found = await daemon.postJson(`${base}/sample?level=${tile.split("/")[1]}`, { points });
      near(
        found.materials,
        samples.map((at) => withSoil(materials(...at))),
        0.00051,
      );
      near(
        found.moistures,
        samples.map((at) => surface(...at)[2] / 255),
        0.0025,
      );
      near(
        found.temperatures.map((degrees) => Math.max(degrees, -63.5)),
        samples.map((at) => surface(...at)[3] / 2 - 64),
        0.256,
      );
      const onLand = (k) =>
        found.heights[k] > 0 && found.water_heights[k] === null && !surface(...samples[k])[1];
      for (const k of range(samples.length).filter(onLand))
        assert.equal(found.biomes[k], BIOMES[surface(...samples[k])[0]]);
      seen.push(...found.materials);
    }
    assertAbove(countDistinct(seen), 20);
  });

  test(`${id}: a list of points gets what each gets by itself, near or scattered`, async () => {
    const [{ lat, lon }] = (await daemon.json(base)).places;
    const random = seeded(2);
    const points = [1e-5, 1e-4, 0.01, 10].flatMap((degrees) =>
      range(40, () => [lat - Math.sign(lat) * degrees * random(), lon + degrees * random()]),
    );
    points.push([0, 45], [35.26438968, 45], [90, 0]);
    const all = await daemon.postJson(`${base}/sample`, { points });
    for (const [k, point] of points.entries()) {
      const one = await daemon.json(`${base}/sample?lat=${point[0]}&lon=${point[1]}`);
      assert.deepEqual(
        [all.heights, all.biomes, all.temperatures, all.moistures, all.materials].map(
          (list) => list[k],
        ),
        [one.height, one.biome, one.temperature, one.moisture, one.materials],
      );
      near(sum(one.materials), 1, 0.0025);
    }
  });

  test(`${id}: a patch has the materials that are sampled under its pixels`, async () => {
    const [SIDE, SIZE] = [300, 6e6]; // more than one block of pixels, over a cube's corner
    const { radius } = await daemon.json(base);
    const query = `lat=45&lon=40&size=${SIZE}&samples=${SIDE}`;
    const pixelAt = await readImage(`${base}/patch/materials.png?${query}`);
    const { level } = await daemon.json(`${base}/patch/info.json?${query}`);
    const pixels = range(SIDE * SIDE, (k) => [k % SIDE, Math.floor(k / SIDE)]).filter(
      (_, k) => k % 7 === 0,
    );
    const points = pixels.map((at) =>
      w.placeInPatch({ lat: 45, lon: 40 }, SIZE / radius, SIDE, ...at),
    );
    const { materials } = await daemon.postJson(`${base}/sample?level=${level}`, { points });
    near(
      pixels.map((at) => withSoil(pixelAt(...at))),
      materials,
      1 / 255 + 0.0005,
    );
    assertAbove(countDistinct(materials), 20);
  });
}
