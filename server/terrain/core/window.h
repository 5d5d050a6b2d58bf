// A rectangle of samples on one face's grid.
#ifndef WINDOW_H
#define WINDOW_H

#include "common/shape.h"
#include "common/tile.h"
#include "server/base/arena.h"
#include "server/base/integers.h"

enum {
    BASE_DEPTH = 5, // the coarsest grid, where synthesis starts
    MAX_DEPTH = PD_MAX_LEVEL + PD_MESH_EXTRA_LEVELS + PD_TILE_DEPTH,
    // How far a window may reach past its face, in samples. The filter never needs more, and on
    // the base grid it is as far as the mappings extend.
    MAX_MARGIN = 4,
};

typedef struct {
    int face, depth;
    int64_t i, j; // the top left sample
    int columns, rows;
} window;

// A tile's footprint on the grid that is `detail` depths below its level.
window window_of_tile(pd_tile tile, int detail);

window window_grow(window area, int margin);

// The smallest window of a coarser grid that covers the same ground.
window window_covering(window area, int depth);

static inline bool window_contains(window outer, window inner) {
    return outer.depth == inner.depth && outer.face == inner.face && outer.i <= inner.i &&
           outer.j <= inner.j && inner.i + inner.columns <= outer.i + outer.columns &&
           inner.j + inner.rows <= outer.j + outer.rows;
}

// Whether all the ground of a window lies in another, which may be of a coarser grid.
static inline bool window_holds(window outer, window inner) {
    return outer.depth <= inner.depth &&
           window_contains(outer, window_covering(inner, outer.depth));
}

static inline int window_samples(window area) {
    return area.columns * area.rows;
}

// One side of a window's border that lies off its face, and the true samples next door.
typedef struct {
    window there;    // a single row or column
    int first, step; // where its samples go in the window grown by 1
} border;

// Finds the sides of a window that touch its face's edges, and returns how many there are.
int window_borders(window area, border found[PD_SIDES]);

static inline pd_grid_point window_point(window area, int index) {
    return (pd_grid_point){area.face, area.depth, area.i + index % area.columns,
                           area.j + index / area.columns};
}

pd_vec3 window_direction(window area, pd_mapping mapping, int column, int row);

// The directions within `chord` of a centre, on the unit sphere.
typedef struct {
    pd_vec3 centre;
    double chord;
} sphere_cap;

// A cap that holds the whole window.
sphere_cap window_cap(window area, pd_mapping mapping);

// The mapping's terms for each column of a window, which all its rows share.
typedef struct {
    window area;
    pd_mapping mapping;
    double *warped, *shrink;
} window_axes;

window_axes window_prepare_axes(window area, pd_mapping mapping, arena *scratch);

// Vectors as one array for each component.
typedef struct {
    double *x, *y, *z;
} vectors;

// With room for the overrun of window_directions.
vectors vectors_take(int count, arena *scratch);

static inline pd_vec3 vectors_get(vectors from, int index) {
    return (pd_vec3){from.x[index], from.y[index], from.z[index]};
}

static inline vectors vectors_from(vectors all, int start) {
    return (vectors){all.x + start, all.y + start, all.z + start};
}

static inline void vectors_set(vectors to, int index, pd_vec3 value) {
    to.x[index] = value.x;
    to.y[index] = value.y;
    to.z[index] = value.z;
}

// The directions of `rows` whole rows. Writes up to PD_LANES entries past their end.
void window_directions(const window_axes *axes, int first_row, int rows, vectors out);

// The vertical lines through some samples, with padding to whole vectors.
typedef struct {
    vectors up, foot; // the foot is at height 0
} verticals;

verticals verticals_through(vectors directions, int count, pd_shape shape, arena *scratch);
verticals window_verticals(window area, pd_shape shape, arena *scratch);

static inline pd_vec3 verticals_point(verticals over, int index, double height) {
    return pd_along(vectors_get(over.foot, index), vectors_get(over.up, index), height);
}

#endif
