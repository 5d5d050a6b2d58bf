// Synthesis and loading of the layers that terra lacks, each at two sizes.
import { randomHeightmap, reseeded } from "./support/inputs.mjs";
import { cpuMs, measure, withPinnedDaemon } from "./support/measuring.mjs";
import { report } from "./support/report.mjs";

export async function layers() {
  const stacks = {
    "craters, from 87 km": [{ type: "craters", largest: 87000 }],
    "craters, from 870 km": [{ type: "craters", largest: 870000 }],
    "deposition, 160 islands": [{ type: "deposition" }],
    "deposition, 1,600 islands": [{ type: "deposition", islands: 1600 }],
    "heightmap, 1 million pixels": [randomHeightmap(1440)],
    "heightmap, 10 million pixels": [randomHeightmap(4554)],
  };
  for (const [name, terrain] of Object.entries(stacks)) {
    const planet = reseeded({ id: "a", radius: 1737400, max_level: 20, terrain });
    const [coarse, fine] = [
      await measure("synthesis", 4, planet),
      await measure("synthesis", 20, planet),
    ];
    report(`Synthesis at level 20: ${name}`, "ms", fine, "level 4", coarse, { most: 1.3 });
    await withPinnedDaemon({ planets: [planet] }, (daemon) =>
      report("Loading it", "ms", cpuMs(daemon.child)),
    );
  }
}
