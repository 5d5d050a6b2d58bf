// `planetd bake` builds tilesets itself, and must cache exactly what the daemon would answer.
import assert from "node:assert/strict";
import { test } from "node:test";
import { configWithNewCache } from "../support/cache.mjs";
import { bake } from "../support/commands.mjs";
import { plain, withDaemon } from "../support/daemon.mjs";
import { sql } from "../support/files.mjs";
import { builtInPlanet } from "../support/planets.mjs";

for (const [planet, flags, level, deepest] of [
  [plain, ["--tiles", "tileset?compression=meshopt&skirts=0"], 4, /tileset(\/\d+){4}\.json\?/],
  [builtInPlanet("grotto"), [], 4, /tileset(\/-?\d+){5}\.json\?compression=meshopt$/],
]) {
  test(`the cache gets the daemon's own bytes for each tileset of ${planet.id}`, async () => {
    const config = { ...configWithNewCache(), planets: [planet] };
    bake(config, ...flags, "--levels", level, "--region", "20,20,20.1,20.1");
    const keys = sql(config.cache.path, "SELECT key FROM tiles").match(/^.*\/tileset.*$/gm);
    assert.ok(keys.some((key) => key.includes("/tileset.json")));
    assert.ok(keys.some((key) => deepest.test(key)));

    const answers = async (settings, generated) => {
      const bodies = [];
      await withDaemon(settings, async (daemon) => {
        for (const key of keys) bodies.push(await daemon.bytes(`/v1/planets/${key}`));
        assert.equal(await daemon.metric("generated_total"), generated);
      });
      return bodies;
    };
    assert.deepEqual(await answers(config, 0), await answers({ planets: [planet] }, keys.length));
  });
}
