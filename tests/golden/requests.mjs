// The requests that pin one planet. They follow from the routes and parameters in OpenAPI.
import { fromLatLon, scale } from "../support/formats.mjs";

const PREFIX = "/v1/planets/{planet}";
const TILE_CELLS = 256;
const MESH_EXTRA_LEVELS = 2;

// Exports and views are kept small, so that they are quick.
const SMALL = { width: 66, samples: 33, detail: 3, alt: 30, pixels: 300 };

// What is tried for each numeric parameter, and for the choices that need another parameter.
const fibonacci = { base: "voronoi", detail: 150 };
const TRIALS = {
  min: { min: -50 },
  max: { max: 700 },
  level: { level: 3 },
  heading: { heading: 40 },
  pitch: { pitch: -20 },
  fov: { fov: 30 },
  aspect: { aspect: 0.5, heading: 40 },
  error: { error: 9 },
  size: { size: 700 },
  radius: { radius: 2 },
  exaggeration: { exaggeration: 3 },
  jitter: { jitter: 0.9, ...fibonacci },
  "centers=centroid": fibonacci,
  "base=voronoi": fibonacci,
  "base=delaunay": { detail: 150 },
  "base=voxel": { detail: 0 },
};

// These repeat the samples of another format, so one place is enough.
const SECOND_FORMATS = /\.(f32|r16|obj|jpg)$|^height.*png$|^patch.(?!height.png|color)/;

export const routesOf = (openapi) =>
  Object.entries(openapi.paths)
    .filter(([path]) => path.startsWith(PREFIX))
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, { parameters }]) => ({
        method: method.toUpperCase(),
        pattern: path.slice(PREFIX.length + 1),
        parameters: parameters.filter((parameter) => parameter.in === "query"),
      })),
    );

export const labelOf = ({ method, pattern }) =>
  `${method} /${pattern.replace(/{(face|z)}.*{y}/, "{tile}")}`;

/** Adds the values of every placeholder in a path. `sample` is the daemon's answer for the point. */
export function locate(place, manifest, sample) {
  const deepest = manifest.max_level + MESH_EXTRA_LEVELS;
  const level = place.level < 0 ? deepest + 1 + place.level : place.level;
  const [face, sampleLevel, x, y] = sample.tile.split("/").map(Number);
  const index = (tile, cells) =>
    Math.floor((tile + cells / TILE_CELLS) * 2 ** (level - sampleLevel));
  const shellHeight = ((Math.PI / 2) * manifest.radius) / 2 ** level;
  const shell = Math.floor((place.height ?? sample.top ?? sample.height) / shellHeight);
  const north = Math.asinh(Math.tan((place.lat * Math.PI) / 180)) / Math.PI;
  const [column, row] = [place.lon / 180, -north].map((t) =>
    Math.floor((t + 1) * 2 ** (level - 1)),
  );
  return {
    ...place,
    cube: { face, level, x: index(x, sample.column), y: index(y, sample.row), shell },
    web: { z: level, x: column, y: row },
  };
}

function trialsOf({ name, schema, required }) {
  if (schema.enum)
    return schema.enum
      .filter((value) => value !== schema.default)
      .map((value) => ({ [name]: value, ...TRIALS[`${name}=${value}`] }));
  if (required || name in SMALL) return [];
  if (!TRIALS[name]) throw new Error(`TRIALS has no value for the parameter ${name}`);
  return [TRIALS[name]];
}

function bodyOf(pattern, places, radius) {
  const all = Object.values(places);
  if (pattern === "sample")
    return JSON.stringify({ points: all.map(({ lat, lon }) => [lat, lon]) });
  if (pattern === "batch") return "height/1/2/3/0.ptile\ncolor/4/1/0/1.png?water=0\nnothing\n";
  if (pattern !== "raycast") throw new Error(`no body is known for POST ${pattern}`);
  const rays = all.flatMap(({ lat, lon, height }) => {
    const up = fromLatLon(lat, lon).map(Math.fround);
    const origin = scale(up, radius + (height ?? radius / 4));
    return [scale(up, -1), [0.2 - up[0], -up[1], -up[2]]].map((direction) => ({
      origin,
      direction,
    }));
  });
  return JSON.stringify({ rays });
}

const queryOf = (values) => String(new URLSearchParams(values)).replace(/^./, "?$&");

/** Each request has a `label`, which names its place and so stays the same if the ground moves. */
export function requestsOf(route, planet, places, radius) {
  const { method, pattern, parameters } = route;
  const pick = (values) =>
    Object.fromEntries(
      Object.entries(values).filter(([key]) => parameters.some(({ name }) => name === key)),
    );
  const isLocal = pattern.includes("{") || "lat" in pick({ lat: 0 });
  const request = (placeName, options) => {
    const { lat, lon, cube, web } = places[placeName];
    const address = pattern.includes("{z}") ? web : cube;
    const path = pattern.replace(/{(\w+)}/g, (_, name) => address[name]);
    const where = isLocal ? ` at ${placeName}` : "";
    return {
      label: labelOf(route) + queryOf(options) + where,
      target: path + queryOf({ ...pick({ lat, lon }), ...options }),
      method,
      body: method === "POST" ? bodyOf(pattern, places, radius) : undefined,
    };
  };
  const [first, ...others] = Object.keys(places);
  const small = pick(SMALL);
  const trials = planet.withOptions ? parameters.flatMap(trialsOf) : [];
  const hasDefaultSize = Object.keys(small).length > 0 && !("alt" in small);
  return [
    request(first, small),
    ...(isLocal && !SECOND_FORMATS.test(pattern) ? others.map((name) => request(name, small)) : []),
    ...trials.map((trial) => request(first, { ...small, ...trial })),
    ...(planet.withDefaultSizes && hasDefaultSize ? [request(first, {})] : []),
  ];
}
