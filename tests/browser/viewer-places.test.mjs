// The viewer's buttons for places, and the browser's history.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as b from "../support/browser.mjs";
import { until } from "../support/daemon.mjs";
import { mean, range } from "../support/expect.mjs";
import * as f from "../support/formats.mjs";
import { daemon, floorAt, inPage, raycast } from "./stage.mjs";
import * as v from "./viewer.mjs";

const DEGREE = Math.PI / 180;
const { planets } = await daemon.json("/v1/planets");

async function pointOf({ id, radius }, { lat, lon, height, alt = 0 }) {
  const above = height ?? (await floorAt(lat, lon, id)).top + alt;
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

/** Of the square just below the middle, where the place and the ground before it are. */
function brightness({ data, width, height }) {
  const side = 20;
  const corner = (height / 2) * width + (width - side) / 2;
  const pixels = range(
    side * side,
    (k) => 4 * (corner + Math.floor(k / side) * width + (k % side)),
  );
  return mean(pixels.map((at) => Math.max(...data.subarray(at, at + 3))));
}

/** The URL follows the camera twice a second. */
async function arrival(page) {
  await v.viewerSettled(page);
  const { lat } = await v.position(page);
  await until(() => Math.abs(v.savedView(page).lat - lat) < 1e-5);
  return v.savedView(page);
}

async function assertInView(page, planet, place) {
  const view = await arrival(page);
  const eye = await pointOf(planet, view);
  const way = f.sub(await pointOf(planet, place), eye);
  const offCentre = Math.acos(Math.min(f.dot(f.unit(way), lineOfSight(view)), 1)) / DEGREE;
  assert.ok(offCentre < 1, `${place.name} is ${offCentre} degrees from the middle`);

  // A cave must go on well beyond its place. Nothing may stand before any other place.
  const clear = (await raycast(planet.id, eye, way))?.distance ?? Number.POSITIVE_INFINITY;
  const needed = place.height === undefined ? 0.97 * f.length(way) : f.length(way) + 30;
  assert.ok(clear > needed, `the view of ${place.name} ends after ${clear} m, not ${needed}`);
  if (place.name === "summit") {
    const over = lineOfSight({ ...view, pitch: view.pitch + 2 });
    assert.equal(await raycast(planet.id, eye, over), null, "there is no sky over the summit");
  }

  const light = brightness(await b.photograph(page, `viewer-${planet.id}-${place.name}`));
  assert.ok(light > 40, `${place.name} has a brightness of ${light}`);
}

for (const planet of planets) {
  test(`each place on ${planet.id} is in view and lit, even from a globe at night`, () =>
    inPage(async (page) => {
      const start = { planet: planet.id, lat: 60, lon: -140, sun: -10, grid: "ico", detail: 0 };
      await v.openViewer(page, daemon.url, start);
      await v.hidePanels(page);
      for (const place of planet.places) {
        await v.press(page, place.name);
        await assertInView(page, planet, place);
      }
    }, v.QUICK));
}

test("a flight ends in the same view from any start, and Back undoes it", () =>
  inPage(
    async (page) => {
      const start = { lat: 60, lon: -140, alt: 9e6, heading: 0, pitch: -90 };
      await v.openViewer(page, daemon.url, start);
      await v.hidePanels(page);
      await v.press(page, "summit");
      await assertInView(page, planets[0], planets[0].places[0]);
      const flown = v.savedView(page);

      await page.goBack();
      await v.said(page, "#position", "60.00000, -140.00000, 9000.0 km");
      await page.emulateMedia({ reducedMotion: "reduce" });
      await page.goto(`${daemon.url}/#lat=-45&lon=10&alt=9000000&heading=200`);
      await v.press(page, "summit");
      assert.deepEqual(await arrival(page), flown);
    },
    { width: 160, height: 120 },
  ));

test("Back returns to each earlier view, even while a planet is loading", () =>
  inPage(async (page) => {
    await v.openViewer(page, daemon.url, { planet: "luna", lat: 12, lon: 34, alt: 5e6 });
    await page.waitForURL(/pitch/);
    const first = v.savedView(page);
    const entries = () => page.evaluate(() => history.length);
    const before = await entries();

    // The page itself is as slow to load again as the tiles, for a viewer that would reload it.
    await page.route(/isles@|\/$/, () => {});
    await v.choose(page, "planet", "isles");
    await page.waitForURL(/planet=isles&lat/, { waitUntil: "commit" });
    await v.press(page, "summit");
    assert.equal(await entries(), before + 2);

    await page.goBack();
    assert.equal(v.savedView(page).planet, "isles");
    await page.goBack();
    await v.viewerSettled(page);
    assert.equal(await page.inputValue("[name=planet]"), "luna");
    assert.deepEqual(await arrival(page), first);
  }, v.QUICK));
