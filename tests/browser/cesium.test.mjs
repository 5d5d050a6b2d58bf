// The real daemon in stock CesiumJS.
import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { LONG_WAIT } from "../support/browser.mjs";
import { bake } from "../support/commands.mjs";
import { folder, plain, withDaemon } from "../support/daemon.mjs";
import { assertAbove, assertAtLeast } from "../support/expect.mjs";
import { withStaticSite } from "../support/nginx.mjs";
import { assertCovered, isBlack, isMagenta, takeScreenshot } from "../support/screenshots.mjs";
import { daemon, inPage, pagesUrl } from "./setup.mjs";
import { heightsAt, placeOf, views } from "./views.mjs";

const overhead = { lat: 20, lon: 20, height: 300000, pitch: -90 };

/** Resolves to the deepest level that was loaded. A baked folder has no manifest to give `radii`. */
async function showInCesium(page, planetUrl, camera, { query = "", radii, pages = pagesUrl } = {}) {
  await page.goto(`${pages}/browser/cesium.html`);
  return page.evaluate((args) => show(...args), [planetUrl, query, camera, radii]);
}

for (const [index, { name, lat, lon, alt, pitch, level }] of views.entries()) {
  test(`CesiumJS: ${name}`, () =>
    inPage(async (page) => {
      const camera = { lat, lon, pitch, height: (await heightsAt(lat, lon)).top + alt };
      const query = ["", "?compression=meshopt", "?colors=vertex", ""][index];
      const deepest = await showInCesium(page, `${daemon.url}/v1/planets/terra`, camera, { query });
      assertAtLeast(deepest, level);
      await assertCovered(page, `cesium-${name}`, isMagenta);
    }));
}

test("CesiumJS: inside a cave", () =>
  inPage(async (page) => {
    const camera = { ...(await placeOf("grotto", "cave")), pitch: -20 };
    assertAtLeast(await showInCesium(page, `${daemon.url}/v1/planets/grotto`, camera), 7);
    await assertCovered(page, "cesium-cave", isMagenta);
  }));

test("CesiumJS streams with the manual's line for a key that has every legal sign", () => {
  const key = "a+b/c=d._~-==";
  const [, line] = readFileSync("docs/operations.md", "utf8").match(/^\| CesiumJS \| `(.*?)` \|$/m);
  const path = new Function("KEY", `return ${line};`)(key);
  return withDaemon({ planets: [plain], keys: [key] }, ({ url }) =>
    inPage(async (page) => {
      const query = new URL(path, url).search;
      assertAtLeast(await showInCesium(page, `${url}/v1/planets/plain`, overhead, { query }), 3);
    }),
  );
});

test("the manual's CesiumJS page shows lit ground", () =>
  inPage(async (page) => {
    await page.goto(`${pagesUrl}/manual.html`);
    await page.waitForFunction(() => window.widget?.scene.light.direction, null, LONG_WAIT);
    await page.evaluate(async () => {
      const tileset = widget.scene.primitives.get(0);
      const SETTLED_FRAMES = 10;
      let settledFrames = 0;
      while (settledFrames < SETTLED_FRAMES) {
        const loaded = tileset.tilesLoaded && tileset.statistics.numberOfTilesWithContentReady > 0;
        settledFrames = loaded ? settledFrames + 1 : 0;
        await new Promise(requestAnimationFrame);
      }
    });
    await page.addStyleTag({ content: ".cesium-widget-credits { display: none }" });
    await assertCovered(page, "cesium-manual", isBlack);
  }));

test("in CesiumJS, a distant sea stays blue", () =>
  inPage(async (page) => {
    const ocean = { ...plain, sea_level: 20000 };
    await withDaemon({ planets: [ocean] }, async ({ url }) => {
      await showInCesium(page, `${url}/v1/planets/plain`, { ...overhead, pitch: -17 });
      const { data, width, height } = await takeScreenshot(page, "cesium-sea");
      const [red, , blue] = data.subarray(4 * (width * (height / 2 + 8) + width / 2));
      assertAbove(blue, 1.5 * red, "blue");
    });
  }));

test("CesiumJS streams a baked folder from plain nginx", () => {
  const root = folder();
  bake({ planets: [plain] }, "--levels", "0-6", "--region", "19,19,21,21", "-o", root);
  for (const name of ["browser", "node_modules"])
    symlinkSync(join(process.cwd(), "tests", name), join(root, name));
  return withStaticSite(root, ({ url }) =>
    inPage(async (page) => {
      const options = { radii: { radius: plain.radius, polar_radius: plain.radius }, pages: url };
      assert.equal(await showInCesium(page, url, { ...overhead, height: 30000 }, options), 6);
      await assertCovered(page, "cesium-baked", isMagenta);
    }),
  );
});
