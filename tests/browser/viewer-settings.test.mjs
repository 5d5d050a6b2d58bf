// The viewer's menus: what they offer, and what each choice shows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import { assertAtLeast, near, range } from "../support/expect.mjs";
import { takeScreenshot } from "../support/screenshots.mjs";
import { daemon, inPage } from "./setup.mjs";
import {
  goToView,
  hidePanels,
  openViewer,
  pickMiddle,
  SMALL_WINDOW,
  selectInMenu,
  viewerSettled,
  waitForText,
} from "./viewer-page.mjs";
import { OCEAN, placeOf } from "./views.mjs";

/** Large enough that the panels start open. */
const LARGE_WINDOW = { width: 720, height: 520 };
const BIOMES = [
  "ocean",
  "fresh water",
  "ice",
  "tundra",
  "taiga",
  "grassland",
  "forest",
  "desert",
  "savanna",
  "rainforest",
];

const offered = (page, name) =>
  page.$$eval(`[name=${name}] option`, (options) => options.map(({ value }) => value));

const pixel = ({ data, width }, x, y) => [...data.subarray(4 * (y * width + x)).subarray(0, 3)];
const middle = (picture) => pixel(picture, picture.width / 2, picture.height / 2);

async function legend(page) {
  const entries = await page.$$eval("#legend li", (items) =>
    items.map(({ textContent, style }) => [textContent, style.borderLeftColor]),
  );
  return Object.fromEntries(
    entries.map(([label, colour]) => [label, colour.match(/\d+/g)?.map(Number)]),
  );
}

/** Counts the dark lines, or with `sign` -1 the bright ones, that cross the middle of a row. */
function linesAcross(picture, sign) {
  const [reach, contrast, y] = [picture.height / 4, 20, picture.height / 2 + 7];
  const shade = (x) => sign * Math.max(...pixel(picture, x, y));
  const onLine = range(2 * reach, (k) => picture.width / 2 - reach + k).map(
    (x) => Math.min(shade(x - 2), shade(x + 2)) - shade(x) > contrast,
  );
  return onLine.filter((here, k) => here && !onLine[k - 1]).length;
}

test("only what works on a planet is offered, and a link to anything else gets a sentence", () =>
  inPage(async (page) => {
    const cases = [
      [
        { planet: "terra", grid: "voxel" },
        ["biomes", "plates"],
        /terra has no grid called "voxel"\.$/,
      ],
      [{ planet: "luna", show: "plates" }, ["biomes"], /luna has no overlay called "plates"\.$/],
      [{ planet: "grotto", show: "biomes" }, [], /grotto has no overlay called "biomes"\.$/],
    ];
    for (const [view, overlays, sentence] of cases) {
      await goToView(page, daemon.url, view);
      await page.waitForURL(RegExp(`${view.planet}&lat`));
      assert.deepEqual(await offered(page, "show"), ["color", ...overlays, "levels"]);
      assert.equal((await offered(page, "grid")).includes("voxel"), view.planet === "grotto");
      assert.match(await page.textContent("#error"), sentence);
      await viewerSettled(page);
    }
  }, SMALL_WINDOW));

test("a detail past its range is explained, and is never asked for", () =>
  inPage(async (page) => {
    // The finest globe would take long to make and to draw.
    const asked = page.waitForRequest(/globe\.glb/);
    await page.route(/globe\.glb/, () => {});
    await page.goto(`${daemon.url}/#grid=ico&detail=12`);
    assert.match((await asked).url(), /detail=9&/);
    assert.match(
      await page.textContent("#error"),
      /^The detail of ico is .* from 0 to 9, so this is 9\.$/,
    );
    assert.match(await page.textContent("label:has([name=detail])"), /0 to 9/);
  }, SMALL_WINDOW));

test("a globe that the daemon refuses gets its reason as a sentence", () =>
  inPage(
    async (page) => {
      const json = { status: 400, detail: "detail: this level of voxels has too many triangles" };
      await page.route(/globe\.glb/, (route) => route.fulfill({ status: 400, json }));
      await page.goto(`${daemon.url}/#planet=grotto&grid=voxel`);
      await waitForText(page, "#error", "voxels");
      assert.equal(await page.textContent("#error"), `The daemon says: ${json.detail}.`);
      await waitForText(page, "#loading", /failed$/);
    },
    { ...SMALL_WINDOW, expected: /status of 400/ },
  ));

