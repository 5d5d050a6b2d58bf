// HTTP as clients and caches rely on it.
import assert from "node:assert/strict";
import http from "node:http";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { plain, withDaemon } from "../support/daemon.mjs";
import { assertProblem } from "../support/expect.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const daemon = await sharedDaemon({ planets: [plain] });
const BASE = "/v1/planets/plain";
const VERSIONED = `${BASE}@${(await daemon.json(BASE)).version}`;

test("gzip goes only to those who accept it, labelled, cold and cached", async () => {
  const cases = [
    [undefined, false],
    ["", false],
    ["identity", false],
    ["gzip;q=0", false],
    ["*, gzip ; q=0.000", false],
    ["br, notgzip", false],
    ["gzip", true],
    ["br;q=0, GZIP;q=0.5", true],
    ["deflate,*", true],
  ];
  for (const [x, [value, zipped]] of cases.entries()) {
    const headers = value === undefined ? {} : { "accept-encoding": value };
    const path = `${BASE}/height/0/9/${x}/0`;
    const replies = [];
    for (const _ of ["cold", "cached"])
      replies.push(await daemon.request(`${path}.f32`, { headers }));
    const expected = await daemon.bytes(`${path}.f32`);
    for (const reply of replies) {
      assert.equal(reply.headers["content-encoding"], zipped ? "gzip" : undefined, value);
      assert.match(reply.headers.vary, /Accept-Encoding/);
      assert.ok(expected.equals(zipped ? gunzipSync(reply.body) : reply.body));
    }
    const ptile = await daemon.request(`${path}.ptile`, { headers });
    assert.equal(ptile.headers["content-encoding"], undefined);
    assertProblem(await daemon.request(`${path}.gif`, { headers }), 404, /nothing/);
  }
});

test("HEAD has the headers of GET and no body", async () => {
  for (const path of [`${BASE}/mesh/1/5/5/5.glb`, BASE, "/healthz", "/readyz", "/nowhere"]) {
    const head = await daemon.request(path, { method: "HEAD" });
    const get = await daemon.request(path);
    assert.equal(head.body.length, 0);
    assert.equal(Number(head.headers["content-length"]), get.body.length);
    assert.deepEqual({ ...head.headers, date: 0 }, { ...get.headers, date: 0 });
  }
});

test("versioned answers are immutable and the rest revalidate, from one cached copy", async () => {
  for (const path of ["", "/height/2/2/2/2.ptile", "/height/2/2/2/2.ptile"]) {
    const [fixed, current] = [
      await daemon.request(VERSIONED + path),
      await daemon.request(BASE + path),
    ];
    assert.equal(fixed.headers["cache-control"], "public, max-age=31536000, immutable");
    assert.equal(current.headers["cache-control"], "no-cache");
    assert.equal(fixed.headers.etag, current.headers.etag);
  }
});

test("plain, weak and listed tags give 304, with the headers of the full answer", async () => {
  for (const path of [`${VERSIONED}/mesh/3/3/3/3.glb`, BASE, "/v1/planets"]) {
    const full = await daemon.request(path);
    const { etag } = full.headers;
    for (const tags of [etag, etag.slice(2), `"a", ${etag}, W/"b"`, "*"]) {
      const { status, headers, body } = await daemon.request(path, {
        headers: { "if-none-match": tags },
      });
      assert.deepEqual([status, body.length], [304, 0]);
      for (const name of ["etag", "vary", "cache-control", "content-length"]) {
        assert.equal(headers[name], full.headers[name]);
      }
    }
    const other = await daemon.request(path, { headers: { "if-none-match": '"other"' } });
    assert.equal(other.status, 200);
  }
});

test("a list that comes on several lines counts whole", async () => {
  const path = `${BASE}/height/3/3/3/3.f32`;
  const { etag } = (await daemon.request(path)).headers;
  const tags = { "if-none-match": ['"a"', etag, '"b"'] };
  assert.equal((await daemon.request(path, { headers: tags })).status, 304);
  const codings = { "accept-encoding": ["br", "gzip"] };
  assert.equal(
    (await daemon.request(path, { headers: codings })).headers["content-encoding"],
    "gzip",
  );
});

test("If-Match holds only as a wildcard, because all tags are weak", async () => {
  const path = `${BASE}/height/3/3/3/3.ptile`;
  const ask = (tag) => daemon.request(path, { headers: { "if-match": tag } });
  const { status, headers } = await ask("*");
  assert.equal(status, 200);
  for (const tag of ['"other"', headers.etag]) assertProblem(await ask(tag), 412, /strong ETag/);
});

