// Commands on a disk that is too small.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { runWithConfig } from "../support/commands.mjs";
import { binary, folder, plain, writeTemporary } from "../support/daemon.mjs";

/** Runs a script in a small tmpfs that only it can see. `bake` there bakes height tiles. */
function onSmallDisk(size, script) {
  const setup = `mount -t tmpfs -o ${size} tmpfs "$DISK" && cd "$DISK" || exit
    exec 2>&1
    planetd() { "$PLANETD" "$@" --config "$CONFIG"; echo "exit $?"; }
    bake() { planetd bake plain --tiles height "$@"; }`;
  const env = { ...process.env, PLANETD: binary, CONFIG: writeTemporary(plain), DISK: folder() };
  const { stdout } = spawnSync("unshare", ["-rm", "sh", "-c", `${setup}\n${script}`], { env });
  return String(stdout ?? "");
}

const skip = onSmallDisk("size=1m", "echo yes") !== "yes\n" && "user namespaces are not allowed";
const exitsOf = (output) => [...output.matchAll(/^exit (\d+)/gm)].map(([, code]) => Number(code));

test("a dry run says that a bake cannot fit the disk", () => {
  const site = join(folder(), "not", "yet");
  const args = ["--levels", "0-18", "-o", site, "--dry-run"];
  const { status, stderr } = runWithConfig({ planets: [plain] }, "bake", "plain", ...args);
  assert.equal(status, 1);
  assert.match(stderr, /cannot fit the disk of .*yet: it needs about \d+ MB more, and \d+ MB are/);
  assert.ok(!existsSync(dirname(site)));
});

for (const [size, target, cause] of [
  ["size=2m", "-o site", /cannot fit the disk .* MB are free/],
  ["size=2m", "--cache new/tiles.db", /cannot fit the disk .* MB are free/],
  ["size=64m,nr_inodes=100", "-o site", /cannot fit the disk .* inodes are free/],
]) {
  test(`bake ${target} is refused on a disk of ${size}, and writes nothing`, { skip }, () => {
    const output = onSmallDisk(size, `bake --levels 0-2 ${target}; ls -A`);
    assert.match(output, cause);
    assert.match(output, /exit 1\n$/);
  });
}

for (const target of ["-o site", "--cache tiles.db"]) {
  test(`bake ${target} needs room only for what is left`, { skip }, () => {
    const output = onSmallDisk(
      "size=64m",
      `for shard in 1 2 3 4 5 6 7; do bake --levels 0-2 ${target} --shard $shard/8; done
      mount -o remount,size=$(($(du -sk . | cut -f1) + 2048))k "$DISK"
      bake --levels 0-2 --dry-run -o elsewhere
      bake --levels 0-2 ${target}`,
    );
    assert.deepEqual(exitsOf(output).slice(7), [1, 0], output);
  });
}

test("get -o leaves a file as it was when the disk is full", { skip }, () => {
  const script = "echo old >out; planetd get /v1/planets/plain/height/0/0/0/0.f32 -o out; cat out";
  assert.match(onSmallDisk("size=64k", script), /No space left on device\nexit 1\nold\n$/);
});
