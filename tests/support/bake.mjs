// Running `planetd bake`.
import assert from "node:assert/strict";
import { run, writeTemporary } from "./daemon.mjs";

export const command = (config, ...args) =>
  run([...args.map(String), "--config", writeTemporary(config)]);

/** Bakes the config's first planet, which must succeed, and returns the figures that it prints. */
export function bake(config, ...args) {
  const { status, stdout, stderr } = command(config, "bake", config.planets[0].id, ...args);
  assert.equal(status, 0, stderr);
  const [expected, mb, baked, kept] = String(stdout)
    .match(/about (\d+) tiles and (\S+) MB(?:\nbaked (\d+).*; (\d+))?/)
    .slice(1)
    .map(Number);
  return { expected, mb, baked, kept };
}