test("a wildcard tag does not hide an error", async () => {
  const options = { headers: { "if-none-match": "*" } };
  assertProblem(
    await daemon.request(`${BASE}/height/0/0/0/0.png?min=2&max=1`, options),
    400,
    /min/,
  );
});

test("a 304 costs no generation", async () => {
  const path = `${BASE}/mesh/3/4/3/3.glb`;
  const headers = { "if-none-match": (await daemon.request(path)).headers.etag };
  await withDaemon({ planets: [plain] }, async (fresh) => {
    const reply = await fresh.request(path, { headers });
    assert.deepEqual([reply.status, reply.headers["content-length"]], [304, undefined]);
    assert.equal(await fresh.metric("generated_total"), 0);
  });
});

test("every spelling of a URL is one tile", async () => {
  const before = await daemon.metric("generated_total");
  const path = "height/1/1/1/1.png";
  const spellings = [
    `${BASE}/${path}?min=-100&max=100`,
    `${VERSIONED.replace("@", "%40")}/${path}?v=3&max=1e2&&%6din=-100.0&max=100`,
    `${daemon.url}${BASE}/${path}?min=-100&max=100`,
  ];
  const [first, ...rest] = await Promise.all(spellings.map((url) => daemon.bytes(url)));
  for (const body of rest) assert.ok(body.equals(first));
  assert.equal(await daemon.metric("generated_total"), before + 1);
  assert.ok(!first.equals(await daemon.bytes(`${BASE}/${path}?min=-100&max=101`)));
});

test("one connection outlives misses, errors, 304s and unwanted bodies", async () => {
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  const path = `${BASE}/height/4/4/4/4.ptile`;
  await daemon.request(path, { agent });
  const steps = [
    [`${BASE}/nothing`, {}, 404],
    [path, { headers: { "if-none-match": "*" } }, 304],
    [path, { method: "PUT", body: "x".repeat(1000) }, 405],
    [path, { method: "OPTIONS" }, 204],
    [path, { method: "HEAD" }, 200],
    [path, {}, 200],
  ];
  for (const [target, options, status] of steps) {
    const reply = await daemon.request(target, { agent, ...options });
    assert.deepEqual([reply.status, reply.reused], [status, true]);
  }
  agent.destroy();
});

test("other methods are refused with the ones allowed", async () => {
  const reply = await daemon.request(BASE, { method: "DELETE" });
  assertProblem(reply, 405, /GET, HEAD, OPTIONS, not DELETE/);
  assert.equal(reply.headers.allow, "GET, HEAD, OPTIONS");
});

async function assertCors(server, origin, expected) {
  const tile = `${BASE}/height/0/1/0/0.ptile`;
  const requests = [
    [tile],
    [tile],
    [tile, { "if-none-match": "*" }],
    ["/nowhere"],
    [tile, {}, "OPTIONS"],
  ];
  for (const [path, headers, method] of requests) {
    const reply = await server.request(path, { method, headers: { ...headers, origin } });
    assert.equal(reply.headers["access-control-allow-origin"], expected, `${origin} ${path}`);
    assert.equal(/Origin/.test(reply.headers.vary), expected !== "*");
  }
}

test("by default only loopback origins get CORS, on every kind of answer", async () => {
  for (const origin of ["http://localhost:5173", "https://127.0.0.2", "http://[::1]:80"]) {
    await assertCors(daemon, origin, origin);
  }
  const foreign = ["localhost.example.com", "127.0.0.1.example.com", "localhost:80@example.com"];
  for (const origin of ["null", ...foreign.map((host) => `http://${host}`)]) {
    await assertCors(daemon, origin, undefined);
  }
});

test("cors opens the daemon to listed origins, or to all", async () => {
  await withDaemon({ planets: [plain], cors: ["https://game.example"] }, async (server) => {
    await assertCors(server, "https://game.example", "https://game.example");
    await assertCors(server, "http://localhost", undefined);
  });
  await withDaemon({ planets: [plain], cors: "*" }, (server) =>
    assertCors(server, "https://any.example", "*"),
  );
});

test("public_url is the base of the manifest's links", () =>
  withDaemon({ planets: [plain], public_url: "https://cdn.example/terrain/" }, async (server) => {
    assert.equal(
      (await server.json(BASE)).urls.manifest,
      `https://cdn.example/terrain${VERSIONED}`,
    );
  }));
