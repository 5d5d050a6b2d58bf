// The real daemon in the viewer, in stock CesiumJS and in MapLibre.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createReadStream, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import http from "node:http";
import { extname, join } from "node:path";
import { after, test } from "node:test";
import * as b from "../support/browser.mjs";
import { folder, plain, run, serve, withDaemon, writeTemporary } from "../support/daemon.mjs";
import { near } from "../support/expect.mjs";
import { fromLatLon, scale } from "../support/formats.mjs";
import { withStaticSite } from "../support/nginx.mjs";

const daemon = await serve({});
const browser = await b.openBrowser();
const P = `${daemon.url}/v1/planets/terra`;

// Serves the test pages from another origin, and the daemon again under a path prefix.
const types = { ".html": "text/html", ".css": "text/css", ".mjs": "text/javascript" };
const pages = http.createServer((request, response) => {
  if (request.url.startsWith("/terrain/")) {
    const path = request.url.slice("/terrain".length);
    http.get(daemon.url + path, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    return;
  }
  if (request.url === "/manual.html") {
    const [, listing] = readFileSync("docs/clients.md", "utf8").match(/```html\n(.*?)```/s);
    response
      .writeHead(200, { "content-type": "text/html" })
      .end(listing.replace("http://127.0.0.1:8080", daemon.url));
    return;
  }
  const { pathname } = new URL(request.url, daemon.url);
  response.setHeader("content-type", types[extname(pathname)] ?? "text/javascript");
  createReadStream(join("tests", pathname))
    .on("error", () => response.writeHead(404).end())
    .pipe(response);
});
await once(pages.listen(0, "127.0.0.1"), "listening");
const site = `http://127.0.0.1:${pages.address().port}`;

after(async () => {
  await browser.close();
  pages.close();
  await daemon.stop();
});

const summit = (await daemon.json("/v1/planets/terra")).places[0];
const GROTTO = "/v1/planets/grotto";
const cave = (await daemon.json(GROTTO)).places.find(({ name }) => name === "cave");
const views = [
  { name: "orbit", lat: 10, lon: 20, alt: 2500000, pitch: -90, level: 1, zoom: 3 },
  { name: "corner", lat: 35.26439, lon: 45, alt: 3000, pitch: -70, level: 11, zoom: 13 },
  { name: "pole", lat: 90, lon: 0, alt: 20000, pitch: -90, level: 8, zoom: 7 },
  { name: "ground", lat: summit.lat, lon: summit.lon, alt: 2, pitch: -60, level: 21, zoom: 22 },
];

async function floorAt(lat, lon) {
  const found = await daemon.json(`/v1/planets/terra/sample?lat=${lat}&lon=${lon}`);
  return { ground: found.height, top: found.water_height ?? found.height };
}

/** Every view looks down far enough that the ground should fill its lower two thirds. */
async function assertCovered(page, name, isBackground) {
  const { data } = await b.photograph(page, name);
  const shades = new Set();
  for (let at = 4 * Math.floor(data.length / 12); at < data.length; at += 4) {
    assert.ok(!isBackground(data[at], data[at + 1], data[at + 2]), `pixel ${at / 4} is background`);
    shades.add(data.readUInt32LE(at));
  }
  assert.ok(shades.size > 3, "the picture is blank");
}

const isBlack = (...rgb) => Math.max(...rgb) < 4;
const isMagenta = (red, green, blue) => Math.min(red, blue) - green > 80;

async function inPage(body) {
  const { page, complaints } = await b.openPage(browser, 480, 320);
  await body(page);
  await page.close();
  assert.deepEqual(complaints, []);
}

for (const [index, { name, lat, lon, alt, pitch, level, zoom }] of views.entries()) {
  test(`the viewer: ${name}`, () =>
    inPage(async (page) => {
      const deepest = await b.openViewer(page, daemon.url, { lat, lon, alt, pitch, atmosphere: 0 });
      assert.ok(deepest >= level, `level ${deepest}`);
      await b.hidePanels(page);
      await assertCovered(page, `viewer-${name}`, isBlack);
    }));

  test(`CesiumJS: ${name}`, () =>
    inPage(async (page) => {
      await page.goto(`${site}/browser/cesium.html`);
      const camera = { lat, lon, pitch, height: (await floorAt(lat, lon)).top + alt };
      const query = ["", "?compression=meshopt", "?colors=vertex", ""][index];
      const deepest = await page.evaluate((args) => show(...args), [P, query, camera]);
      assert.ok(deepest >= level, `level ${deepest}`);
      await assertCovered(page, `cesium-${name}`, isMagenta);
    }));

  // Web Mercator ends at 85 degrees, so its pole is a little short of that.
  test(`MapLibre: ${name}`, () =>
    inPage(async (page) => {
      await page.goto(`${site}/browser/maplibre.html`);
      const place = { lat: Math.min(lat, 84.5), lon };
      const { ground } = await floorAt(place.lat, lon);
      const camera = { ...place, zoom, pitch: 90 + pitch, height: ground };
      const seen = await page.evaluate((args) => show(...args), [P, camera]);
      assert.ok(seen.deepest >= zoom, `zoom ${seen.deepest}`);
      near(seen.height, ground, Math.min(1500, 0.05 + 3e5 / 2 ** zoom));
      await assertCovered(page, `maplibre-${name}`, isMagenta);
    }));
}

test("under a path prefix, the viewer picks tiles, moves, and keeps its view in the URL", () =>
  inPage(async (page) => {
    await b.openViewer(page, `${site}/terrain`, { lat: 0, lon: 0, alt: 3e6, show: "plates" });
    await page.mouse.click(300, 160);
    const curl = await page.locator("#curl:not(:empty)").textContent();
    assert.match(
      curl,
      /^curl -O http.*\/terrain\/v1\/planets\/terra@\w+\/mesh\/0\/\d\/\d\/\d\.glb$/,
    );
    assert.equal((await fetch(curl.split(" ")[2])).status, 200);

    await page.mouse.move(400, 60);
    await page.mouse.down();
    await page.mouse.move(400, 120);
    await page.mouse.up();
    await page.selectOption("[name=show]", "levels");
    await page.check("[name=wireframe]");
    await page.waitForURL(/lat=[1-9].*wireframe=1/);
    await b.viewerSettled(page);
    await b.photograph(page, "viewer-overlays");
  }));

test("the viewer's camera stops above the ground", () =>
  inPage(async (page) => {
    await page.goto(`${daemon.url}/#lat=${summit.lat}&lon=${summit.lon}&alt=9000000`);
    await page.locator("#position:not(:empty)").waitFor();
    await page.mouse.move(400, 60);
    await page.mouse.wheel(0, -20000);
    const { top } = await floorAt(summit.lat, summit.lon);
    const expected = `1.0 m above the ground, height ${(top + 1).toFixed(1)} m`;
    await page.locator("#position", { hasText: expected }).waitFor(b.PATIENCE);
  }));

test("the viewer flies to the planet's places", () =>
  inPage(async (page) => {
    const { lat, lon } = (await daemon.json("/v1/planets/terra")).places[2];
    await b.openViewer(page, daemon.url, { show: "biomes" });
    await page.click("button:text('river')");
    await page.waitForURL(/alt=19\d\d\b/, b.PATIENCE);
    await b.viewerSettled(page);
    await b.photograph(page, "viewer-biomes");
    near((await page.textContent("#position")).split(", ", 2).map(Number), [lat, lon], 0.2);
  }));

test("CesiumJS: inside a cave", () =>
  inPage(async (page) => {
    await page.goto(`${site}/browser/cesium.html`);
    const args = [daemon.url + GROTTO, "", { ...cave, pitch: -20 }];
    assert.ok((await page.evaluate((given) => show(...given), args)) >= 7);
    await assertCovered(page, "cesium-cave", isMagenta);
  }));

test("the viewer flies into a cave, whose floor stops the camera", () =>
  inPage(async (page) => {
    const height = async () =>
      Number((await page.textContent("#position")).match(/height (\S+)/)[1]);
    await b.openViewer(page, daemon.url, { planet: "grotto", ...cave, alt: 3000 });
    await page.click("button:text('cave')");
    await page.waitForURL(/alt=-/, b.PATIENCE);
    assert.ok((await b.viewerSettled(page)) >= 7);
    near(await height(), cave.height, 0.2);

    await b.hidePanels(page);
    await assertCovered(page, "viewer-cave", isBlack);
    await page.$eval("canvas", (canvas) => {
      for (let turn = 0; turn < 16; turn++)
        canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: -3000 }));
    });
    await b.viewerSettled(page);
    const [lat, lon] = (await page.textContent("#position")).split(", ", 2).map(Number);
    const up = fromLatLon(lat, lon);
    const rays = [{ origin: scale(up, 1000 + (await height())), direction: scale(up, -1) }];
    const options = { method: "POST", body: JSON.stringify({ rays }) };
    const [floor] = (await daemon.json(`${GROTTO}/raycast`, options)).hits;
    assert.ok(floor.distance > 0 && floor.distance < 6, `${floor.distance} m above the floor`);
  }));

