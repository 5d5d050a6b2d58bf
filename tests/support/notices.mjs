// Checks the third-party notices that are shipped with the viewer.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const WEB = "client-example/web";
const words = (text) => text.replace(/\s+/g, " ").trim();

/** The text must hold the whole licence of each package that the viewer depends on. */
export function assertNotices(text) {
  const { dependencies } = JSON.parse(readFileSync(`${WEB}/package.json`));
  for (const [name, version] of Object.entries(dependencies)) {
    const licence = readFileSync(`${WEB}/node_modules/${name}/LICENSE`, "utf8");
    assert.ok(text.includes(`${name} ${version}`), `the version of ${name}`);
    assert.ok(words(text).includes(words(licence)), `the licence of ${name}`);
  }
  assert.ok(/meshoptimizer.*MIT.*\n.*Copyright/.test(text), "the decoder within three.js");
  assert.ok(!text.includes("==== typescript"), "a tool that is not bundled");
}
