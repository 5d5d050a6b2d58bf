// Headless Chromium, with software WebGL.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import { build } from "./daemon.mjs";

export const PATIENCE = { timeout: 240000, polling: 100 };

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
export async function openPage(browser, width, height) {
  const page = await browser.newPage({ viewport: { width, height } });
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

/** Saves the picture under the build folder, and returns it decoded. */
export async function photograph(page, name) {
  const bytes = await page.screenshot({ timeout: PATIENCE.timeout });
  mkdirSync(join(build, "screenshots"), { recursive: true });
  writeFileSync(join(build, "screenshots", `${name}.png`), bytes);
  return PNG.sync.read(bytes);
}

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
