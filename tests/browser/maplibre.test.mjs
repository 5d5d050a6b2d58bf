// The real daemon in MapLibre.
import { test } from "node:test";
import { assertAtLeast, near } from "../support/expect.mjs";
import { assertCovered, isMagenta } from "../support/screenshots.mjs";
import { daemon, inPage, pagesUrl } from "./setup.mjs";
import { heightsAt, views } from "./views.mjs";

const BASE = `${daemon.url}/v1/planets/terra`;

for (const { name, lat, lon, pitch, zoom } of views) {
  // Web Mercator ends at 85 degrees, so its pole is a little short of that.
  test(`MapLibre: ${name}`, () =>
    inPage(async (page) => {
      await page.goto(`${pagesUrl}/browser/maplibre.html`);
      const place = { lat: Math.min(lat, 84.5), lon };
      const { ground } = await heightsAt(place.lat, lon);
      const camera = { ...place, zoom, pitch: 90 + pitch, height: ground };
      const seen = await page.evaluate((args) => show(...args), [BASE, camera]);
      assertAtLeast(seen.deepest, zoom);
      near(seen.height, ground, Math.min(1500, 0.05 + 3e5 / 2 ** zoom));
      await assertCovered(page, `maplibre-${name}`, isMagenta);
    }));
}
