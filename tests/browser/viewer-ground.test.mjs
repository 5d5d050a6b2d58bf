// The viewer draws the ground, stands on it, and tells its height and its tiles.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import * as b from "../support/browser.mjs";
import { folder } from "../support/daemon.mjs";
import { near } from "../support/expect.mjs";
import { fromLatLon, scale } from "../support/formats.mjs";
import { daemon, floorAt, inPage, OCEAN, placeOf, raycast, site, views } from "./stage.mjs";
import * as v from "./viewer.mjs";

const GROTTO_RADIUS = 1000;
const heightIn = (picked) => Number(picked.match(/: (\S+) m/)[1]);

async function dropToFloor({ lat, lon, height }) {
  const up = fromLatLon(lat, lon);
  return (await raycast("grotto", scale(up, GROTTO_RADIUS + height), scale(up, -1))).distance;
}

for (const { name, lat, lon, alt, pitch, level } of views) {
  test(`the viewer: ${name}`, () =>
    inPage(async (page) => {
      const deepest = await v.openViewer(page, daemon.url, { lat, lon, alt, pitch, atmosphere: 0 });
      assert.ok(deepest >= level, `level ${deepest}`);
      await v.hidePanels(page);
      await b.assertCovered(page, `viewer-${name}`, b.isBlack);
    }));
}

test("under a path prefix, the viewer picks tiles, moves, and keeps its view in the URL", () =>
  inPage(async (page) => {
    await v.openViewer(page, `${site}/terrain`, { lat: 0, lon: 0, alt: 3e6, show: "plates" });
    await v.pickMiddle(page);
    const [url] = (await page.textContent("#curl")).match(/http\S+$/);
    assert.match(url, /\/terrain\/v1\/planets\/terra@\w+\/mesh\/0\/\d\/\d\/\d\.glb$/);
    assert.equal((await fetch(url)).status, 200);

    await page.mouse.move(200, 60);
    await page.mouse.down();
    await page.mouse.move(200, 120);
    await page.mouse.up();
    await v.choose(page, "show", "levels");
    await page.waitForURL(/lat=[1-9].*show=levels/);
  }, v.QUICK));

test("the viewer's camera stops above the ground", () =>
  inPage(async (page) => {
    const { lat, lon } = await placeOf("terra", "summit");
    await page.goto(`${daemon.url}/#lat=${lat}&lon=${lon}&alt=9000000`);
    await v.said(page, "#position", "height");
    await page.dispatchEvent("canvas", "wheel", { deltaY: -20000 });
    const { top } = await floorAt(lat, lon);
    await v.said(page, "#position", `1.0 m above the ground, height ${(top + 1).toFixed(1)} m`);
  }, v.QUICK));

test("over the sea, a click gives the height of the water and its depth", () =>
  inPage(async (page) => {
    const { ground } = await floorAt(OCEAN.lat, OCEAN.lon);
    await v.openViewer(page, daemon.url, { ...OCEAN, alt: 9e6 });
    const picked = await v.pickMiddle(page);
    assert.equal(heightIn(picked), 0);
    near(Number(picked.match(/ocean, (\S+) m deep$/)[1]), -ground, 0.1);
  }, v.QUICK));

test("where caves move the surface, heights are those of the rock", () =>
  inPage(async (page) => {
    const { lat, lon } = await placeOf("grotto", "cave");
    const { ground, top } = await floorAt(lat, lon, "grotto");
    assert.ok(Math.abs(top - ground) > 5);
    await v.openViewer(page, daemon.url, { planet: "grotto", lat, lon, alt: 30 });
    near((await v.position(page)).height, top + 30, 0.1);
    near(heightIn(await v.pickMiddle(page)), top, 0.5);
  }, v.QUICK));

test("in a cave, heights are those of its floor, which stops the camera", (context) =>
  inPage(async (page) => {
    // A link of the first release holds a place in a cave as a negative altitude.
    const { lat, lon, height } = await placeOf("grotto", "cave");
    const alt = height - (await floorAt(lat, lon, "grotto")).ground;
    assert.ok((await v.openViewer(page, daemon.url, { planet: "grotto", lat, lon, alt })) >= 7);
    const drop = await dropToFloor({ lat, lon, height });
    const picked = await v.pickMiddle(page);

    await context.test("in the read-outs", async () => {
      const start = await v.position(page);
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
      await v.viewerSettled(page);
      near((await v.position(page)).height, height, 0.1);
    });

    await page.$eval("canvas", (canvas) => {
      for (let turn = 0; turn < 16; turn++)
        canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: -3000 }));
    });
    await v.said(page, "#position", /, [0-5]\.\d m above/);
    await v.viewerSettled(page);
    const end = await v.position(page);
    assert.ok(end.alt > 0);
    near(await dropToFloor(end), end.alt, 0.15);
  }, v.QUICK));

test("a wall of a cave stops the camera", () =>
  inPage(
    async (page) => {
      const { lat, lon, height } = await placeOf("grotto", "cave");
      const view = { planet: "grotto", lat, lon, height, pitch: 0 };
      await page.goto(`${daemon.url}/#${new URLSearchParams(view)}`);
      await v.said(page, "#position", /, [1-9]\d\.\d m above/);
      await v.hidePanels(page);
      // This drag would go 37 m north, and the wall is 9 m away.
      await page.mouse.move(80, 0);
      await page.mouse.down();
      await page.mouse.move(80, 240);
      await page.mouse.up();
      await v.viewerSettled(page);
      const end = await v.position(page);
      const metresNorth = ((end.lat - lat) * Math.PI * (GROTTO_RADIUS + height)) / 180;
      near(metresNorth, 7, 3);
      assert.ok((await dropToFloor(end)) > 0);
    },
    { width: 160, height: 120 },
  ));
