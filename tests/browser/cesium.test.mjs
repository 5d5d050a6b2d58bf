// The real daemon in stock CesiumJS.
import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as b from "../support/browser.mjs";
import { folder, plain, run, withDaemon, writeTemporary } from "../support/daemon.mjs";
import { withStaticSite } from "../support/nginx.mjs";
import { daemon, floorAt, inPage, placeOf, site, views } from "./stage.mjs";

const P = `${daemon.url}/v1/planets/terra`;
const overhead = { lat: 20, lon: 20, height: 300000, pitch: -90 };

for (const [index, { name, lat, lon, alt, pitch, level }] of views.entries()) {
  test(`CesiumJS: ${name}`, () =>
    inPage(async (page) => {
      await page.goto(`${site}/browser/cesium.html`);
      const camera = { lat, lon, pitch, height: (await floorAt(lat, lon)).top + alt };
      const query = ["", "?compression=meshopt", "?colors=vertex", ""][index];
      const deepest = await page.evaluate((args) => show(...args), [P, query, camera]);
      assert.ok(deepest >= level, `level ${deepest}`);
      await b.assertCovered(page, `cesium-${name}`, b.isMagenta);
    }));
}

test("CesiumJS: inside a cave", () =>
  inPage(async (page) => {
    await page.goto(`${site}/browser/cesium.html`);
    const args = [
      `${daemon.url}/v1/planets/grotto`,
      "",
      { ...(await placeOf("grotto", "cave")), pitch: -20 },
    ];
    assert.ok((await page.evaluate((given) => show(...given), args)) >= 7);
    await b.assertCovered(page, "cesium-cave", b.isMagenta);
  }));

test("CesiumJS streams with the manual's line for a key that has every legal sign", () => {
  const key = "a+b/c=d._~-==";
  const [, line] = readFileSync("docs/operations.md", "utf8").match(/^\| CesiumJS \| `(.*?)` \|$/m);
  const path = new Function("KEY", `return ${line};`)(key);
  return withDaemon({ planets: [plain], keys: [key] }, ({ url }) =>
    inPage(async (page) => {
      await page.goto(`${site}/browser/cesium.html`);
      const args = [`${url}/v1/planets/plain`, new URL(path, url).search, overhead];
      assert.ok((await page.evaluate((given) => show(...given), args)) >= 3);
    }),
  );
});

test("the manual's CesiumJS page shows lit ground", () =>
  inPage(async (page) => {
    await page.goto(`${site}/manual.html`);
    await page.waitForFunction(() => window.widget?.scene.light.direction, null, b.PATIENCE);
    await page.evaluate(async () => {
      const tileset = widget.scene.primitives.get(0);
      for (let calm = 0; calm < 10; await new Promise(requestAnimationFrame)) {
        calm =
          tileset.tilesLoaded && tileset.statistics.numberOfTilesWithContentReady ? calm + 1 : 0;
      }
    });
    await page.addStyleTag({ content: ".cesium-widget-credits { display: none }" });
    await b.assertCovered(page, "cesium-manual", b.isBlack);
  }));

test("in CesiumJS, a distant sea stays blue", () =>
  inPage(async (page) => {
    const ocean = { ...plain, sea_level: 20000 };
    await withDaemon({ planets: [ocean] }, async ({ url }) => {
      await page.goto(`${site}/browser/cesium.html`);
      await page.evaluate(
        (given) => show(...given),
        [`${url}/v1/planets/plain`, "", { ...overhead, pitch: -17 }],
      );
      const { data, width, height } = await b.photograph(page, "cesium-sea");
      const [red, , blue] = data.subarray(4 * (width * (height / 2 + 8) + width / 2));
      assert.ok(blue > 1.5 * red, `red ${red}, blue ${blue}`);
    });
  }));

test("CesiumJS streams a baked folder from plain nginx", () => {
  const root = folder();
  const args = ["--levels", "0-6", "--region", "19,19,21,21", "--config", writeTemporary(plain)];
  assert.equal(run(["bake", "plain", "-o", root, ...args]).status, 0);
  for (const name of ["browser", "node_modules"])
    symlinkSync(join(process.cwd(), "tests", name), join(root, name));
  return withStaticSite(root, ({ url }) =>
    inPage(async (page) => {
      await page.goto(`${url}/browser/cesium.html`);
      const given = [
        url,
        "",
        { ...overhead, height: 30000 },
        { radius: 6371000, polar_radius: 6371000 },
      ];
      assert.equal(await page.evaluate((all) => show(...all), given), 6);
      await b.assertCovered(page, "cesium-baked", b.isMagenta);
    }),
  );
});
