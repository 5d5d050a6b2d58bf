// Rewrites the pins, unless output has changed under a version that is committed.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { withDaemon } from "../support/daemon.mjs";
import { ADVICE, changedUnderOneVersion, config, observe, PINS_FILE } from "./pins.mjs";
import { planets } from "./planets.mjs";

// Comparing with the last commit lets one raised revision cover all the work until the next.
const committed = JSON.parse(execFileSync("git", ["show", `HEAD:${PINS_FILE}`]));

const pins = {};
await withDaemon(config, async (daemon) => {
  for (const planet of planets) pins[planet.definition.id] = await observe(daemon, planet);
});

const refused = Object.entries(pins).flatMap(([id, pin]) =>
  changedUnderOneVersion(committed[id], pin).map((label) => `${id}: ${label}`),
);
if (refused.length > 0) {
  console.error([...refused, ADVICE].join("\n"));
  process.exit(1);
}
writeFileSync(PINS_FILE, `${JSON.stringify(pins, null, 1)}\n`);
