// Elevation files, as users really save them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import jpeg from "jpeg-js";
import { PNG } from "pngjs";
import { checkConfig, getJson } from "../support/commands.mjs";
import { folder, withDaemon, writeTemporary } from "../support/daemon.mjs";
import { near, range, seeded } from "../support/expect.mjs";
import { asymmetricHeight, equirectRaster, pngFile } from "../support/rasters.mjs";

const [WIDTH, HEIGHT] = [96, 64];
const values = equirectRaster(WIDTH, HEIGHT, asymmetricHeight).map(Math.round);
const grey = pngFile(WIDTH, values);
const GLOBAL = ["-a_srs", "EPSG:4326", "-a_ullr", -180, 90, 180, -90];

function gdal(source, ...options) {
  const path = join(folder(), "map");
  execFileSync("gdal_translate", ["-q", "-of", "GTiff", ...options.map(String), source, path]);
  return path;
}

const planetOf = (layer, id = "a") => ({
  id,
  max_level: 8,
  terrain: [{ type: "heightmap", ...layer }],
});
const refusal = (layer) => checkConfig(planetOf(layer)).stderr;

/** Each layer's heights at the points. */
const heightsOf = (layers, points) =>
  withDaemon({ planets: layers.map((layer, k) => planetOf(layer, `p${k}`)) }, (daemon) =>
    Promise.all(
      layers.map(
        async (_, k) => (await daemon.postJson(`/v1/planets/p${k}/sample`, { points })).heights,
      ),
    ),
  );

const random = seeded(9);
const anywhere = [
  [90, 0],
  [-90, 0],
  [10, 180],
  [10, -180],
  [18, 226.2],
  [18, -133.8],
  ...range(300, () => [180 * random() - 90, 360 * random()]),
];
const truth = anywhere.map((point) => asymmetricHeight(...point));

test("every format of one map gives the same, smooth planet, poles and antimeridian included", async () => {
  const raw = (Type, shift) => Buffer.from(Type.from(values, (value) => value + shift).buffer);
  const bare = (bytes) => ({
    path: writeTemporary(bytes, "map.raw"),
    width: WIDTH,
    height: HEIGHT,
  });
  const shifted = pngFile(
    WIDTH,
    equirectRaster(WIDTH, HEIGHT, asymmetricHeight, 0).map(Math.round),
  );
  const metres = 6378137 * Math.PI;
  const layers = [
    ...[0, 2, 4, 6].map((colorType) => ({ path: pngFile(WIDTH, values, { colorType }) })),
    { ...bare(raw(Uint16Array, 40000)), raw: "u16le", offset: -40000 },
    { ...bare(raw(Uint16Array, 0).swap16()), raw: "u16be" },
    { ...bare(raw(Int16Array, -9000)), raw: "s16le", offset: 9000 },
    { ...bare(raw(Int16Array, -9000).swap16()), raw: "s16be", offset: 9000 },
    { path: shifted, left_longitude: 0 },
    { path: gdal(grey, "-co", "ENDIANNESS=BIG", "-co", "BLOCKYSIZE=5") },
    { path: gdal(grey, "-ot", "Int16", "-co", "COMPRESS=LZW", "-co", "PREDICTOR=2", ...GLOBAL) },
    {
      path: gdal(
        grey,
        "-ot",
        "Float32",
        "-co",
        "TILED=YES",
        "-co",
        "BLOCKXSIZE=80",
        "-co",
        "BLOCKYSIZE=48",
        "-co",
        "COMPRESS=DEFLATE",
      ),
    },
    {
      path: gdal(
        grey,
        "-ot",
        "Float64",
        "-co",
        "BIGTIFF=YES",
        "-mo",
        "AREA_OR_POINT=Point",
        ...GLOBAL,
      ),
    },
    { path: gdal(grey, "-b", 1, "-b", 1, "-b", 1, "-ot", "UInt32", "-co", "INTERLEAVE=BAND") },
    {
      path: gdal(grey, "-ot", "Int32", "-scale", 0, 1, -100, -98, "-a_scale", 0.5, "-a_offset", 50),
    },
    { path: gdal(grey, "-b", 1, "-b", 1, "-scale_2", 0, 1, 0, 0, "-scale_1", 0, 1, 0, 1) },
    { path: gdal(shifted, "-a_srs", "EPSG:4326", "-a_ullr", 0, 90, 360, -90) },
    {
      path: gdal(
        shifted,
        "-a_srs",
        "+proj=eqc +lon_0=180 +R=6378137",
        "-a_ullr",
        -metres,
        metres / 2,
        metres,
        -metres / 2,
      ),
    },
  ];
  const [first, ...others] = await heightsOf(layers, anywhere);
  near(first, truth, 3);
  assert.equal(first[2], first[3]);
  near(first[4], first[5], 1e-5);
  for (const heights of others) near(heights, first, 0.02);
});

