// The viewer on a phone, with emulated touch.
import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/daemon.mjs";
import { assertAtLeast, assertBelow, range } from "../support/expect.mjs";
import { takeScreenshot } from "../support/screenshots.mjs";
import { daemon, inPage } from "./setup.mjs";
import {
  goToView,
  hidePanels,
  openViewer,
  savedView,
  selectInMenu,
  viewerSettled,
} from "./viewer-page.mjs";

const PHONE = { hasTouch: true, isMobile: true, reducedMotion: "reduce" };
const SMALLEST_TARGET_PIXELS = 44;
/** Closed panels may cover no more of the window than this. */
const CLOSED_SHARE = 0.12;
const start = { planet: "luna", lat: 0, lon: 0, alt: 2e6, grid: "ico", detail: 1 };

/** `fingersAt` gives each finger's [x, y] for a progress from 0 to 1. */
async function gesture(page, fingersAt) {
  const steps = 4;
  const session = await page.context().newCDPSession(page);
  const send = (type, fingers) =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: fingers.map(([x, y], id) => ({ x, y, id })),
    });
  await send("touchStart", fingersAt(0));
  for (const step of range(steps)) await send("touchMove", fingersAt((step + 1) / steps));
  await send("touchEnd", []);
}

/** The share of the window in which a touch would land on a panel. */
function coveredShare(page) {
  return page.$$eval(".panel", (panels) => {
    const areas = panels.map((panel) => panel.offsetWidth * panel.offsetHeight);
    return areas.reduce((sum, area) => sum + area) / (innerWidth * innerHeight);
  });
}

test("fingers move, zoom, turn and tilt", (context) =>
  inPage(
    async (page) => {
      const [x, y] = [187, 300];
      const opposite = (dx, dy) => [
        [x - dx, y - dy],
        [x + dx, y + dy],
      ];
      const together = (dx, dy) => [
        [x - 40 + dx, y + dy],
        [x + 40 + dx, y + dy],
      ];
      const quarter = Math.PI / 2;
      const gestures = {
        "a drag moves": [(t) => [[x, y + 100 * t]], { lat: 9.8 }],
        "a pinch descends": [(t) => opposite(40 + 40 * t, 0), { alt: 1e6 }],
        "a twist turns": [
          (t) => opposite(80 * Math.cos(quarter * t), 80 * Math.sin(quarter * t)),
          { heading: -90 },
        ],
        "two fingers up tilt": [(t) => together(0, -222 * t), { pitch: -60 }],
        "two fingers aside look round": [(t) => together(-111 * t, 0), { heading: 15 }],
      };
      const pose = ({ lat, lon, alt, heading, pitch }) => [lat, lon, alt / 1e5, heading, pitch];
      await openViewer(page, daemon.url, start);
      await hidePanels(page);
      for (const [name, [fingersAt, changes]] of Object.entries(gestures)) {
        await context.test(name, async () => {
          await goToView(page, daemon.url, start);
          await page.waitForURL(/pitch/);
          const before = savedView(page);
          await gesture(page, fingersAt);
          // The URL may hold a view from the middle of the gesture for half a second.
          const expected = pose({ ...before, ...changes });
          await until(() =>
            pose(savedView(page)).every((got, k) => Math.abs(got - expected[k]) < 0.5),
          );
        });
      }
    },
    { ...PHONE, width: 375, height: 667 },
  ));

for (const [width, height] of [
  [375, 667],
  [667, 320],
]) {
  test(`at ${width} x ${height}, the panels close, and all in them can be tapped`, () =>
    inPage(
      async (page) => {
        await openViewer(page, daemon.url, { ...start, grid: "voronoi", detail: 100 });
        assertBelow(await coveredShare(page), CLOSED_SHARE);

        for (const summary of await page.locator("summary").all()) await summary.tap();
        await takeScreenshot(page, `viewer-phone-${width}`);
        const help = await page.innerText("form");
        assert.match(help, /pinch/);
        assert.doesNotMatch(help, /right-drag/);
        const targets = await page.locator(":is(summary, select, button, input):visible").all();
        assert.equal(targets.length, 10);
        for (const target of targets) {
          // A trial scrolls to the target, and fails if it is covered or outside the window.
          await target.tap({ trial: true });
          const box = await target.evaluate((element) =>
            (element.closest("label") ?? element).getBoundingClientRect(),
          );
          assertAtLeast(
            Math.min(box.width, box.height),
            SMALLEST_TARGET_PIXELS,
            `${box.width} x ${box.height}`,
          );
        }
        for (const summary of await page.locator("summary").all()) await summary.tap();
        assertBelow(await coveredShare(page), CLOSED_SHARE);

        await selectInMenu(page, "grid", "");
        await viewerSettled(page);
        await page.touchscreen.tap(width / 2, height / 2);
        await page.locator("#curl", { hasText: "mesh" }).waitFor();

        await page.tap("#settings summary");
        await page.tap("button:text('summit')");
        assert.ok(await page.isHidden("form"));
      },
      { ...PHONE, width, height },
    ));
}
