// What one file of browser tests shares: a daemon with the built-in planets, a server of
// test pages, and a browser.
import assert from "node:assert/strict";
import { after } from "node:test";
import { openBrowser, openPage } from "../support/browser.mjs";
import { serve } from "../support/daemon.mjs";
import { serveTestPages } from "./page-server.mjs";

export const [daemon, browser] = await Promise.all([serve({}), openBrowser()]);
const pages = await serveTestPages(daemon);
export const pagesUrl = pages.url;

after(async () => {
  await browser.close();
  pages.close();
  await daemon.stop();
});

const contexts = new Map();

/**
 * Tests with the same options share a context, because Chromium opens a window for each, and that
 * is slow. A blank page keeps the window open between tests.
 */
async function contextFor(options) {
  const key = JSON.stringify(options);
  if (!contexts.has(key)) {
    contexts.set(key, await browser.newContext(options));
    await contexts.get(key).newPage();
  }
  return contexts.get(key);
}

/**
 * Runs `body` in a page of its own, and fails on any problem but those that match `expected`.
 * Other options are those of Playwright's contexts.
 */
export async function inPage(body, { width = 480, height = 320, expected, ...options } = {}) {
  const { page, problems } = await openPage(await contextFor(options), width, height);
  try {
    await body(page);
  } finally {
    await page.close();
  }
  assert.deepEqual(
    problems.filter((text) => !expected?.test(text)),
    [],
  );
}
