// Every route of every planet gives the output that is pinned for the planet's version.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { serve } from "../support/daemon.mjs";
import { ADVICE, changedUnderOneVersion, config, observe, PINS_FILE } from "./pins.mjs";
import { planets } from "./planets.mjs";
import { labelOf, routesOf } from "./requests.mjs";

const pins = JSON.parse(readFileSync(PINS_FILE));
const daemon = await serve(config);
after(() => daemon.stop());

for (const planet of planets) {
  const { id } = planet.definition;
  test(`${id} serves what is pinned`, async () => {
    const observed = await observe(daemon, planet);
    const changed = changedUnderOneVersion(pins[id], observed);
    assert.equal(changed.length, 0, [...changed, ADVICE].join("\n"));
    assert.ok(
      JSON.stringify(observed) === JSON.stringify(pins[id]),
      "The version or the list of requests is new. Run `make golden`, and commit the result.",
    );
  });
}

test("every route has a hash on some planet", async () => {
  const labels = Object.values(pins).flatMap(({ hashes }) => Object.keys(hashes));
  const pinned = new Set(labels.map((label) => label.replace(/(\?| at ).*/, "")));
  const routes = routesOf(await daemon.json("/openapi.json")).map(labelOf);
  assert.deepEqual(pinned, new Set(routes));
});

test("every type of layer has a planet of its own", async () => {
  const { definitions } = await daemon.json("/config.schema.json");
  for (const { properties } of definitions.layer.oneOf) {
    const type = properties.type.const;
    const layers = config.planets.find(({ id }) => id === type)?.terrain ?? [];
    assert.ok(
      layers.some((layer) => layer.type === type),
      `tests/golden/planets.mjs has no planet for ${type}`,
    );
  }
});

test("a hash may change or vanish only together with its planet's version", () => {
  const pinned = { version: "1", hashes: { same: "a", changed: "b", lost: "c" } };
  const hashes = { same: "a", changed: "x", lost: undefined, added: "d" };
  assert.deepEqual(changedUnderOneVersion(pinned, { version: "1", hashes }), ["changed", "lost"]);
  assert.deepEqual(changedUnderOneVersion(pinned, { version: "2", hashes }), []);
});