test("8-bit PNG and JPEG, and grids whose edges repeat, are read too", async () => {
  const bytes = values.map((value) => Math.round(value / 64));
  const data = Buffer.from(bytes.flatMap((value) => [value, value, value, 255]));
  const photo = writeTemporary(
    jpeg.encode({ width: WIDTH, height: HEIGHT, data }, 100).data,
    "map.jpg",
  );
  const nodes = range(121 * 61, (k) =>
    Math.round(asymmetricHeight(90 - 3 * Math.floor(k / 121), 3 * (k % 121) - 180)),
  );
  const [png, jpg, gridded] = await heightsOf(
    [
      { path: pngFile(WIDTH, bytes, { bitDepth: 8 }), scale: 64 },
      { path: photo, scale: 64 },
      { path: gdal(pngFile(121, nodes), "-a_ullr", -181.5, 91.5, 181.5, -91.5) },
    ],
    anywhere,
  );
  near(png, truth, 50);
  near(jpg, truth, 110);
  near(gridded, truth, 25);
});

test("every step of a 16-bit ramp survives", async () => {
  const ramp = range(512 * 256, (k) => 30000 + (k % 512));
  const points = range(480, (k) => [0, -180 + (360 * (k + 16.5)) / 512]);
  const path = pngFile(512, ramp);
  for (const heights of await heightsOf([{ path }, { path: gdal(path) }], points)) {
    near(
      heights,
      range(480, (k) => 30016 + k),
      0.1,
    );
  }
});

test("holes in a flat map leave it flat, however they are marked", async () => {
  const holed = (mark) =>
    equirectRaster(WIDTH, HEIGHT, (lat, lon) => (lat > 70 || (lat * lon) % 7 > 5 ? mark : 500));
  const layers = [
    {
      path: writeTemporary(Buffer.from(Int16Array.from(holed(-32768)).buffer)),
      raw: "s16le",
      width: WIDTH,
      height: HEIGHT,
      no_data: -32768,
    },
    { path: pngFile(WIDTH, holed(Number.NaN), { colorType: 4 }) },
    { path: gdal(pngFile(WIDTH, holed(65535)), "-a_nodata", 65535) },
  ];
  for (const heights of await heightsOf(layers, anywhere))
    near(
      heights,
      anywhere.map(() => 500),
      0.01,
    );
});

test("a colour image drapes over it, and later layers add only finer detail", () => {
  const colours = equirectRaster(64, 32, (lat, lon) => [
    lat > 0 ? 200 : 40,
    lon > 0 ? 180 : 20,
    90,
  ]);
  const layer = {
    type: "heightmap",
    path: grey,
    color: pngFile(64, colours, { bitDepth: 8, colorType: 2 }),
  };
  const planet = {
    id: "a",
    radius: 100000,
    terrain: [layer, { type: "fbm" }, { type: "erosion" }],
    color: { noise: 0 },
  };
  return withDaemon({ planets: [planet] }, async (daemon) => {
    const { data } = PNG.sync.read(await daemon.bytes("/v1/planets/a/map/color.png?width=64"));
    for (const k of [8 * 64 + 16, 8 * 64 + 48, 24 * 64 + 16])
      near([...data.subarray(4 * k, 4 * k + 3)], colours[k], 1);
    const { heights } = await daemon.postJson("/v1/planets/a/sample", { points: anywhere });
    near(heights, truth, 500);
    const moved = heights.filter((height, k) => Math.abs(height - truth[k]) > 10);
    assert.equal(moved.length, 186);
  });
});

