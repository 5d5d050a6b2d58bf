// Readers for what the daemon serves, written from the docs and sharing no code with it.
import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";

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

export const toLatLon = ([x, y, z]) =>
  [Math.atan2(z, Math.hypot(x, y)), Math.atan2(y, x)].map((angle) => (angle * 180) / Math.PI);

export function readGlb(bytes) {
  const jsonLength = bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.subarray(20, 20 + jsonLength));
  const binary = bytes.subarray(28 + jsonLength);
  const view = (index) => {
    const { byteOffset, byteLength } = json.bufferViews[index];
    return binary.subarray(byteOffset, byteOffset + byteLength);
  };
  const rows = (index, width) => {
    const { bufferView, componentType } = json.accessors[index];
    const values = typed(componentType === 5126 ? Float32Array : Uint16Array, view(bufferView));
    return Array.from({ length: values.length / width }, (_, k) => [
      ...values.subarray(k * width, (k + 1) * width),
    ]);
  };
  const nodes = {};
  for (const node of json.nodes) {
    const { attributes, indices } = json.meshes[node.mesh].primitives[0];
    const offsets = rows(attributes.POSITION, 3);
    nodes[node.name] = {
      origin: fromYUp(node.translation),
      offsets,
      positions: offsets.map((offset) => fromYUp(add(offset, node.translation))),
      normals: rows(attributes.NORMAL, 3).map(fromYUp),
      uvs: attributes.TEXCOORD_0 && rows(attributes.TEXCOORD_0, 2),
      triangles: rows(indices, 3),
    };
  }
  return { json, view, rows, ...nodes };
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
