// Headless Chromium, with software WebGL.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import { build } from "./daemon.mjs";

export const PATIENCE = { timeout: 240000, polling: 100 };
const STEP_MILLISECONDS = 60000;

// The GL driver's own remarks about its speed, which no page causes.
const DRIVER_NOISE = /GL Driver Message.*Performance/;

export function openBrowser() {
  const found = () => String(execFileSync("sh", ["-c", "command -v chromium"])).trim();
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? found(),
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
  });
}

/** `complaints` gathers console errors and warnings, and requests that leave this machine. */
export async function openPage(browser, width, height, options) {
  const page = await browser.newPage({ viewport: { width, height }, ...options });
  page.setDefaultTimeout(STEP_MILLISECONDS);
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(String(error)));
  page.on("console", (message) => {
    const serious = ["error", "warning"].includes(message.type());
    if (serious && !DRIVER_NOISE.test(message.text())) complaints.push(message.text());
  });
  page.on("request", (request) => {
    if (/^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url())) complaints.push(request.url());
  });
  return { page, complaints };
}

/**
 * Runs `body` in a page of its own, and fails on any complaint but those that match `expected`.
 * Other options are Playwright's.
 */
export async function inPage(
  browser,
  body,
  { width = 480, height = 320, expected, ...options } = {},
) {
  const { page, complaints } = await openPage(browser, width, height, options);
  try {
    await body(page);
  } finally {
    await page.close();
  }
  assert.deepEqual(
    complaints.filter((text) => !expected?.test(text)),
    [],
  );
}

/** Saves the picture under the build folder, and returns it decoded. */
export async function photograph(page, name) {
  const bytes = await page.screenshot({ timeout: PATIENCE.timeout });
  mkdirSync(join(build, "screenshots"), { recursive: true });
  writeFileSync(join(build, "screenshots", `${name}.png`), bytes);
  return PNG.sync.read(bytes);
}

/** Every view looks down far enough that the ground should fill its lower two thirds. */
export async function assertCovered(page, name, isBackground) {
  const { data } = await photograph(page, name);
  const shades = new Set();
  for (let at = 4 * Math.floor(data.length / 12); at < data.length; at += 4) {
    assert.ok(!isBackground(data[at], data[at + 1], data[at + 2]), `pixel ${at / 4} is background`);
    shades.add(data.readUInt32LE(at));
  }
  assert.ok(shades.size > 3, "the picture is blank");
}

export const isBlack = (...rgb) => Math.max(...rgb) < 4;
export const isMagenta = (red, green, blue) => Math.min(red, blue) - green > 80;
