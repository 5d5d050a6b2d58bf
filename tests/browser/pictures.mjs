// `make pictures`: remakes the README's pictures of terra, in the viewer.
import { hidePanels, openBrowser, openPage, openViewer, PATIENCE } from "../support/browser.mjs";
import { withDaemon } from "../support/daemon.mjs";

const METRES_PER_DEGREE = 111195;

// Each camera stands `back` metres south of a place, and looks north.
const shots = {
  orbit: { place: "river", back: 0, alt: 9500000, pitch: -90, sun: 35 },
  range: { place: "summit", back: 42000, alt: 2600, pitch: -9, sun: 22 },
  coast: { place: "coast", back: 9000, alt: 1800, pitch: -14, sun: 28 },
  river: { place: "river", back: 2600, alt: 450, pitch: -12, sun: 28 },
};

await withDaemon({}, async (daemon) => {
  const { places } = await daemon.json("/v1/planets/terra");
  const browser = await openBrowser();
  const { page } = await openPage(browser, 880, 520);
  for (const [name, { place, back, ...view }] of Object.entries(shots)) {
    const { lat, lon } = places.find((candidate) => candidate.name === place);
    await openViewer(page, daemon.url, { lat: lat - back / METRES_PER_DEGREE, lon, ...view });
    await hidePanels(page);
    await page.screenshot({
      path: `docs/images/${name}.jpg`,
      quality: 85,
      timeout: PATIENCE.timeout,
    });
  }
  await browser.close();
});
