// The real daemon in MapLibre.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as b from "../support/browser.mjs";
import { near } from "../support/expect.mjs";
import { daemon, floorAt, inPage, site, views } from "./stage.mjs";

const P = `${daemon.url}/v1/planets/terra`;

for (const { name, lat, lon, pitch, zoom } of views) {
  // Web Mercator ends at 85 degrees, so its pole is a little short of that.
  test(`MapLibre: ${name}`, () =>
    inPage(async (page) => {
      await page.goto(`${site}/browser/maplibre.html`);
      const place = { lat: Math.min(lat, 84.5), lon };
      const { ground } = await floorAt(place.lat, lon);
      const camera = { ...place, zoom, pitch: 90 + pitch, height: ground };
      const seen = await page.evaluate((args) => show(...args), [P, camera]);
      assert.ok(seen.deepest >= zoom, `zoom ${seen.deepest}`);
      near(seen.height, ground, Math.min(1500, 0.05 + 3e5 / 2 ** zoom));
      await b.assertCovered(page, `maplibre-${name}`, b.isMagenta);
    }));
}
