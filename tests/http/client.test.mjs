// The C client, through planet-fly.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { build, folder, launch, plain, serve, until } from "../support/daemon.mjs";
import * as f from "../support/formats.mjs";
import { closedShape } from "../support/meshes.mjs";

const moon = {
  id: "moon",
  radius: 3000,
  polar_radius: 2500,
  mapping: "s2",
  terrain: [{ type: "fbm", amplitude: 200 }],
};
const daemon = await serve({ planets: [plain, moon] });
after(() => daemon.stop());

function fly(url, ...args) {
  const child = launch(join(build, "planet-fly"), [url, ...args.map(String)]);
  const flight = { out: "", log: "" };
  child.stdout.on("data", (text) => {
    flight.out += text;
  });
  child.stderr.on("data", (text) => {
    flight.log += text;
  });
  flight.landed = once(child, "close").then(([code]) => ({ ...flight, code }));
  return flight;
}

async function landing(flight) {
  const { code, out, log } = await flight.landed;
  assert.equal(code, 0, log);
  const figure = (pattern) => Number(out.match(pattern)[1]);
  return {
    level: figure(/at level (\d+)/),
    version: out.match(/version (\w+)/)[1],
    shown: figure(/(\d+) tiles shown/),
    resident: figure(/(\d+) in memory/),
    loaded: figure(/(\d+) loaded/),
    requests: figure(/(\d+) requests/),
    cancelled: figure(/(\d+) cancelled/),
  };
}

function assertClosedSphere(path) {
  const { offsets, triangles, origin } = f.readObj(readFileSync(path));
  const { euler, volume, points } = closedShape(
    offsets.map((offset) => f.add(offset, origin)),
    triangles,
  );
  assert.deepEqual([euler, points], [2, offsets.length]);
  return volume;
}

for (const [planet, level, ...args] of [
  [plain, 20, "--cells", 4],
  [plain, 20, "--cells", 8, "--lat", 3, "--lon", 134.99999, "--batch"],
  [moon, 9, "--cells", 8, "--lat", -35, "--lon", 225],
]) {
  test(`the view of ${planet.id} ${args.join(" ")} is one watertight mesh`, async () => {
    const obj = join(folder(), "view.obj");
    const url = `${daemon.url}/v1/planets/${planet.id}`;
    const result = await landing(fly(url, "--seconds", 0, "--obj", obj, ...args));
    assert.equal(result.level, level);
    assert.equal(result.requests < result.loaded / 2, args.includes("--batch"));
    const ball = (4 / 3) * Math.PI * planet.radius ** 2 * (planet.polar_radius ?? planet.radius);
    assert.ok(Math.abs(assertClosedSphere(obj) / ball - 1) < 0.15);
  });
}

test("short of memory, the client gives up detail and stays whole", async () => {
  const obj = join(folder(), "view.obj");
  const args = ["--seconds", 0.5, "--memory-mb", 16, "--obj", obj, "--cells", 4];
  const { resident, level } = await landing(fly(`${daemon.url}/v1/planets/plain/`, ...args));
  assert.ok(resident * 257 * 257 * 4 <= 16 << 20 && level > 2 && level < 20);
  assertClosedSphere(obj);
});

for (const [name, seed, ...args] of [
  ["a restart", 7],
  ["a restart with a new planet", 8, "--batch"],
]) {
  test(`a flight survives ${name}`, async () => {
    const first = await serve({ planets: [plain] });
    const flight = fly(`${first.url}/v1/planets/plain`, "--seconds", 3, "--timeout", 60, ...args);
    await until(() => /level +2 /.test(flight.out));
    await first.stop("SIGKILL");
    await until(() => /trying again/.test(flight.log));
    await using second = await serve({
      planets: [{ ...plain, seed }],
      listen: `127.0.0.1:${first.port}`,
    });
    const { level, version } = await landing(flight);
    assert.deepEqual([level, version], [20, (await second.json("/v1/planets/plain")).version]);
  });
}

test("tiles come by versioned GETs, and those left behind are cancelled", async () => {
  // These tiles are wanted from 3,000 km up but not from the ground, and are never answered.
  const unanswered = /height\/[25]\/2\/0\/0/;
  const asked = [];
  const proxy = http.createServer(async (request, response) => {
    asked.push(`${request.method} ${request.url}`);
    if (!unanswered.test(request.url)) response.end(await daemon.bytes(request.url));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${proxy.address().port}/v1/planets/plain`;
  // On a busy machine, a short flight may leave orbit before it has asked for them.
  let cancelled = 0;
  for (
    let seconds = 4;
    seconds < 40 && !asked.some((line) => unanswered.test(line));
    seconds *= 3
  ) {
    ({ cancelled } = await landing(
      fly(url, "--seconds", seconds, "--lat", 0, "--lon", 30, "--error", 2, "--memory-mb", 400),
    ));
  }
  proxy.close();
  const stalled = asked.filter((line) => unanswered.test(line)).length;
  assert.ok(stalled > 0 && cancelled >= stalled, `${stalled} stalled, ${cancelled} cancelled`);
  assert.ok(
    asked.every((line) => /^GET \/v1\/planets\/plain(@\w+\/height\/[\d/]+\.ptile)?$/.test(line)),
  );
});

test("a wrong URL or option is named", async () => {
  const cases = [
    [[`${daemon.url}/v1/planets/none`, "--timeout", 0], /404: no planet is called "none"/],
    [[`${daemon.url}/v1/planets`, "--timeout", 0], /does not give a planet's manifest/],
    [[daemon.url, "--cells", 5], /--cells must be a power of two/],
  ];
  for (const [args, cause] of cases) {
    const { code, log } = await fly(...args).landed;
    assert.ok(code > 0);
    assert.match(log, cause);
  }
});
