// Operates the viewer's page, and reads what it shows.
import { LONG_WAIT } from "../support/browser.mjs";

/** Small, because software draws it. Flights end at once, as they do for people who ask for that. */
export const SMALL_WINDOW = { width: 320, height: 240, reducedMotion: "reduce" };
/** Smaller still, and with flights. */
export const TINY_WINDOW = { width: 160, height: 120 };

/** The viewer may say "complete" between two stages of loading, so that must hold for a while. */
const [SETTLED_CHECKS, CHECK_MILLISECONDS] = [3, 100];

/** Waits until the view has loaded. Resolves to the deepest level, or to a globe's triangles. */
export async function viewerSettled(page) {
  const text = () => document.getElementById("loading").textContent;
  let passed = 0;
  while (passed < SETTLED_CHECKS) {
    passed = /complete/.test(await page.evaluate(text)) ? passed + 1 : 0;
    await page.waitForFunction(`/complete/.test((${text})())`, null, LONG_WAIT);
    await page.waitForTimeout(CHECK_MILLISECONDS);
  }
  return Number((await page.evaluate(text)).match(/(\d+)(,| triangles)/)[1]);
}

export const goToView = (page, base, view) => page.goto(`${base}/#${new URLSearchParams(view)}`);

/** Loads the page afresh, and resolves as `viewerSettled` does. */
export async function openViewer(page, base, view) {
  await page.goto("about:blank");
  await goToView(page, base, view);
  return viewerSettled(page);
}

export const hidePanels = (page) => page.addStyleTag({ content: ".panel { display: none }" });

/** The view that the URL holds, with its numbers parsed. */
export function savedView(page) {
  const entries = [...new URLSearchParams(new URL(page.url()).hash.slice(1))];
  return Object.fromEntries(
    entries.map(([name, text]) => [name, Number.isNaN(+text) ? text : +text]),
  );
}

/** The read-out of the camera's place, in degrees and metres. */
export async function cameraPosition(page) {
  const text = await page.textContent("#position");
  const [, lat, lon, ...lengths] = text.match(/(\S+), (\S+), (\S+ k?m) above .* height (.*)/);
  const [alt, height] = lengths.map(
    (length) => Number.parseFloat(length) * (/km/.test(length) ? 1000 : 1),
  );
  return { lat: Number(lat), lon: Number(lon), alt, height };
}

/** Waits until an element has the text, whether or not its panel is open. */
export const waitForText = (page, selector, hasText) =>
  page.locator(selector, { hasText }).waitFor({ state: "attached" });

/** These two work whether or not the panel is open. */
export const selectInMenu = (page, name, value) =>
  page.selectOption(`[name=${name}]`, value, { force: true });
export const clickPlace = (page, place) =>
  page.dispatchEvent(`button:text-is("${place}")`, "click");

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to);
  await page.mouse.up();
}

/** Clicks the middle of the view, where the panels are hidden, and resolves to the tile's line. */
export async function pickMiddle(page) {
  await hidePanels(page);
  const { width, height } = page.viewportSize();
  await page.mouse.click(width / 2, height / 2);
  await waitForText(page, "#picked", "Tile");
  return page.textContent("#picked");
}
