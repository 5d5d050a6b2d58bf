// Where planetd writes, and what it leaves alone.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readlinkSync } from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { folder, plain, withDaemon } from "../support/daemon.mjs";

/** The files that a process has open. One may close while they are listed. */
const openFiles = ({ pid }) =>
  readdirSync(`/proc/${pid}/fd`).flatMap((descriptor) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${descriptor}`);
    } catch {
      return [];
    }
  });

test("a large answer waits in TMPDIR, in a file with no name", async () => {
  const TMPDIR = folder();
  const body = async (daemon) => {
    const url = `${daemon.url}/v1/planets/plain/patch/height.f32?lat=0&lon=0&samples=3000`;
    const [response] = await once(http.get(url), "response");
    assert.equal(response.statusCode, 200);
    assert.ok(openFiles(daemon.child).some((path) => path.startsWith(`${TMPDIR}/`)));
    assert.deepEqual(readdirSync(TMPDIR), []);
    await once(response.resume(), "end");
  };
  await withDaemon({ planets: [plain], cache: { disk_mb: 0 } }, body, { env: { TMPDIR } });
});
