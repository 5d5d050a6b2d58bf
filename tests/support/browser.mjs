// Headless Chromium, with software WebGL.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Playwright's options for a wait in which a whole view is loaded and drawn in software. */
export const LONG_WAIT = { timeout: 240000, polling: 100 };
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

/** `problems` gathers console errors and warnings, and requests for any host but 127.0.0.1. */
export async function openPage(context, width, height) {
  const page = await context.newPage();
  await page.setViewportSize({ width, height });
  page.setDefaultTimeout(STEP_MILLISECONDS);
  const problems = [];
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("console", (message) => {
    const serious = ["error", "warning"].includes(message.type());
    if (serious && !DRIVER_NOISE.test(message.text())) problems.push(message.text());
  });
  page.on("request", (request) => {
    if (/^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url())) problems.push(request.url());
  });
  return { page, problems };
}
