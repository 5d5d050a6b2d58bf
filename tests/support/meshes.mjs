// Checks on whole meshes.
import assert from "node:assert/strict";
import validator from "gltf-validator";
import * as f from "./formats.mjs";

/** Welds equal positions, and fails unless each edge then has one face on either side. */
export function closedShape(positions, faces) {
  const numbers = new Map();
  const welded = positions.map((position) => numbers.getOrInsert(position.join(), numbers.size));
  const VERTEX_LIMIT = 2 ** 24;
  const edgeKey = (from, to) => from * VERTEX_LIMIT + to;
  const edges = new Set();
  let [volume, sides] = [0, 0];
  for (const corners of faces) {
    sides += corners.length;
    for (const [k, corner] of corners.entries()) {
      const next = corners[(k + 1) % corners.length];
      edges.add(edgeKey(welded[corner], welded[next]));
      const [a, b, c] = [corners[0], corner, next].map((index) => positions[index]);
      volume += f.dot(a, f.triangleNormal(a, b, c)) / 6;
    }
  }
  assert.equal(edges.size, sides, "two faces run along an edge in the same direction");
  for (const edge of edges) {
    const reversed = edgeKey(edge % VERTEX_LIMIT, Math.floor(edge / VERTEX_LIMIT));
    assert.ok(edges.has(reversed), "an edge has a face on one side only");
  }
  return { volume, points: numbers.size, euler: numbers.size - sides / 2 + faces.length };
}

export async function assertValidGltf(bytes) {
  const { issues } = await validator.validateBytes(new Uint8Array(bytes));
  assert.equal(
    issues.numErrors + issues.numWarnings,
    0,
    JSON.stringify(issues.messages.slice(0, 3)),
  );
}
