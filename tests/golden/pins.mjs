// A planet's pin is its version, and a hash of the decoded answer to each request.
import { createHash } from "node:crypto";
import { decode } from "./decode.mjs";
import { planets } from "./planets.mjs";
import { locate, requestsOf, routesOf } from "./requests.mjs";

export const PINS_FILE = "tests/golden/pins.json";
export const config = {
  planets: planets.map(({ definition }) => definition),
  cache: { disk_mb: 0 },
};

const HASH_DIGITS = 12;
const PLACE_DECIMALS = 5;

// A planet lacks some routes, levels and options. It has no hash for those.
async function hashOf(daemon, path, { method, body }) {
  const answer = await daemon.request(path, { method, body });
  if (answer.status === 400 || answer.status === 404) return undefined;
  if (answer.status !== 200) throw new Error(`${path}: ${answer.status} ${answer.body}`);
  const hash = createHash("sha256");
  for (const part of decode(answer.headers["content-type"], answer.body)) hash.update(part);
  return hash.digest("hex").slice(0, HASH_DIGITS);
}

// It is rounded, because the last digits of a latitude and a longitude depend on libm.
function listedPoint(manifest, wanted) {
  const { lat, lon } = manifest.places.find(({ name }) => name === wanted);
  return { lat: Number(lat.toFixed(PLACE_DECIMALS)), lon: Number(lon.toFixed(PLACE_DECIMALS)) };
}

/** Asks the daemon for everything that pins one of `planets`. */
export async function observe(daemon, planet) {
  const root = `/v1/planets/${planet.definition.id}`;
  const manifest = await daemon.json(root);
  const places = {};
  for (const [name, given] of Object.entries(planet.places)) {
    const place = given.listed ? { ...given, ...listedPoint(manifest, given.listed) } : given;
    const sample = await daemon.json(`${root}/sample?lat=${place.lat}&lon=${place.lon}`);
    places[name] = locate(place, manifest, sample);
  }
  const hashes = {};
  for (const route of routesOf(await daemon.json("/openapi.json"))) {
    const requests = requestsOf(route, planet, places, manifest.radius);
    const found = await Promise.all(
      requests.map((request) => hashOf(daemon, `${root}/${request.target}`, request)),
    );
    for (const [k, { label }] of requests.entries()) hashes[label] = found[k];
  }
  return { version: manifest.version, hashes };
}

/** The pinned requests whose answers are different now, although the version is the same. */
export function changedUnderOneVersion(pinned, observed) {
  if (pinned?.version !== observed.version) return [];
  return Object.keys(observed.hashes).filter(
    (label) => label in pinned.hashes && pinned.hashes[label] !== observed.hashes[label],
  );
}

export const ADVICE =
  "Output changed while the planet's version did not, so caches would go on serving the old bytes. " +
  'Raise the revision of the code that changed: see "Versions" in docs/architecture.md.';
