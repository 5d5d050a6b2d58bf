// Streams tiles: lines that run downstream on the land, and go on exactly in the next tile.
import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { bake, runWithConfig } from "../support/commands.mjs";
import { folder } from "../support/daemon.mjs";
import {
  assertAbove,
  assertAtLeast,
  assertAtMost,
  assertBelow,
  assertProblem,
  range,
} from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";
import * as w from "../support/watered-planets.mjs";

const seaLess = { ...w.withValleys, id: "dry", sea_level: null };
const daemon = await sharedDaemon({
  planets: [w.withValleys, w.withRivers, w.withNeither, seaLess],
});
const rivers = await w.placesOnRivers(daemon);
const RADIUS = 6371000;
const spacingOf = (level) => (RADIUS * Math.PI) / 2 / 2 ** (level + 8);
const pointOf = ([lon, lat]) => f.scale(f.fromLatLon(lat, lon), RADIUS);

/** Both sides of the antimeridian get the same key. */
const keyOf = ([lon, lat]) => `${lon === -180 ? 180 : lon},${lat}`;

async function linesOf(base, tile) {
  const { features } = await daemon.json(`${base}/streams/${tile}.geojson`);
  return features.map(({ properties, geometry }) => {
    assert.equal(geometry.type, "LineString");
    const points = geometry.coordinates;
    return { ...properties, tile, points, start: keyOf(points[0]), end: keyOf(points.at(-1)) };
  });
}

const sampleAt = (base, [lon, lat], level) =>
  daemon.json(`${base}/sample?lat=${lat}&lon=${lon}&level=${level}`);

/** Positions are rounded to about a centimetre. */
const isOnBorder = ({ column, row }, level) =>
  Math.min(column, row, 256 - column, 256 - row) < 1e-5 + 0.02 / spacingOf(level);

test("a planet without running water has empty tiles, down to max_level", async () => {
  for (const id of ["neither", "dry"]) {
    const empty = { type: "FeatureCollection", features: [] };
    for (const tile of ["0/0/0/0", "3/16/5/5"])
      assert.deepEqual(await daemon.json(`/v1/planets/${id}/streams/${tile}.geojson`), empty);
    assertProblem(await daemon.request(`/v1/planets/${id}/streams/0/17/0/0.geojson`), 404, /16/);
  }
});

test("batch, get and bake give the bytes of GET", async () => {
  const base = "/v1/planets/valleys";
  const config = { planets: [w.withValleys] };
  const tiles = ["streams/1/0/0/0.geojson", "materials/1/0/0/0.png"];
  const patches = ["water.f32", "normal.png", "materials.png", "flow.png"].map(
    (name) => `patch/${name}?lat=40&lon=80&size=3000000&samples=33`,
  );
  const paths = [...tiles, ...patches];
  const expected = await Promise.all(paths.map((path) => daemon.bytes(`${base}/${path}`)));
  const frames = f.readFrames(
    await daemon.bytes(`${base}/batch`, { method: "POST", body: paths.join("\n") }),
  );
  assert.deepEqual(
    frames.sort((a, b) => a.line - b.line).map(({ body }) => body),
    expected,
  );
  assert.deepEqual(
    paths.map((path) => runWithConfig(config, "get", `${base}/${path}`).stdout),
    expected,
  );
  for (const [k, path] of tiles.entries()) {
    const site = folder();
    bake(config, "--tiles", path.split("/")[0], "--levels", 0, "-o", site);
    assert.deepEqual(readFileSync(globSync(`${site}/*/${path}`)[0]), expected[k]);
  }
});

