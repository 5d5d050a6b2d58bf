// The definitions that `terra` and `isles` had in release 0.1.0 still give that release's heights.
//
// The fixture has the start of the SHA-256 of each `.f32` tile as 0.1.0 served it: the six faces, and
// tiles of many levels at each of the manifest's places. Never make it again.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { withDaemon } from "../support/daemon.mjs";
import { erodedIsles, erodedTerra } from "../support/planets.mjs";

const released = JSON.parse(readFileSync("tests/fixtures/0.1.0/built-in-heights.json"));

for (const [name, planet] of Object.entries({ terra: erodedTerra, isles: erodedIsles })) {
  test(`the 0.1.0 definition of ${name} keeps its heights, bit for bit`, () =>
    withDaemon({ planets: [planet] }, async (daemon) => {
      for (const [tile, hash] of Object.entries(released[name])) {
        const heights = await daemon.bytes(`/v1/planets/${planet.id}/height/${tile}.f32`);
        const found = createHash("sha256").update(heights).digest("hex");
        assert.equal(found.slice(0, hash.length), hash, tile);
      }
    }));
}
