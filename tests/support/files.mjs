// Looking at the files that a command leaves.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const sql = (path, query) => String(execFileSync("sqlite3", [path, query])).trim();

/** The paths of all files under a folder, relative to it. */
export const filesIn = (root) =>
  String(execFileSync("find", [root, "-ignore_readdir_race", "-type", "f", "-printf", "%P\n"]))
    .split("\n")
    .filter(Boolean)
    .sort();

/** Each file's path, with a hash of its bytes. */
export const snapshot = (root) =>
  filesIn(root).map((name) => `${name} ${hash("sha1", readFileSync(join(root, name)))}`);