for (const [id, river] of rivers) {
  const base = `/v1/planets/${id}`;
  const tileOnRiver = async (level) => (await sampleAt(base, [river.lon, river.lat], level)).tile;
  const linesOfAll = async (tiles) =>
    (await Promise.all(tiles.map((tile) => linesOf(base, tile)))).flat();

  /** Returns the pairs of a line that ends on its tile's border and the line that goes on from there. */
  async function crossingsOf(lines, candidates, level) {
    const pairs = [];
    for (const line of lines) {
      if (!isOnBorder(await sampleAt(base, line.points.at(-1), level), level)) continue;
      const next = candidates.find(({ start, tile }) => start === line.end && tile !== line.tile);
      assert.ok(next, `nothing goes on from ${line.end} of ${line.tile}`);
      pairs.push([line, next]);
    }
    return pairs;
  }

  test(`${id}: lines go on exactly in the next tile, within a face and across a cube's edge`, async () => {
    const lines = await linesOfAll(w.tilesOfLevel(2));
    const pairs = await crossingsOf(lines, lines, 2);
    const across = pairs.filter(([line, next]) => line.tile[0] !== next.tile[0]);
    assertAbove(across.length, 10);
    assertAbove(pairs.length - across.length, 10);
  });

  test(`${id}: at every level, a river is there, stays in its tile and goes on beyond it`, async () => {
    for (const level of range(13, (k) => k + 1)) {
      const tile = await tileOnRiver(level);
      const lines = await linesOf(base, tile);
      assertAbove(lines.length, 0, tile);
      assertBelow(lines.length, 1000, tile);
      const { neighbours } = await daemon.json(`${base}/tile/${tile}.json`);
      const around = await linesOfAll(Object.values(neighbours).map((next) => next.tile));
      assertAbove((await crossingsOf(lines, around, level)).length, 0, tile);
      for (const point of lines.flatMap(({ points }) => points)) {
        const found = await sampleAt(base, point, level);
        assert.ok(found.tile === tile || isOnBorder(found, level), `${point} is not in ${tile}`);
      }
      // A line that the border cuts short may not yet have all the flow for which it was chosen.
      const flows = lines.map(({ flow }) => flow).sort((a, b) => a - b);
      assertAtLeast(flows[flows.length >> 1], 1.855e-6 * spacingOf(level) ** 2, tile);
      for (const { width } of lines) assertAbove(width, 0);
    }
  });

  test(`${id}: lines are split at junctions and nowhere else within a tile`, async () => {
    let junctions = 0;
    for (const tile of w.tilesOfLevel(2)) {
      const lines = await linesOf(base, tile);
      const inflows = Map.groupBy(lines, ({ end }) => end);
      const joined = lines.filter(({ start }) => inflows.has(start));
      for (const { start } of joined) assertAtLeast(inflows.get(start).length, 2, start);
      const inner = lines.flatMap(({ points }) => points.slice(1, -1).map(keyOf));
      assert.deepEqual(
        inner.filter((key) => inflows.has(key)),
        [],
      );
      junctions += joined.length;
    }
    assertAbove(junctions, 50);
  });

  test(`${id}: no line crosses the antimeridian, and those that reach it go on beyond`, async () => {
    const lines = await linesOfAll([0, 1, 2].flatMap(w.tilesOfLevel));
    for (const { points } of lines)
      for (const k of range(points.length - 1))
        assertBelow(Math.abs(points[k][0] - points[k + 1][0]), 180);
    const cut = lines.filter(({ points }) => Math.abs(points.at(-1)[0]) === 180);
    assertAbove(cut.length, 0);
    // At level 0 alone, the antimeridian runs within tiles. This seed's rivers cross it there.
    if (id === "rivers") assert.ok(cut.some(({ tile }) => tile.split("/")[1] === "0"));
    for (const { points } of cut) {
      const [lon, lat] = points.at(-1);
      assert.ok(lines.some((next) => String(next.points[0]) === String([-lon, lat])));
    }
  });

  test(`${id}: lines run downhill, and lie in the water that their level shows`, async () => {
    const LEVEL = 12;
    const ends = async (pick) => {
      const lines = await linesOfAll(w.tilesOfLevel(1));
      const points = lines.map(({ points }) => pick(points).toReversed());
      return (await daemon.postJson(`${base}/sample?level=${LEVEL}`, { points })).water_heights;
    };
    const [upper, lower] = [
      await ends((points) => points[0]),
      await ends((points) => points.at(-1)),
    ];
    const falls = upper.flatMap((level, k) =>
      level === null || lower[k] === null ? [] : level - lower[k],
    );
    assertAbove(falls.filter((fall) => fall > 1).length, 50);
    assertBelow(falls.filter((fall) => fall < -1).length, 0.02 * falls.length);

    const wide = (await linesOf(base, await tileOnRiver(LEVEL))).filter(
      ({ width }) => width > 4 * spacingOf(LEVEL),
    );
    const points = wide.flatMap((line) => line.points.map((point) => point.toReversed()));
    assertAbove(points.length, 1);
    const { water_heights } = await daemon.postJson(`${base}/sample?level=${LEVEL}`, { points });
    assert.ok(!water_heights.includes(null));
  });

  test(`${id}: lines stop at the coast`, async () => {
    const LEVEL = 5;
    const { features } = await daemon.json(`${base}/rivers.geojson`);
    const mouths = features.filter(({ properties }) => properties.ends === "sea").slice(0, 20);
    const samples = await Promise.all(
      mouths.map(({ geometry }) => sampleAt(base, geometry.coordinates.at(-1), LEVEL)),
    );
    assertAbove(samples.filter(({ height }) => height < -100).length, 3);
    const all = await linesOfAll([...new Set(samples.map(({ tile }) => tile))]);
    const starts = new Set(all.map(({ start }) => start));
    const lines = all.filter(({ end }) => !starts.has(end));
    assertAbove(lines.length, 10);

    // A line may cut a corner of the coast between two of its vertices.
    const reach = 8 * spacingOf(LEVEL);
    const positions = lines.flatMap(({ points }) => {
      const end = pointOf(points.at(-1));
      return range(27, (k) =>
        f.add(
          end,
          [1, 3, 9].map((unit) => reach * ((Math.floor(k / unit) % 3) - 1)),
        ),
      );
    });
    const { heights } = await daemon.postJson(`${base}/sample?level=${LEVEL}`, { positions });
    const atSea = lines.filter((_, k) => heights.slice(27 * k, 27 * k + 27).every((h) => h < -20));
    assertAtMost(atSea.length, 0, atSea.map(({ end }) => end).join(" "));
  });
}
