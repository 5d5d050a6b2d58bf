// Screenshots of pages, and checks on their pixels.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { LONG_WAIT } from "./browser.mjs";
import { build } from "./daemon.mjs";
import { assertAbove } from "./expect.mjs";

/** A picture with no more colours than this shows no relief. */
const BLANK_COLOURS = 3;
/** In steps of a colour byte. */
const [BLACK_LIMIT, MAGENTA_MARGIN] = [4, 80];

/** Saves the picture under the build folder, and returns it decoded. */
export async function takeScreenshot(page, name) {
  const bytes = await page.screenshot({ timeout: LONG_WAIT.timeout });
  mkdirSync(join(build, "screenshots"), { recursive: true });
  writeFileSync(join(build, "screenshots", `${name}.png`), bytes);
  return PNG.sync.read(bytes);
}

/** Every view looks down far enough that the ground should fill its lower two thirds. */
export async function assertCovered(page, name, isBackground) {
  const { data } = await takeScreenshot(page, name);
  const shades = new Set();
  const pixels = data.length / 4;
  for (let at = 4 * Math.floor(pixels / 3); at < data.length; at += 4) {
    assert.ok(!isBackground(data[at], data[at + 1], data[at + 2]), `pixel ${at / 4} is background`);
    shades.add(data.readUInt32LE(at));
  }
  assertAbove(shades.size, BLANK_COLOURS, "the picture is blank");
}

export const isBlack = (...rgb) => Math.max(...rgb) < BLACK_LIMIT;
export const isMagenta = (red, green, blue) => Math.min(red, blue) - green > MAGENTA_MARGIN;
