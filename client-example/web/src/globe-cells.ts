// Finds a globe's cells among its triangles. The daemon writes each polygon as one fan: triangles
// in a row that share their first vertex, each starting at the edge where the last one ended.

export interface Cells {
  count: number;
  /** The same triangles, each with its fan's hub last, which is where flat shading reads. */
  triangles: Uint32Array;
  /** Pairs of vertices, for the borders of the cells. */
  borders: Uint32Array;
}

export function findCells(indices: ArrayLike<number>, polygons: boolean): Cells {
  const at = (k: number): number => indices[k] as number;
  const continuesFan = (k: number): boolean =>
    polygons && k < indices.length && at(k) === at(k - 3) && at(k + 1) === at(k - 1);
  const triangles = new Uint32Array(indices.length);
  const borders = new Uint32Array(2 * indices.length);
  let [count, used] = [0, 0];
  const addBorder = (from: number, to: number): void => {
    borders[used++] = from;
    borders[used++] = to;
  };

  for (let k = 0, fanStart = 0; k < indices.length; k += 3) {
    const [hub, from, to] = [at(k), at(k + 1), at(k + 2)];
    triangles.set([from, to, hub], k);
    addBorder(from, to);
    if (continuesFan(k + 3)) continue;
    // A fan that closes has its hub in the middle of the cell. Otherwise the hub is a corner.
    if (to !== at(fanStart + 1)) {
      addBorder(to, hub);
      addBorder(hub, at(fanStart + 1));
    }
    count++;
    fanStart = k + 3;
  }
  return { count, triangles, borders: borders.subarray(0, used) };
}
