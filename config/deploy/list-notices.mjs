// Prints the copyright notices and licences of the packages that went into a bundle.
// Usage: node list-notices.mjs ESBUILD_METAFILE, from the folder in which esbuild ran.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LEADING_COMMENT = /^(\/\/.*\n)+|^\/\*[\s\S]*?\*\//;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;

const read = (...parts) => readFileSync(join(...parts), "utf8").trim();

/** A package may carry a file by other authors, who are named only at the top of that file. */
function headerOf(path, folder) {
  const comment = read(path).match(LEADING_COMMENT)?.[0] ?? "";
  if (!/copyright/i.test(comment)) return [];
  return `${relative(folder, path)}:\n${comment.replace(/^[ /*]+|\*\/$/gm, "").trim()}`;
}

function noticeOf(folder, bundled) {
  const { name, version } = JSON.parse(read(folder, "package.json"));
  const licences = readdirSync(folder).filter((file) => LICENCE_FILE.test(file));
  if (licences.length === 0) throw new Error(`${name} is bundled, but has no licence file`);
  return [
    `==== ${name} ${version} ====`,
    ...bundled.flatMap((path) => headerOf(path, folder)),
    ...licences.sort().map((file) => read(folder, file)),
  ].join("\n\n");
}

const packages = new Map();
for (const { inputs } of Object.values(JSON.parse(read(process.argv[2])).outputs)) {
  for (const [path, { bytesInOutput }] of Object.entries(inputs)) {
    const folder = path.match(PACKAGE_FOLDER)?.[0];
    if (folder && bytesInOutput > 0) packages.getOrInsert(folder, []).push(path);
  }
}

console.log("planetd's viewer includes the software below. These terms cover only that software.");
for (const [folder, bundled] of packages) console.log(`\n${noticeOf(folder, bundled)}`);
