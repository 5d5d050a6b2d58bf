// Readers for what the daemon serves, written from the docs and sharing no code with it.
import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";

/** The samples along one side of a tile. */
export const SIDE = 257;

// The decoder is the one that docs/ptile.md prints.
const listing = readFileSync("docs/ptile.md", "utf8").match(/```js\n(.*?)```/s)[1];
export const decodePtile = new Function("inflateSync", `${listing}; return decodePtile;`)(
  inflateSync,
);

export const typed = (Type, bytes) => new Type(new Uint8Array(bytes).buffer);

export const add = (a, b) => a.map((value, k) => value + b[k]);
export const sub = (a, b) => a.map((value, k) => value - b[k]);
export const scale = (a, factor) => a.map((value) => value * factor);
export const dot = (a, b) => a.reduce((sum, value, k) => sum + value * b[k], 0);
export const cross = (a, b) => [1, 2, 0].map((k) => a[k] * b[(k + 1) % 3] - a[(k + 1) % 3] * b[k]);
export const length = (a) => Math.hypot(...a);
export const unit = (a) => scale(a, 1 / length(a));
/** Points out of the front of a triangle, and is twice as long as its area. */
export const triangleNormal = (a, b, c) => cross(sub(b, a), sub(c, a));
/** From glTF's frame to the planet's. */
export const fromYUp = ([x, y, z]) => [x, -z, y];

/** The direction of a sample of a tile, on the spherified mapping. */
export function direction(tile, column, row) {
  const [face, level, x, y] = tile.split("/").map(Number);
  const u = (2 * (x + column / 256)) / 2 ** level - 1;
  const v = 1 - (2 * (y + row / 256)) / 2 ** level;
  const cube = [
    [1, u, v],
    [-u, 1, v],
    [-u, -v, 1],
    [-1, -v, -u],
    [v, -1, -u],
    [v, u, -1],
  ][face];
  return cube.map((a, k) => {
    const [b, c] = [cube[(k + 1) % 3] ** 2, cube[(k + 2) % 3] ** 2];
    return a * Math.sqrt(1 - b / 2 - c / 2 + (b * c) / 3);
  });
}

export function fromLatLon(lat, lon) {
  const [north, east] = [lat, lon].map((degrees) => (degrees * Math.PI) / 180);
  return [Math.cos(north) * Math.cos(east), Math.cos(north) * Math.sin(east), Math.sin(north)];
}

export const toLatLon = ([x, y, z]) =>
  [Math.atan2(z, Math.hypot(x, y)), Math.atan2(y, x)].map((angle) => (angle * 180) / Math.PI);

/** `meshopt` is meshoptimizer's decoder, for compressed files. */
export function readGlbViews(bytes, meshopt) {
  const jsonLength = bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.subarray(20, 20 + jsonLength));
  const slice = ({ byteOffset, byteLength }) =>
    bytes.subarray(28 + jsonLength + byteOffset).subarray(0, byteLength);
  const view = (index) => {
    const packed = json.bufferViews[index].extensions?.EXT_meshopt_compression;
    if (!packed) return slice(json.bufferViews[index]);
    const { count, byteStride, mode, filter } = packed;
    const decoded = new Uint8Array(count * byteStride);
    meshopt.decodeGltfBuffer(decoded, count, byteStride, slice(packed), mode, filter);
    return decoded;
  };
  return { json, view };
}

/** Also reads each primitive, under the name of its material. */
export function readGlb(bytes, meshopt) {
  const { json, view } = readGlbViews(bytes, meshopt);
  const rows = (index, width) => {
    const { bufferView, componentType, normalized } = json.accessors[index];
    const [Type, largest] = {
      5120: [Int8Array, 127],
      5123: [Uint16Array, 65535],
      5125: [Uint32Array],
      5126: [Float32Array],
    }[componentType];
    const values = typed(Type, view(bufferView));
    const stride = json.bufferViews[bufferView].byteStride / Type.BYTES_PER_ELEMENT || width;
    return Array.from({ length: values.length / stride }, (_, k) =>
      scale([...values.subarray(k * stride, k * stride + width)], normalized ? 1 / largest : 1),
    );
  };
  const primitives = json.nodes.flatMap((node) =>
    (json.meshes?.[node.mesh].primitives ?? []).map((primitive) => ({ node, ...primitive })),
  );
  const parts = {};
  for (const { node, attributes, indices, material } of primitives) {
    const offsets = rows(attributes.POSITION, 3);
    parts[json.materials[material].name] = {
      origin: fromYUp(node.translation),
      offsets,
      positions: offsets.map((offset) => fromYUp(add(offset, node.translation))),
      normals: rows(attributes.NORMAL, 3).map(fromYUp),
      uvs: attributes.TEXCOORD_0 && rows(attributes.TEXCOORD_0, 2),
      triangles: rows(indices, 3),
    };
  }
  return { json, view, rows, ...parts };
}

export function readSdf(bytes) {
  const numbers = [bytes[5], bytes[6], ...[8, 12, 16].map((at) => bytes.readInt32LE(at))];
  return {
    address: numbers.join("/"),
    content: ["empty", "solid", "mixed"][bytes[7]],
    density: [...typed(Float32Array, bytes.subarray(24))],
  };
}

export function readObj(bytes) {
  const lines = String(bytes)
    .split("\n")
    .map((line) => line.split(" "));
  const numbers = (keyword) =>
    lines
      .filter((words) => words[0] === keyword)
      .map((words) => words.slice(1).map((word) => Number.parseFloat(word)));
  return {
    origin: numbers("#")[0]?.slice(1),
    offsets: numbers("v"),
    normals: numbers("vn"),
    uvs: numbers("vt"),
    triangles: numbers("f").map((corners) => corners.map((index) => index - 1)),
  };
}

/** The frames of a batch's answer, in the order that they came. */
export function readFrames(bytes) {
  const HEADER_BYTES = 12;
  const frames = [];
  let at = 0;
  while (at < bytes.length) {
    const end = at + HEADER_BYTES + bytes.readUInt32LE(at + 8);
    frames.push({
      line: bytes.readUInt32LE(at),
      status: bytes.readUInt16LE(at + 4),
      flags: bytes.readUInt16LE(at + 6),
      body: bytes.subarray(at + HEADER_BYTES, end),
    });
    at = end;
  }
  return frames;
}
