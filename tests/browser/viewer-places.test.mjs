// The viewer's buttons for places, and the browser's history.
import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/daemon.mjs";
import { assertAbove, assertBelow, mean, range } from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { takeScreenshot } from "../support/screenshots.mjs";
import { daemon, inPage } from "./setup.mjs";
import {
  cameraPosition,
  clickPlace,
  hidePanels,
  openViewer,
  SMALL_WINDOW,
  savedView,
  selectInMenu,
  TINY_WINDOW,
  viewerSettled,
  waitForText,
} from "./viewer-page.mjs";
import { heightsAt, raycast } from "./views.mjs";

const DEGREE = Math.PI / 180;
const { planets } = await daemon.json("/v1/planets");

async function pointOf({ id, radius }, { lat, lon, height, alt = 0 }) {
  const above = height ?? (await heightsAt(lat, lon, id)).top + alt;
  return f.scale(f.fromLatLon(lat, lon), radius + above);
}

function lineOfSight({ lat, lon, heading, pitch }) {
  const north = f.scale(f.fromLatLon(lat + 90, lon), Math.cos(heading * DEGREE));
  const east = f.scale(f.fromLatLon(0, lon + 90), Math.sin(heading * DEGREE));
  return f.add(
    f.scale(f.add(north, east), Math.cos(pitch * DEGREE)),
    f.scale(f.fromLatLon(lat, lon), Math.sin(pitch * DEGREE)),
  );
}

/** The mean brightness of the square just below the middle, where the place and the ground before it are. */
function brightness({ data, width, height }) {
  const side = 20;
  const corner = (height / 2) * width + (width - side) / 2;
  const pixels = range(
    side * side,
    (k) => 4 * (corner + Math.floor(k / side) * width + (k % side)),
  );
  return mean(pixels.map((at) => Math.max(...data.subarray(at, at + 3))));
}

/** The view in the URL once the camera has stopped. The URL follows it only twice a second. */
async function finalView(page) {
  await viewerSettled(page);
  const { lat } = await cameraPosition(page);
  await until(() => Math.abs(savedView(page).lat - lat) < 1e-5);
  return savedView(page);
}

async function assertInView(page, planet, place) {
  const view = await finalView(page);
  const eye = await pointOf(planet, view);
  const way = f.sub(await pointOf(planet, place), eye);
  const offCentre = Math.acos(Math.min(f.dot(f.unit(way), lineOfSight(view)), 1)) / DEGREE;
  assertBelow(offCentre, 1, `degrees from the middle to ${place.name}`);

  // A cave must go on well beyond its place. Nothing may stand before any other place.
  const clear = (await raycast(planet.id, eye, way))?.distance ?? Number.POSITIVE_INFINITY;
  const needed = place.height === undefined ? 0.97 * f.length(way) : f.length(way) + 30;
  assertAbove(clear, needed, `metres of clear view to ${place.name}`);
  if (place.name === "summit") {
    const over = lineOfSight({ ...view, pitch: view.pitch + 2 });
    assert.equal(await raycast(planet.id, eye, over), null, "there is no sky over the summit");
  }

  const light = brightness(await takeScreenshot(page, `viewer-${planet.id}-${place.name}`));
  assertAbove(light, 40, `the brightness of ${place.name}`);
}

for (const planet of planets) {
  test(`each place on ${planet.id} is in view and lit, even from a globe at night`, () =>
    inPage(async (page) => {
      const start = { planet: planet.id, lat: 60, lon: -140, sun: -10, grid: "ico", detail: 0 };
      await openViewer(page, daemon.url, start);
      await hidePanels(page);
      for (const place of planet.places) {
        await clickPlace(page, place.name);
        await assertInView(page, planet, place);
      }
    }, SMALL_WINDOW));
}

test("a flight ends in the same view from any start, and Back undoes it", () =>
  inPage(async (page) => {
    const start = { lat: 60, lon: -140, alt: 9e6, heading: 0, pitch: -90 };
    await openViewer(page, daemon.url, start);
    await hidePanels(page);
    await clickPlace(page, "summit");
    await assertInView(page, planets[0], planets[0].places[0]);
    const flown = savedView(page);

    await page.goBack();
    await waitForText(page, "#position", "60.00000, -140.00000, 9000.0 km");
    await page.emulateMedia({ reducedMotion: "reduce" });
    await page.goto(`${daemon.url}/#lat=-45&lon=10&alt=9000000&heading=200`);
    await clickPlace(page, "summit");
    assert.deepEqual(await finalView(page), flown);
  }, TINY_WINDOW));

test("Back returns to each earlier view, even while a planet is loading", () =>
  inPage(async (page) => {
    await openViewer(page, daemon.url, { planet: "luna", lat: 12, lon: 34, alt: 5e6 });
    await page.waitForURL(/pitch/);
    const first = savedView(page);
    const entries = () => page.evaluate(() => history.length);
    const before = await entries();

    // The page itself is as slow to load again as the tiles, for a viewer that would reload it.
    await page.route(/isles@|\/$/, () => {});
    await selectInMenu(page, "planet", "isles");
    await page.waitForURL(/planet=isles&lat/, { waitUntil: "commit" });
    await clickPlace(page, "summit");
    assert.equal(await entries(), before + 2);

    await page.goBack();
    assert.equal(savedView(page).planet, "isles");
    await page.goBack();
    await viewerSettled(page);
    assert.equal(await page.inputValue("[name=planet]"), "luna");
    assert.deepEqual(await finalView(page), first);
  }, SMALL_WINDOW));
