// Works the viewer's page, and reads what it says.
import { PATIENCE } from "../support/browser.mjs";

/** Small, because software draws it. Flights end at once, as they do for people who ask for that. */
export const QUICK = { width: 320, height: 240, reducedMotion: "reduce" };

/** Resolves, with the deepest level or a globe's triangles, once the viewer has all that its view needs. */
export async function viewerSettled(page) {
  const text = () => document.getElementById("loading").textContent;
  for (let calm = 0; calm < 3; await page.waitForTimeout(100)) {
    calm = /complete/.test(await page.evaluate(text)) ? calm + 1 : 0;
    await page.waitForFunction(`/complete/.test((${text})())`, null, PATIENCE);
  }
  return Number((await page.evaluate(text)).match(/(\d+)(,| triangles)/)[1]);
}

export async function openViewer(page, base, view) {
  await page.goto("about:blank");
  await page.goto(`${base}/#${new URLSearchParams(view)}`);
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
export async function position(page) {
  const text = await page.textContent("#position");
  const [, lat, lon, ...lengths] = text.match(/(\S+), (\S+), (\S+ k?m) above .* height (.*)/);
  const [alt, height] = lengths.map(
    (length) => Number.parseFloat(length) * (/km/.test(length) ? 1000 : 1),
  );
  return { lat: Number(lat), lon: Number(lon), alt, height };
}

/** Waits until an element has the text, whether or not its panel is open. */
export const said = (page, selector, hasText) =>
  page.locator(selector, { hasText }).waitFor({ state: "attached" });

/** These two work whether or not the panel is open. */
export const choose = (page, name, value) =>
  page.selectOption(`[name=${name}]`, value, { force: true });
export const press = (page, place) => page.dispatchEvent(`button:text-is("${place}")`, "click");

/** Clicks the middle of the view, where the panels are hidden, and resolves to the tile's line. */
export async function pickMiddle(page) {
  await hidePanels(page);
  const { width, height } = page.viewportSize();
  await page.mouse.click(width / 2, height / 2);
  await said(page, "#picked", "Tile");
  return page.textContent("#picked");
}
