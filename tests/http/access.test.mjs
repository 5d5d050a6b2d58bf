// Which names the daemon answers to, and whom it believes about a client's address.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkConfig } from "../support/commands.mjs";
import { agentAt, folder, plain, withDaemon } from "../support/daemon.mjs";
import { assertProblem } from "../support/expect.mjs";

const BASE = "/v1/planets/plain";

function assertHosts(config, allowed, refused) {
  return withDaemon({ planets: [plain], ...config }, async (daemon) => {
    for (const host of allowed) await daemon.bytes(BASE, { headers: { host } });
    for (const host of refused) {
      for (const method of ["GET", "POST", "OPTIONS"]) {
        assertProblem(await daemon.request(BASE, { method, headers: { host } }), 403, /"hosts"/);
      }
    }
  });
}

test("on loopback, a name that anyone could register is refused", () =>
  assertHosts(
    {},
    ["localhost", "LOCALHOST.:80", "game.localhost", "127.0.0.1:8080", "[::1]:1", "planetd"],
    ["rebound.example", "localhost.rebound.example:8080", "127.0.0.1.example.", "a.notlocalhost"],
  ));

test("public_url and hosts name more", async () => {
  const public_url = "https://Game.example:8443/terrain";
  await assertHosts({ public_url }, ["game.example", "game.example:8443"], ["game.example.org"]);
  await assertHosts(
    { public_url, hosts: ["a.example"] },
    ["A.example:1", "game.example"],
    ["b.example"],
  );
});

test("links that are made from a client's Host are never immutable", async () => {
  const tilejson = async (daemon) =>
    daemon.request(`${BASE}@${(await daemon.json(BASE)).version}/xyz/color.json`, {
      headers: { host: "chosen" },
    });
  const [own, fixed] = [
    await withDaemon({ planets: [plain] }, tilejson),
    await withDaemon({ planets: [plain], public_url: "https://game.example" }, tilejson),
  ];
  assert.match(JSON.parse(own.body).tiles[0], /^http:\/\/chosen\//);
  assert.equal(own.headers["cache-control"], "no-cache");
  assert.match(JSON.parse(fixed.body).tiles[0], /^https:\/\/game.example\//);
  assert.match(fixed.headers["cache-control"], /immutable/);
});

/** The client that the access log names for each pair of a peer and its X-Forwarded-For. */
async function clientsOf(config, cases) {
  const access_log = join(folder(), "access.log");
  await withDaemon({ planets: [plain], access_log, ...config }, async (daemon) => {
    for (const [k, [peer, chain]] of cases.entries()) {
      const headers = chain ? { "x-forwarded-for": chain } : {};
      await daemon.request(`/${k}`, { headers, agent: agentAt(peer, false) });
    }
  });
  const lines = readFileSync(access_log, "utf8").trim().split("\n").map(JSON.parse);
  return cases.map((_, k) => lines.find(({ url }) => url === `/${k}`).client);
}

test("X-Forwarded-For is believed from trusted proxies only", async () => {
  const public_url = "https://game.example";
  assert.deepEqual(await clientsOf({ public_url }, [["127.0.0.1", "192.0.2.1"]]), ["127.0.0.1"]);
  const cases = [
    ["127.0.0.3", "192.0.2.1", "127.0.0.3"],
    ["127.0.0.2", undefined, "127.0.0.2"],
    ["127.0.0.2", "192.0.2.1", "192.0.2.1"],
    ["127.0.0.2", "192.0.2.9, 192.0.2.1:443,198.51.100.7", "192.0.2.1"],
    ["127.0.0.2", ["192.0.2.1", "2001:db8:1::5", "198.51.100.127"], "192.0.2.1"],
    ["127.0.0.2", "192.0.2.1, 198.51.100.128", "198.51.100.128"],
    ["127.0.0.2", "[2001:db8:2::1]:80", "2001:db8:2::1"],
    ["127.0.0.2", "192.0.2.1, unknown, 198.51.100.7", "198.51.100.7"],
  ];
  const trusted_proxies = ["127.0.0.2", "198.51.100.0/25", "2001:db8:1::/48"];
  assert.deepEqual(
    await clientsOf({ trusted_proxies }, cases),
    cases.map(([, , client]) => client),
  );
});

test("bad hosts and proxies are refused with what is allowed", () => {
  for (const [key, value] of [
    ["hosts", "a.example"],
    ["hosts", ["https://a.example"]],
    ["trusted_proxies", ["10.0.0.0/33"]],
    ["trusted_proxies", ["10.0.0.0/"]],
    ["trusted_proxies", ["proxy.example"]],
  ]) {
    const { status, stderr } = checkConfig({ planets: [plain], [key]: value });
    assert.equal(status, 1);
    assert.match(stderr, RegExp(`${key}: must be a list of`));
  }
});
