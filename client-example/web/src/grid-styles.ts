// How the viewer shows each base of a globe. The manifest says which of them a planet has.

export interface GridStyle {
  /** The detail that it starts at, at which single cells can be told apart from orbit. */
  detail: number;
  /** Whether a cell is a fan of several triangles. */
  polygons?: boolean;
  jitters?: boolean;
}

const STYLES: Record<string, GridStyle> = {
  ico: { detail: 3 },
  uv: { detail: 24, polygons: true },
  normalized: { detail: 14, polygons: true },
  spherified: { detail: 14, polygons: true },
  goldberg: { detail: 4, polygons: true },
  delaunay: { detail: 1000, jitters: true },
  voronoi: { detail: 1500, polygons: true, jitters: true },
  voxel: { detail: 0 },
};

/** A base that is not listed starts at its least detail, and shows its triangles. */
export function gridStyle(base: string): GridStyle {
  return STYLES[base] ?? { detail: 0 };
}
