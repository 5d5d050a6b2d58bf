// `make bench`: each row beside its peer, as a Markdown table. ROWS="cold memory" picks rows.
import { cpus } from "node:os";
import { run } from "../support/daemon.mjs";
import * as allRoutes from "./all-routes.mjs";
import * as caves from "./caves.mjs";
import * as assets from "./exports.mjs";
import * as generation from "./generation.mjs";
import * as layers from "./layers.mjs";
import * as serving from "./serving.mjs";
import { beginReport } from "./support/report.mjs";
import * as terra from "./terra.mjs";

const rows = { ...generation, ...serving, ...terra, ...caves, ...layers, ...assets, ...allRoutes };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(rows);
if (!chosen.every((name) => name in rows)) {
  console.error(`The rows are: ${Object.keys(rows).join(" ")}`);
  process.exit(2);
}

console.log(`${String(run(["--version"]).stdout).trim()} on ${cpus().length} x ${cpus()[0].model}`);
if (!process.env.FASTNOISE2_LIB) {
  console.log("FASTNOISE2_LIB names no FastNoise2 shared library, so rows against F have no peer.");
}
beginReport();
for (const name of chosen) await rows[name]();
