// Checks on whole meshes.
import assert from "node:assert/strict";
import validator from "gltf-validator";
import * as f from "./formats.mjs";

/** Welds equal positions, and fails unless each edge then has one face on either side. */
export function closedShape(positions, faces) {
  const numbers = new Map();
  const welded = positions.map((position) => {
    const key = position.join();
    return numbers.get(key) ?? numbers.set(key, numbers.size).get(key);
  });
  const edges = new Set();
  let [volume, sides] = [0, 0];
  for (const corners of faces) {
    sides += corners.length;
    for (const [k, corner] of corners.entries()) {
      const next = corners[(k + 1) % corners.length];
      edges.add(welded[corner] * 2 ** 24 + welded[next]);
      const [a, b, c] = [corners[0], corner, next].map((index) => positions[index]);
      volume += f.dot(a, f.cross(f.sub(b, a), f.sub(c, a))) / 6;
    }
  }
  assert.equal(edges.size, sides);
  for (const edge of edges)
    assert.ok(edges.has((edge % 2 ** 24) * 2 ** 24 + Math.floor(edge / 2 ** 24)));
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
