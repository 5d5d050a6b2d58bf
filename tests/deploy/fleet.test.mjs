// Three daemons behind the shipped nginx config.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { agentAt, build, folder, plain, request, serve, slow, until } from "../support/daemon.mjs";
import { assertAbove, range } from "../support/expect.mjs";
import { withNginxOn } from "../support/nginx.mjs";
import { closeAll, freePort, sendUnread } from "../support/sockets.mjs";

const execute = promisify(execFile);
const BASE = "/terrain/v1/planets/plain";

/** Changes only addresses and paths, and switches on the lines for TLS. */
async function withFleet(extra, body) {
  const [port, securePort] = [await freePort(), await freePort()];
  const public_url = `http://127.0.0.1:${port}/terrain`;
  const nodes = await Promise.all(
    range(3, () =>
      serve({ planets: [plain], workers: 1, public_url, trusted_proxies: ["127.0.0.1"], ...extra }),
    ),
  );
  const configFor = (root) => {
    const names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
    const files = ["-keyout", join(root, "planetd.key"), "-out", join(root, "planetd.pem")];
    // An elliptic key is made far sooner than an RSA one.
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
    execFileSync("openssl", ["req", "-x509", ...key, ...names, ...files], { stdio: "ignore" });
    return readFileSync("config/deploy/nginx.conf", "utf8")
      .replace(/10\.0\.0\.(\d):8080/g, (_, k) => `127.0.0.1:${nodes[k - 1].port}`)
      .replace(/# (listen|ssl_)/g, "$1")
      .replace("listen 80", `listen 127.0.0.1:${port}`)
      .replace("listen 443", `listen 127.0.0.1:${securePort}`)
      .replace(/\/(run|var\/\w+\/nginx|etc\/ssl\/\w+)\//g, `${root}/`);
  };
  try {
    await withNginxOn(port, configFor, (proxy) => body({ ...proxy, port, nodes, securePort }));
  } finally {
    await Promise.all(nodes.map((node) => node.stop("SIGKILL")));
  }
}

const generated = (nodes) => Promise.all(nodes.map((node) => node.metric("generated_total")));

test("each tile is generated once in the fleet, and links and TLS work under the prefix", () =>
  withFleet({}, async ({ url, nodes, root, securePort }) => {
    const { urls, version } = JSON.parse((await request(url, BASE)).body);
    const hits = [];
    for (const planet of [`${BASE}@${version}`, BASE, `${BASE}@${version}`]) {
      const replies = await Promise.all(
        range(90, (x) => request(url, `${planet}/height/0/9/${x}/0.ptile`)),
      );
      assert.deepEqual(new Set(replies.map(({ status }) => status)), new Set([200]));
      hits.push(replies.filter(({ headers }) => headers["x-cache"] === "HIT").length);
    }
    assert.deepEqual(hits, [0, 0, 90]);
    const counts = await generated(nodes);
    assert.equal(counts[0] + counts[1] + counts[2], 90);
    // The shares follow from a hash of the nodes' ports, which differ from run to run.
    assertAbove(Math.min(...counts), 10, "the smallest share");

    const { tiles } = await (await fetch(urls.color_tilejson)).json();
    const { root: top } = await (await fetch(urls.tileset)).json();
    const links = [
      urls.mesh,
      tiles[0],
      new URL(top.children[0].content.uri, urls.tileset).href,
      `${url}/terrain/viewer.js`,
    ];
    for (const link of links)
      assert.equal((await fetch(link.replace(/{\w+}/g, "0"))).status, 200, link);
    assert.equal((await request(url, "/terrain/metrics")).status, 404);
    await execute("curl", [
      "-sSf",
      "--cacert",
      join(root, "planetd.pem"),
      `https://127.0.0.1:${securePort}${BASE}`,
    ]);
  }));

test("killing a node under wrk and a flight fails no request", () =>
  withFleet({}, async ({ url, nodes }) => {
    const template = `${BASE}/height/{face}/{level}/{x}/{y}.ptile`;
    const load = execute("wrk", [
      "-t1",
      "-c16",
      "-d4s",
      "--timeout",
      "20s",
      "-s",
      "tests/bench/tiles.lua",
      url,
      "--",
      template,
      16,
      3000,
    ]);
    const flight = execute(join(build, "planet-fly"), [url + BASE, "--seconds", 3]);
    await until(async () => (await generated(nodes))[1] > 100);
    await nodes[1].stop("SIGKILL");
    assert.doesNotMatch((await load).stdout, /Non-2xx|Socket errors/);
    assert.match((await load).stdout, /\d{3} requests in/);
    assert.equal((await flight).stderr, "");
    assert.match((await flight).stdout, /full detail .* level 20/);
  }));

test("the proxy neither keeps nor logs what a key protects", () =>
  withFleet({ keys: ["s3cret"] }, async ({ url, root }) => {
    const options = { headers: { authorization: "Bearer s3cret" } };
    const tile = `${BASE}@${JSON.parse((await request(url, BASE, options)).body).version}/height/0/0/0/0.ptile`;
    for (const _ of range(2)) {
      assert.equal((await request(url, tile, options)).headers["x-cache"], "MISS");
      assert.equal((await request(url, `${tile}?key=s3cret`)).headers["x-cache"], "MISS");
    }
    await request(url, `${BASE}&key=s3cret`);
    assert.equal((await request(url, tile)).status, 401);
    const log = () => readFileSync(join(root, "planetd-access.log"), "utf8");
    await until(() => /ptile 401 /.test(log()));
    assert.doesNotMatch(log(), /s3cret/);
  }));

const total = async (nodes, name) =>
  (await Promise.all(nodes.map((node) => node.metric(name)))).reduce((sum, value) => sum + value);

test("one client's flood of exports refuses only that client, and is dropped when it leaves", () =>
  withFleet({ planets: [plain, slow] }, async (proxy) => {
    const maps = range(215, (k) => `/terrain/v1/planets/slow/map/color.png?width=${16000 + k}`);
    const flood = await sendUnread(proxy, "127.0.0.2", maps);
    await until(() => flood.some((socket) => /^HTTP\/1.1 503/.test(socket.read() ?? "")));
    const options = { agent: agentAt("127.0.0.3", false) };
    const others = [...range(30, (x) => `height/0/9/${x}/1.ptile`), "map/color.png?width=64"];
    const replies = await Promise.all(
      others.map((path) => request(proxy.url, `${BASE}/${path}`, options)),
    );
    assert.deepEqual([...new Set(replies.map(({ status }) => status))], [200]);

    closeAll(flood);
    await until(async () => (await total(proxy.nodes, "abandoned_total")) > 3 * 64);
    assert.equal(await total(proxy.nodes, "generated_total"), others.length);
  }));

test("a client that does not read spends its own budget, behind the proxy too", () =>
  withFleet({}, async (proxy) => {
    const large = `${BASE}/patch/height.f32?lat=0&lon=0&samples=3000`;
    const [unread] = await sendUnread(proxy, "127.0.0.2", [large]);
    await until(async () => (await total(proxy.nodes, "spent_budgets")) === 1);
    const small = `${BASE}/patch/height.f32?lat=0&lon=0&samples=33`;
    assert.equal(
      (await request(proxy.url, small, { agent: agentAt("127.0.0.3", false) })).status,
      200,
    );
    assert.equal(await total(proxy.nodes, "spent_budgets"), 1);
    unread.destroy();
  }));

test("behind a stated CDN, each of its users is a client", () => {
  const access_log = join(folder(), "access.log");
  const trusted_proxies = ["127.0.0.1", "127.0.0.2"];
  return withFleet({ access_log, trusted_proxies }, async ({ url }) => {
    const headers = { "x-forwarded-for": "192.0.2.1", cookie: "a=b".padEnd(9000, "b") };
    const clients = () =>
      readFileSync(access_log, "utf8").match(/(?<="client":")[^"]*(?=.*plain)/g) ?? [];
    for (const [k, edge] of ["127.0.0.2", "127.0.0.3"].entries()) {
      assert.equal(
        (await request(url, BASE, { headers, agent: agentAt(edge, false) })).status,
        200,
      );
      await until(() => clients().length > k);
    }
    assert.deepEqual(clients(), ["192.0.2.1", "127.0.0.3"]);
  });
});

test("while nodes differ, each version is served by one that has it", () =>
  withFleet({}, async ({ url, nodes }) => {
    nodes[0].edit({ planets: [{ ...plain, seed: 8 }] });
    await nodes[0].reload();
    const { version } = await nodes[0].json("/v1/planets/plain");
    for (const x of range(12)) {
      assert.equal((await request(url, `${BASE}@${version}/height/0/9/${x}/0.ptile`)).status, 200);
    }
  }));