test("each grid shows its own cells, at the detail asked for", (context) =>
  inPage(async (page) => {
    await openViewer(page, daemon.url, { planet: "grotto", grid: "voxel", alt: 1000 });
    const grids = {
      ico: [2, "320 triangles"],
      uv: [9, "162 cells, 288 triangles"],
      normalized: [5, "150 cells, 300 triangles"],
      spherified: [6, "216 cells, 432 triangles"],
      goldberg: [2, "162 cells, 960 triangles"],
      delaunay: [200, "396 triangles"],
      voronoi: [100, "100 cells, 588 triangles"],
    };
    for (const [grid, [detail, counts]] of Object.entries(grids)) {
      await context.test(grid, async () => {
        await selectInMenu(page, "grid", grid);
        await viewerSettled(page);
        const lines = linesAcross(await takeScreenshot(page, `viewer-grid-${grid}`), 1);
        assertAtLeast(lines, 2, "borders at the first detail");
        await page.fill("[name=detail]", String(detail));
        await waitForText(page, "#loading", RegExp(`^${counts}, complete$`));
      });
    }
    await page.fill("[name=jitter]", "1");
    await waitForText(page, "#curl", "jitter=1");
  }, LARGE_WINDOW));

test("a wireframe shows through the atmosphere, and leaves the inside of each cell clear", () =>
  inPage(async (page) => {
    // The row crosses one line of this cube's face, and would cross diagonals on either side of it.
    const view = { lat: 0, lon: 0, alt: 9e6, wireframe: 1, atmosphere: 1 };
    await openViewer(page, daemon.url, { ...view, grid: "spherified", detail: 2 });
    await hidePanels(page);
    assert.equal(linesAcross(await takeScreenshot(page, "viewer-wire-grid"), -1), 1);
    await selectInMenu(page, "grid", "");
    await viewerSettled(page);
    assertAtLeast(linesAcross(await takeScreenshot(page, "viewer-wire-tiles"), -1), 3);
  }, SMALL_WINDOW));

test("each overlay has a legend, in the colours that are drawn", () =>
  inPage(async (page) => {
    await openViewer(page, daemon.url, { ...OCEAN, alt: 3e6, show: "biomes" });
    const biomes = await legend(page);
    assert.deepEqual(Object.keys(biomes), BIOMES);
    assert.ok(await page.isVisible("#legend"));
    const tile = async (path) =>
      PNG.sync.read(await daemon.bytes(`/v1/planets/terra/${path}`)).data;
    const served = {};
    const river = await placeOf("terra", "river");
    const wet = await daemon.json(`/v1/planets/terra/sample?lat=${river.lat}&lon=${river.lon}`);
    for (const address of [...range(6, (face) => `${face}/0/0/0`), wet.tile]) {
      const indices = await tile(`surface/${address}.png`);
      const colours = await tile(`color/${address}.png?show=biomes`);
      for (let at = 0; at < indices.length; at += 4)
        served[BIOMES[indices[at]]] ??= [...colours.subarray(at, at + 3)];
    }
    assert.deepEqual(biomes, served);
    await hidePanels(page);
    near(middle(await takeScreenshot(page, "viewer-biomes")), biomes.ocean, 6);

    await selectInMenu(page, "show", "levels");
    await viewerSettled(page);
    const [, level] = (await pickMiddle(page)).match(/^Tile \d\/(\d+)/);
    // Water is darker than the legend here, so that coasts still show.
    const hue = (rgb) => rgb.map((value) => value / Math.max(...rgb));
    const drawn = middle(await takeScreenshot(page, "viewer-levels"));
    near(hue(drawn), hue((await legend(page))[`level ${level}`]), 0.05);

    await selectInMenu(page, "show", "plates");
    await waitForText(page, "#legend", "one plate");
  }, SMALL_WINDOW));

test("a tile keeps its own curl line when a grid comes and goes", () =>
  inPage(async (page) => {
    await openViewer(page, daemon.url, { planet: "luna" });
    await pickMiddle(page);
    const lines = () => Promise.all(["#picked", "#curl"].map((id) => page.textContent(id)));
    const tile = await lines();
    await selectInMenu(page, "grid", "ico");
    await waitForText(page, "#curl", "globe.glb");
    assert.equal(await page.textContent("#picked"), "");
    await selectInMenu(page, "grid", "");
    await viewerSettled(page);
    assert.deepEqual(await lines(), tile);
  }, SMALL_WINDOW));

test("S flies, and leaves alone a menu that has the focus", () =>
  inPage(async (page) => {
    await openViewer(page, daemon.url, { planet: "luna", lat: 10, grid: "ico", detail: 1 });
    await page.focus("[name=grid]");
    await page.keyboard.down("s");
    await waitForText(page, "#position", /^(\d\.|-)/);
    await page.keyboard.up("s");
    assert.equal(await page.inputValue("[name=grid]"), "ico");
  }, LARGE_WINDOW));