test("the viewer shows each grid, at the detail asked for", () =>
  inPage(async (page) => {
    await b.openViewer(page, daemon.url, { planet: "grotto", grid: "voxel", detail: 0, alt: 500 });
    const grids = {
      ico: [2, 320],
      uv: [9, 288],
      normalized: [5, 300],
      spherified: [6, 432],
      goldberg: [2, 960],
      delaunay: [200, 396],
      voronoi: [100, 588],
    };
    for (const [grid, [detail, triangles]] of Object.entries(grids)) {
      await page.selectOption("[name=grid]", grid);
      await page.fill("[name=detail]", String(detail));
      await page
        .locator("#loading", { hasText: `${triangles} triangles, complete` })
        .waitFor(b.PATIENCE);
    }
    await page.fill("[name=jitter]", "1");
    await page.locator("#curl", { hasText: "jitter=1" }).waitFor();
    await b.viewerSettled(page);
    await b.hidePanels(page);
    const { data, width, height } = await b.photograph(page, "viewer-grid");
    assert.ok(data[4 * (width * (height / 2) + width / 2) + 1] > 40);
  }));

const overhead = { lat: 20, lon: 20, height: 300000, pitch: -90 };

test("with a key, CesiumJS streams, and the viewer follows an edit of the planet", () => {
  const file = writeTemporary(plain);
  const body = (locked) =>
    inPage(async (page) => {
      await page.goto(`${site}/browser/cesium.html`);
      const args = [`${locked.url}/v1/planets/plain`, "?key=k-1", overhead];
      assert.ok((await page.evaluate((given) => show(...given), args)) >= 3);

      await page.goto(`${locked.url}/?key=k-1#lat=20&lon=20&alt=300000`);
      assert.ok((await b.viewerSettled(page)) >= 3);
      writeFileSync(file, JSON.stringify({ ...plain, terrain: [] }));
      await page
        .locator("#position", { hasText: /^20\.0+, 20\.0+, .* height 300\.0 km/ })
        .waitFor(b.PATIENCE);
    });
  return withDaemon({ planets: [file], keys: ["k-1"] }, body, { args: ["--watch"] });
});