test("the version follows the file's content, not its name", () => {
  const version = (path) => String(checkConfig(planetOf({ path })).stdout);
  assert.equal(version(pngFile(WIDTH, values)), version(grey));
  assert.notEqual(version(pngFile(WIDTH, [values[0] + 1, ...values.slice(1)])), version(grey));
});

test("files that are cut short, too large, regional or not elevations are refused with the cause", () => {
  const cut = (path) => writeTemporary(readFileSync(path).subarray(0, -200), "cut");
  const photo = jpeg.encode({
    width: 64,
    height: 32,
    data: Buffer.from(range(8192, (k) => (k >> 2) * 37)),
  }).data;
  const huge = join(folder(), "huge.tif");
  execFileSync("gdal_create", [
    "-outsize",
    "40000",
    "20000",
    "-co",
    "SPARSE_OK=YES",
    "-co",
    "TILED=YES",
    huge,
  ]);
  for (const [layer, cause] of [
    [{}, /terrain\[0\]\.path: missing/],
    [{ path: "gone.png" }, /gone\.png: cannot read it: No such file/],
    [{ path: folder() }, /is not a file/],
    [{ path: cut(grey) }, /truncated or damaged PNG/],
    [{ path: cut(gdal(grey)) }, /truncated or unreadable TIFF/],
    [{ path: cut(writeTemporary(photo)) }, /truncated or unreadable JPEG/],
    [
      { path: writeTemporary(Buffer.alloc(4000)), raw: "u16le" },
      /has 4000 bytes.*truncated, or needs its width/,
    ],
    [{ path: writeTemporary(Buffer.alloc(4096)) }, /not a PNG, TIFF or JPEG.*set raw/],
    [{ path: grey, raw: "u16le" }, /is a PNG, so leave out raw/],
    [{ path: grey, width: 5 }, /only for raw files/],
    [
      { path: gdal(grey, "-a_srs", "EPSG:3857", "-a_ullr", -2e7, 2e7, 2e7, -2e7) },
      /not equirectangular/,
    ],
    [{ path: huge }, /is 40000 x 20000, and may have at most/],
    [
      { path: gdal(grey, "-a_srs", "EPSG:4326", "-a_ullr", 5, 48, 11, 45) },
      /regional: .* 5 to 11 .* 45 to 48.*gdalwarp/,
    ],
    [{ path: gdal(grey, "-a_srs", "EPSG:32633", "-a_ullr", 5e5, 5e6, 6e5, 49e5) }, /regional/],
    [{ path: gdal(grey, "-a_ullr", -180, -90, 180, 90) }, /north-up|regional/],
    [
      {
        path: pngFile(
          4,
          range(8, () => [200, 30, 30]),
          { bitDepth: 8, colorType: 2 },
        ),
      },
      /in colour/,
    ],
    [
      {
        path: pngFile(
          4,
          range(8, () => 7),
        ),
        no_data: 7,
      },
      /no data at all/,
    ],
    [{ path: grey, scale: 1e6 }, /check scale/],
    [{ path: grey, color: "gone.jpg" }, /color: .*gone\.jpg/],
  ]) {
    assert.match(refusal(layer), cause);
  }
});

test("maps of any shape make a planet", () => {
  for (const [width, height] of [
    [1, 1],
    [2, 1],
    [3, 7],
    [1, 300],
    [500, 1],
  ]) {
    const path = pngFile(
      width,
      range(width * height, () => 120),
    );
    near(
      getJson(planetOf({ path, color: path }), "/v1/planets/a/sample?lat=89&lon=3").height,
      120,
      0.01,
    );
  }
});
