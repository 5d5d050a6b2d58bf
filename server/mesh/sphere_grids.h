// The grids that a whole sphere can be cut into.
#ifndef SPHERE_GRIDS_H
#define SPHERE_GRIDS_H

#include "server/graph/regions.h"
#include "server/mesh/mesh_builder.h"

typedef enum {
    BASE_ICO,
    BASE_UV,
    BASE_NORMALIZED,
    BASE_SPHERIFIED,
    BASE_GOLDBERG,
    BASE_DELAUNAY,
    BASE_VORONOI,
    BASE_VOXEL,
} base_kind;

typedef struct {
    base_kind kind;
    int detail;
    double jitter;
    centers centers;
    uint64_t seed;
    int texture_width; // the UVs of a cube's faces stay half a texel inside them
    bool polygons;     // cells get no vertex at their middle
} globe_base;

static inline bool base_has_uvs(base_kind kind) {
    return kind <= BASE_SPHERIFIED;
}

static inline bool base_has_cells(base_kind kind) {
    return kind == BASE_GOLDBERG || kind == BASE_VORONOI;
}

// Builds any grid but BASE_VOXEL. The result's points are unit directions.
mesh_builder base_build(globe_base grid);

// Returns the regions of a grid that has cells, or of BASE_DELAUNAY.
regions base_regions(globe_base grid);

#endif
