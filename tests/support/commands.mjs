// Runs the subcommands of planetd on a config that is given as an object or as text.
import assert from "node:assert/strict";
import { run, writeTemporary } from "./daemon.mjs";

export const runWithConfig = (config, ...args) =>
  run([...args.map(String), "--config", writeTemporary(config)]);

export const checkConfig = (config) => run(["check", writeTemporary(config)]);

/** Runs `planetd get`, which must succeed, and parses its answer. */
export function getJson(config, path) {
  const { status, stdout, stderr } = runWithConfig(config, "get", path);
  assert.deepEqual([status, stderr], [0, ""]);
  return JSON.parse(stdout);
}

/** Bakes the config's first planet, which must succeed, and returns the figures that it prints. */
export function bake(config, ...args) {
  const { status, stdout, stderr } = runWithConfig(config, "bake", config.planets[0].id, ...args);
  assert.equal(status, 0, stderr);
  const [expected, mb, baked, kept] = String(stdout)
    .match(/about (\d+) tiles and (\S+) MB(?:\nbaked (\d+).*; (\d+))?/)
    .slice(1)
    .map(Number);
  return { expected, mb, baked, kept };
}
