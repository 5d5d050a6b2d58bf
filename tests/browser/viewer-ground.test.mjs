// The viewer draws the ground, stands on it, and tells its height and its tiles.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { folder } from "../support/daemon.mjs";
import { assertAbove, assertAtLeast, near } from "../support/expect.mjs";
import { fromLatLon, scale } from "../support/formats.mjs";
import { assertCovered, isBlack } from "../support/screenshots.mjs";
import { daemon, inPage, pagesUrl } from "./setup.mjs";
import {
  cameraPosition,
  drag,
  goToView,
  hidePanels,
  openViewer,
  pickMiddle,
  SMALL_WINDOW,
  selectInMenu,
  TINY_WINDOW,
  viewerSettled,
  waitForText,
} from "./viewer-page.mjs";
import { heightsAt, OCEAN, placeOf, raycast, views } from "./views.mjs";

const GROTTO_RADIUS = 1000;
const heightIn = (picked) => Number(picked.match(/: (\S+) m/)[1]);

async function dropToFloor({ lat, lon, height }) {
  const up = fromLatLon(lat, lon);
  return (await raycast("grotto", scale(up, GROTTO_RADIUS + height), scale(up, -1))).distance;
}

for (const { name, lat, lon, alt, pitch, level } of views) {
  test(`the viewer: ${name}`, () =>
    inPage(async (page) => {
      const deepest = await openViewer(page, daemon.url, { lat, lon, alt, pitch, atmosphere: 0 });
      assertAtLeast(deepest, level);
      await hidePanels(page);
      await assertCovered(page, `viewer-${name}`, isBlack);
    }));
}

test("under a path prefix, the viewer picks tiles, moves, and keeps its view in the URL", () =>
  inPage(async (page) => {
    await openViewer(page, `${pagesUrl}/terrain`, { lat: 0, lon: 0, alt: 3e6, show: "plates" });
    await pickMiddle(page);
    const [url] = (await page.textContent("#curl")).match(/http\S+$/);
    assert.match(url, /\/terrain\/v1\/planets\/terra@\w+\/mesh\/0\/\d\/\d\/\d\.glb$/);
    assert.equal((await fetch(url)).status, 200);

    await drag(page, [200, 60], [200, 120]);
    await selectInMenu(page, "show", "levels");
    await page.waitForURL(/lat=[1-9].*show=levels/);
  }, SMALL_WINDOW));

test("the viewer's camera stops above the ground", () =>
  inPage(async (page) => {
    const { lat, lon } = await placeOf("terra", "summit");
    await page.goto(`${daemon.url}/#lat=${lat}&lon=${lon}&alt=9000000`);
    await waitForText(page, "#position", "height");
    await page.dispatchEvent("canvas", "wheel", { deltaY: -20000 });
    const { top } = await heightsAt(lat, lon);
    await waitForText(
      page,
      "#position",
      `1.0 m above the ground, height ${(top + 1).toFixed(1)} m`,
    );
  }, SMALL_WINDOW));

test("over the sea, a click gives the height of the water and its depth", () =>
  inPage(async (page) => {
    const { ground } = await heightsAt(OCEAN.lat, OCEAN.lon);
    await openViewer(page, daemon.url, { ...OCEAN, alt: 9e6 });
    const picked = await pickMiddle(page);
    assert.equal(heightIn(picked), 0);
    assert.match(picked, /\d+% sand/);
    near(Number(picked.match(/ocean, (\S+) m deep$/)[1]), -ground, 0.1);
  }, SMALL_WINDOW));

test("where caves move the surface, heights are those of the rock", () =>
  inPage(async (page) => {
    const { lat, lon } = await placeOf("grotto", "cave");
    const { ground, top } = await heightsAt(lat, lon, "grotto");
    assertAbove(Math.abs(top - ground), 5);
    await openViewer(page, daemon.url, { planet: "grotto", lat, lon, alt: 30 });
    near((await cameraPosition(page)).height, top + 30, 0.1);
    near(heightIn(await pickMiddle(page)), top, 0.5);
  }, SMALL_WINDOW));

test("in a cave, heights are those of its floor, which stops the camera", (context) =>
  inPage(async (page) => {
    // A link of the first release holds a place in a cave as a negative altitude.
    const { lat, lon, height } = await placeOf("grotto", "cave");
    const alt = height - (await heightsAt(lat, lon, "grotto")).ground;
    assertAtLeast(await openViewer(page, daemon.url, { planet: "grotto", lat, lon, alt }), 7);
    const drop = await dropToFloor({ lat, lon, height });
    const picked = await pickMiddle(page);

    await context.test("in the read-outs", async () => {
      const start = await cameraPosition(page);
      near([start.height, start.alt], [height, drop], 0.1);
      near(heightIn(picked), height - drop, 0.5);
    });

    await context.test("a chunk's curl line saves a file that is named for it", async () => {
      const cwd = folder();
      await promisify(execFile)("sh", ["-c", await page.textContent("#curl")], { cwd });
      const [file] = readdirSync(cwd);
      assert.match(file, /^grotto_voxel_\d_\d+_\d+_\d+_-\d+\.glb$/);
      assert.equal(readFileSync(join(cwd, file), "latin1").slice(0, 4), "glTF");
    });

    await context.test("after a reload", async () => {
      await page.waitForURL(/height=/);
      await page.reload();
      await viewerSettled(page);
      near((await cameraPosition(page)).height, height, 0.1);
    });

    await page.$eval("canvas", (canvas) => {
      for (let turn = 0; turn < 16; turn++)
        canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: -3000 }));
    });
    await waitForText(page, "#position", /, [0-5]\.\d m above/);
    await viewerSettled(page);
    const end = await cameraPosition(page);
    assertAbove(end.alt, 0);
    near(await dropToFloor(end), end.alt, 0.15);
  }, SMALL_WINDOW));

test("a wall of a cave stops the camera", () =>
  inPage(async (page) => {
    const { lat, lon, height } = await placeOf("grotto", "cave");
    const view = { planet: "grotto", lat, lon, height, pitch: 0 };
    await goToView(page, daemon.url, view);
    await waitForText(page, "#position", /, [1-9]\d\.\d m above/);
    await hidePanels(page);
    // This drag would go 37 m north, and the wall is 9 m away.
    await drag(page, [80, 0], [80, 240]);
    await viewerSettled(page);
    const end = await cameraPosition(page);
    const metresNorth = ((end.lat - lat) * Math.PI * (GROTTO_RADIUS + height)) / 180;
    near(metresNorth, 7, 3);
    assertAbove(await dropToFloor(end), 0);
  }, TINY_WINDOW));