test("the viewer follows a planet that is renamed", () => {
  const file = writeTemporary(plain);
  const body = async ({ url }) => {
    const { page } = await b.openPage(browser, 240, 160);
    await b.openViewer(page, url, { planet: "plain", lat: 20 });
    writeFileSync(file, JSON.stringify({ ...plain, id: "mine" }));
    await page.locator("[name=planet]", { hasText: "mine" }).waitFor(b.PATIENCE);
    assert.equal(await page.inputValue("[name=planet]"), "mine");
    assert.match(page.url(), /lat=20\b/);
    await page.close();
  };
  return withDaemon({ planets: [file] }, body, { args: ["--watch"] });
});

test("the manual's CesiumJS page shows lit ground", () =>
  inPage(async (page) => {
    await page.goto(`${site}/manual.html`);
    await page.waitForFunction(() => window.widget?.scene.light.direction, null, b.PATIENCE);
    await page.evaluate(async () => {
      const tileset = widget.scene.primitives.get(0);
      for (let calm = 0; calm < 10; await new Promise(requestAnimationFrame)) {
        calm =
          tileset.tilesLoaded && tileset.statistics.numberOfTilesWithContentReady ? calm + 1 : 0;
      }
    });
    await page.addStyleTag({ content: ".cesium-widget-credits { display: none }" });
    await assertCovered(page, "cesium-manual", isBlack);
  }));

test("in CesiumJS, a distant sea stays blue", () =>
  inPage(async (page) => {
    const ocean = { ...plain, sea_level: 20000 };
    await withDaemon({ planets: [ocean] }, async ({ url }) => {
      await page.goto(`${site}/browser/cesium.html`);
      await page.evaluate(
        (given) => show(...given),
        [`${url}/v1/planets/plain`, "", { ...overhead, pitch: -17 }],
      );
      const { data, width, height } = await b.photograph(page, "cesium-sea");
      const [red, , blue] = data.subarray(4 * (width * (height / 2 + 8) + width / 2));
      assert.ok(blue > 1.5 * red, `red ${red}, blue ${blue}`);
    });
  }));

test("CesiumJS streams a baked folder from plain nginx", () => {
  const root = folder();
  const args = ["--levels", "0-6", "--region", "19,19,21,21", "--config", writeTemporary(plain)];
  assert.equal(run(["bake", "plain", "-o", root, ...args]).status, 0);
  for (const name of ["browser", "node_modules"])
    symlinkSync(join(process.cwd(), "tests", name), join(root, name));
  return withStaticSite(root, ({ url }) =>
    inPage(async (page) => {
      await page.goto(`${url}/browser/cesium.html`);
      const given = [
        url,
        "",
        { ...overhead, height: 30000 },
        { radius: 6371000, polar_radius: 6371000 },
      ];
      assert.equal(await page.evaluate((all) => show(...all), given), 6);
      await assertCovered(page, "cesium-baked", isMagenta);
    }),
  );
});
