import { test } from "node:test";
import { run } from "../support/daemon.mjs";
import { assertNotices } from "../support/notices.mjs";

test("the viewer's script carries the notices of the code in it", () => {
  const script = String(run(["get", "/viewer.js"]).stdout);
  assertNotices(script.replace(/^\/\/ /gm, ""));
});
