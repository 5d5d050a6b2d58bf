// What an answer holds, without the choices that a compression library is free to make.
import jpeg from "jpeg-js";
import { MeshoptDecoder } from "meshoptimizer";
import { PNG } from "pngjs";
import { decodePtile, readFrames, readGlbViews, typed } from "../support/formats.mjs";

await MeshoptDecoder.ready;

// Some numbers in JSON pass through libm, whose last bits differ between machines.
const SIGNIFICANT_DIGITS = 10;
const NEGLIGIBLE = 1e-12;

function steady(_key, value) {
  if (typeof value === "number")
    return Math.abs(value) < NEGLIGIBLE ? 0 : Number(value.toPrecision(SIGNIFICANT_DIGITS));
  if (typeof value !== "string") return value;
  return value.replace(/^http:\/\/[^/]+/, "").replace(/(^|@)[0-9a-f]{16}\b/, "$1VERSION");
}

const json = (bytes) => [JSON.stringify(JSON.parse(bytes), steady)];

function png(bytes) {
  const { width, height, depth, colorType, data } = PNG.sync.read(bytes, { skipRescale: true });
  return [String([width, height, depth, colorType]), data];
}

// libjpeg-turbo's integer transform gives the same pixels on every CPU.
function jpg(bytes) {
  const { width, height, data } = jpeg.decode(bytes, { useTArray: true });
  return [String([width, height]), data];
}

function ptile(bytes) {
  const { heights, ...header } = decodePtile(bytes);
  return [JSON.stringify(header), heights];
}

// meshopt may start a triangle at any of its corners.
function rotateTriangles(indices) {
  for (let k = 0; k < indices.length; k += 3)
    while (indices[k] > indices[k + 1] || indices[k] > indices[k + 2])
      indices.set([indices[k + 1], indices[k + 2], indices[k]], k);
  return indices;
}

// Offsets and lengths follow from the compressed sizes, so they are left out.
function glb(bytes) {
  const { json: gltf, view } = readGlbViews(bytes, MeshoptDecoder);
  const views = (gltf.bufferViews ?? []).flatMap(({ extensions }, index) => {
    const image = gltf.images?.find(({ bufferView }) => bufferView === index);
    if (image) return decode(image.mimeType, view(index));
    const { mode, byteStride } = extensions?.EXT_meshopt_compression ?? {};
    if (mode !== "TRIANGLES") return [view(index)];
    return [rotateTriangles(typed(byteStride === 2 ? Uint16Array : Uint32Array, view(index)))];
  });
  const structure = (key, value) => (/^byte(Offset|Length)$/.test(key) ? 0 : steady(key, value));
  return [JSON.stringify(gltf, structure), ...views];
}

// The batch that is pinned asks for a height tile, a colour tile and a path that does not exist.
const frames = (bytes) =>
  readFrames(bytes)
    .sort((a, b) => a.line - b.line)
    .flatMap(({ line, status, flags, body }) => [
      String([line, status, flags]),
      ...(status === 200 ? [ptile, png][line](body) : []),
    ]);

const verbatim = (bytes) => [bytes];

const decoders = {
  "application/geo+json": json,
  "application/json": json,
  "application/octet-stream": verbatim,
  "application/vnd.planetd.frames": frames,
  "application/vnd.planetd.ptile": ptile,
  "image/jpeg": jpg,
  "image/png": png,
  "model/gltf-binary": glb,
  "model/obj": verbatim,
};

/** Returns a list of strings and typed arrays. */
export function decode(mediaType, bytes) {
  if (!decoders[mediaType]) throw new Error(`no decoder is known for ${mediaType}`);
  return decoders[mediaType](bytes);
}
