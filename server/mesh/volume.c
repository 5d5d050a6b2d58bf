#include "server/mesh/volume.h"

// The box is fitted to a grid of this depth over the tile, then padded by that grid's sag.
enum { FIT_DEPTH = 3, FIT_CELLS = 1 << FIT_DEPTH };

static pd_vec3 direction_at(const terrain *ground, pd_tile tile, double right, double down) {
    return pd_face_to_direction(ground->shape.mapping, pd_tile_to_face(tile, right, down));
}

pd_vec3 volume_origin(const terrain *ground, pd_tile tile, arena *scratch) {
    window middle = window_grow(window_of_tile(tile, PD_MESH_DEPTH), -PD_MESH_CELLS / 2);
    return pd_geodetic_to_position(ground->shape, direction_at(ground, tile, 0.5, 0.5),
                                   *synthesise(ground, middle, scratch).height);
}

box volume_box(const terrain *ground, pd_tile tile, bounds extent) {
    pd_vec3 up = direction_at(ground, tile, 0.5, 0.5);
    pd_vec3 right = pd_sub(direction_at(ground, tile, 1, 0.5), direction_at(ground, tile, 0, 0.5));
    pd_vec3 forward = pd_unit(pd_cross(up, right));
    pd_vec3 axes[3] = {pd_cross(forward, up), forward, up};

    pd_vec3 origin = pd_geodetic_to_position(ground->shape, up, extent.max_height);
    double heights[] = {extent.min_height - bounds_gap(ground, tile.level), extent.max_height};
    double low[3] = {0}, high[3] = {0};
    for (int k = 0; k < (FIT_CELLS + 1) * (FIT_CELLS + 1); k++) {
        int column = k % (FIT_CELLS + 1), row = k / (FIT_CELLS + 1);
        pd_vec3 direction =
            direction_at(ground, tile, (double)column / FIT_CELLS, (double)row / FIT_CELLS);
        for (int end = 0; end < 2; end++) {
            pd_vec3 offset =
                pd_sub(pd_geodetic_to_position(ground->shape, direction, heights[end]), origin);
            for (int axis = 0; axis < 3; axis++) {
                double along = pd_dot(offset, axes[axis]);
                low[axis] = along < low[axis] ? along : low[axis];
                high[axis] = along > high[axis] ? along : high[axis];
            }
        }
    }

    // One height step more covers the rounding of vertices to float.
    double padding = bounds_sag(ground->shape, tile.level + FIT_DEPTH, extent.max_height) +
                     pd_height_step(ground->shape, tile.level + PD_MESH_DEPTH);
    box fitted = {origin};
    for (int axis = 0; axis < 3; axis++) {
        fitted.centre = pd_along(fitted.centre, axes[axis], (low[axis] + high[axis]) / 2);
        fitted.half_axes[axis] = pd_scale(axes[axis], (high[axis] - low[axis]) / 2 + padding);
    }
    return fitted;
}
