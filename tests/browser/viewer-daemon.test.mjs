// The viewer when the daemon refuses, stops, reloads or wants a key.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { plain, serve, until, withDaemon, writeTemporary } from "../support/daemon.mjs";
import { assertAtLeast, near } from "../support/expect.mjs";
import { assertCovered, isBlack, takeScreenshot } from "../support/screenshots.mjs";
import { daemon, inPage } from "./setup.mjs";
import {
  hidePanels,
  openViewer,
  pickMiddle,
  SMALL_WINDOW,
  viewerSettled,
  waitForText,
} from "./viewer-page.mjs";

// Chromium logs each request that fails.
const WITH_FAILED_REQUESTS = { ...SMALL_WINDOW, expected: /Failed to load resource/ };
const BUSY = { status: 503, json: { status: 503, detail: "too many jobs are waiting" } };
const overhead = { planet: "luna", lat: 10, lon: 20, alt: 300000 };

/** Refuses the first URL that matches, and only that one, until `lifted` is set. */
async function refuse(page, pattern) {
  const refusal = { url: undefined, count: 0, lifted: false };
  await page.route(pattern, (route) => {
    refusal.url ??= route.request().url();
    if (refusal.lifted || route.request().url() !== refusal.url) return route.continue();
    refusal.count++;
    return route.fulfill(BUSY);
  });
  return refusal;
}

test("what the daemon refuses is named and asked for again, and leaves no hole", (context) =>
  inPage(async (page) => {
    await openViewer(page, daemon.url, overhead);
    await hidePanels(page);
    const whole = await takeScreenshot(page, "viewer-whole");

    const subjects = { mesh: /mesh\/0\/2\//, image: /normal\/0\/3\//, tileset: /tileset\.json/ };
    for (const [subject, pattern] of Object.entries(subjects)) {
      await context.test(subject, async () => {
        const refusal = await refuse(page, pattern);
        await page.reload();
        await waitForText(
          page,
          "footer",
          `too many jobs are waiting. Missing for now: 1 ${subject}.`,
        );
        await until(() => refusal.count > 1);
        assert.doesNotMatch(await page.textContent("#loading"), /complete/);
        await hidePanels(page);
        if (subject === "mesh") {
          await waitForText(page, "#loading", /^[1-9]/);
          await until(() =>
            assertCovered(page, "viewer-refused", isBlack).then(
              () => true,
              () => false,
            ),
          );
        }

        refusal.lifted = true;
        await viewerSettled(page);
        assert.equal(await page.textContent("#missing"), "");
        // The order in which tiles are drawn can change the rounding of a pixel on a seam.
        near([...(await takeScreenshot(page, "viewer-recovered")).data], [...whole.data], 2);
      });
    }
  }, WITH_FAILED_REQUESTS));

test("while the daemon is down, the viewer says so and only polls, and then it catches up", () =>
  inPage(async (page) => {
    const first = await serve({ planets: [plain] });
    await openViewer(page, first.url, { lat: 20, lon: 20, alt: 9e6 });
    await first.stop();

    const asked = [];
    page.on("request", (request) => asked.push(new URL(request.url()).pathname));
    await page.dispatchEvent("canvas", "wheel", { deltaY: -1500 });
    await page.keyboard.down("w");
    await waitForText(page, "footer", /The daemon does not answer\. Missing for now: .*mesh/);
    await page.keyboard.up("w");
    const isPoll = (path) => path === "/v1/planets";
    await until(() => asked.filter(isPoll).length > 1);
    assert.equal(asked.filter((path) => path.endsWith("/sample")).length, 1);
    assert.doesNotMatch(await page.textContent("#loading"), /complete/);

    await withDaemon({ planets: [plain], listen: `127.0.0.1:${first.port}` }, async () => {
      assertAtLeast(await viewerSettled(page), 2);
      assert.equal(await page.textContent("#missing"), "");
    });
  }, WITH_FAILED_REQUESTS));

test("under --watch, the viewer follows edits, and shows those that are refused", async (context) => {
  const file = writeTemporary(plain, "mine.json");
  const edit = (changes) => writeFileSync(file, JSON.stringify({ ...plain, ...changes }));
  const steps = async (page, url) => {
    await openViewer(page, url, { planet: "plain", lat: 20, lon: 20, alt: plain.radius });

    await context.test("a misspelt key, as text", async () => {
      edit({ "<img src=x>": 1 });
      await waitForText(page, "footer", /not loaded: .*mine\.json.*<img src=x>/);
      assert.ok(await page.isVisible("#reload"));
      assert.ok(!(await page.textContent("footer")).includes(dirname(file)));
    });

    await context.test("a missing comma", async () => {
      writeFileSync(file, JSON.stringify(plain).replace(",", " "));
      await waitForText(page, "footer", /mine\.json.*JSON/);
    });

    await context.test("a smaller radius, which fills as much of the view", async () => {
      edit({ radius: 5000, max_level: 8, terrain: [] });
      await waitForText(page, "#position", /^20\.0+, 20\.0+, 5000\.0 m .* height 5000\.0 m/);
      assert.doesNotMatch(await page.textContent("footer"), /not loaded/);
    });

    await context.test("another id", async () => {
      edit({ id: "mine" });
      await waitForText(page, "[name=planet]", "mine");
      assert.equal(await page.inputValue("[name=planet]"), "mine");
      await page.waitForURL(/planet=mine&lat=20&/);
    });
  };
  const body = ({ url }) => inPage((page) => steps(page, url), WITH_FAILED_REQUESTS);
  await withDaemon({ planets: [file] }, body, { args: ["--watch"] });
});

test("the viewer takes any legal key, typed as it is or percent-encoded", () => {
  const key = "+a/b=c._~-+==";
  return withDaemon({ planets: [plain], keys: [key] }, ({ url }) =>
    inPage(async (page) => {
      for (const spelling of [key, encodeURIComponent(key)]) {
        await page.goto(`${url}/?key=${spelling}`);
        await viewerSettled(page);
        await pickMiddle(page);
        assert.match(await page.textContent("#curl"), /^curl -H "Authorization: Bearer \$KEY" -/);
      }
    }, SMALL_WINDOW),
  );
});
