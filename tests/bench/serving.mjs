// Serving cached tiles, against nginx serving the same bytes from files.
import { plain } from "../support/daemon.mjs";
import { range } from "../support/expect.mjs";
import * as rig from "./rig.mjs";

const URLS = 2000;
const PTILE = { suffix: "ptile", headers: {} };
const GZIPPED = { suffix: "r16?min=-1e5&max=1e5", headers: { "accept-encoding": "gzip" } };

// From nearly flat to very rough, so that one of them has tiles of the size that a row asks for.
const planets = range(64, (k) => ({
  ...rig.reseeded(plain),
  id: `p${k}`,
  terrain: [{ ...plain.terrain[0], amplitude: 30 * 1.16 ** k, gain: k < 48 ? 0.58 : 0.62 }],
}));

const pathsOn = ({ id }, suffix, count) =>
  range(count, () => `/v1/planets/${id}/height/${rig.drawTile(16)}.${suffix}`);

async function pathsOfSize(daemon, { suffix, headers }, size) {
  const misses = [];
  for (const planet of planets) {
    const { bytes } = await rig.allIn(daemon, pathsOn(planet, suffix, 64), headers);
    misses.push(Math.abs(bytes - size));
  }
  return pathsOn(planets[misses.indexOf(Math.min(...misses))], suffix, URLS);
}

async function compare(daemon, work, kind, size, least) {
  const paths = await pathsOfSize(daemon, kind, size);
  const options = { headers: Object.entries(kind.headers).map((pair) => pair.join(": ")) };
  const list = rig.listFile(paths);
  const rate = (server) => async () => (await rig.wrkPaths(server.url, list, options)).rate;
  await rig.withNginx(daemon, paths, kind.headers, async (nginx) => {
    await rig.flushed(daemon);
    const generated = await daemon.metric("generated_total");
    const [ours, peer] = await rig.alternate(rate(daemon), rate(nginx));
    if ((await daemon.metric("generated_total")) > generated) throw new Error("not all were hits");
    const name = `${work}, ${(nginx.bytes / 1000).toFixed(1)} KB`;
    rig.report(name, "req/s", ours, "nginx", peer, { least });
  });
}

export const memory = () =>
  rig.pinned({ planets }, async (daemon) => {
    for (const [size, least] of [
      [4000, 1.3],
      [40000, 1],
    ]) {
      await compare(daemon, "Memory hits, no `Accept-Encoding`", PTILE, size, least);
      await compare(daemon, "Memory hits, gzip", GZIPPED, size, least);
    }
  });

export const sqlite = () =>
  rig.pinned({ planets, cache: { memory_mb: 0 } }, (daemon) =>
    compare(daemon, "SQLite hits", PTILE, 40000, 1 / 3),
  );
