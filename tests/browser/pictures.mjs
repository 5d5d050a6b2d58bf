// `make pictures`: remakes the manual's pictures in the viewer. PICTURES="cave arch" picks some.

import { LONG_WAIT, openBrowser, openPage } from "../support/browser.mjs";
import { withDaemon } from "../support/daemon.mjs";
import { hidePanels, openViewer } from "./viewer-page.mjs";

// Each camera stands `back` metres south of a place, and looks north.
const shots = {
  orbit: { place: "river", back: 0, alt: 9500000, pitch: -90, sun: 35 },
  range: { place: "summit", back: 42000, alt: 2600, pitch: -9, sun: 12 },
  coast: { place: "coast", back: 9000, alt: 1800, pitch: -14, sun: 28 },
  river: { place: "river", back: 2600, alt: 450, pitch: -12, sun: 28 },
  luna: { planet: "luna", at: { lat: 17, lon: -166 }, back: 0, alt: 100000, pitch: -60, sun: 15 },
  isles: { planet: "isles", place: "summit", back: 42000, alt: 9000, pitch: -30, sun: 30 },
  arch: {
    planet: "grotto",
    at: { lat: 12.6215, lon: -79.4118, height: 25.5 },
    back: 0,
    pitch: -17,
    sun: 40,
    atmosphere: 0,
  },
  cave: {
    planet: "grotto",
    at: { lat: 12.6215, lon: -79.4118, height: -73.6 },
    back: 0,
    pitch: 4,
    heading: 268,
  },
};

await withDaemon({}, async (daemon) => {
  const browser = await openBrowser();
  const { page } = await openPage(await browser.newContext(), 880, 520);
  for (const name of process.env.PICTURES?.split(" ") ?? Object.keys(shots)) {
    const { planet = "terra", at, place, back, ...view } = shots[name];
    const { places, radius } = await daemon.json(`/v1/planets/${planet}`);
    const { lat, lon, height } = at ?? places.find((candidate) => candidate.name === place);
    const south = ((back / radius) * 180) / Math.PI;
    await openViewer(page, daemon.url, { planet, lat: lat - south, lon, height, ...view });
    await hidePanels(page);
    await page.screenshot({
      path: `docs/images/${name}.jpg`,
      quality: 85,
      timeout: LONG_WAIT.timeout,
    });
  }
  await browser.close();
});
