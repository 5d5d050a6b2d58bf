#include "common/box.h"

// Tiles coarser than these levels are sampled on 8 x 8 and 2 x 2 cells, and others at the corners.
enum {
    DENSE_GRID_LEVELS = 4,
    DENSE_GRID_DEPTH = 3,
    SPARSE_GRID_LEVELS = 12,
    SPARSE_GRID_DEPTH = 1
};

// The most that storing a mesh in floats moves a vertex, as a fraction of its range of heights.
constexpr double FLOAT_ROUNDING = 0x1p-21;

static int sampling_depth(int level) {
    if (level < DENSE_GRID_LEVELS)
        return DENSE_GRID_DEPTH;
    return level < SPARSE_GRID_LEVELS ? SPARSE_GRID_DEPTH : 0;
}

static pd_vec3 direction_at(pd_shape shape, pd_tile tile, double right, double down) {
    return pd_face_to_direction(shape.mapping, pd_tile_to_face(tile, right, down));
}

// Fits the box to a grid of points on the tile, then pads it by the most that the surface can bulge
// between those points.
pd_box pd_tile_box(pd_shape shape, pd_tile tile, double min_height, double max_height) {
    pd_vec3 up = direction_at(shape, tile, 0.5, 0.5);
    pd_vec3 right = pd_sub(direction_at(shape, tile, 1, 0.5), direction_at(shape, tile, 0, 0.5));
    pd_vec3 forward = pd_unit(pd_cross(up, right));
    pd_box box = {.centre = pd_geodetic_to_position(shape, up, max_height),
                  .axes = {pd_cross(forward, up), forward, up}};

    int depth = sampling_depth(tile.level), cells = 1 << depth;
    double low[3] = {0}, high[3] = {};
    for (int k = 0; k < (cells + 1) * (cells + 1); k++) {
        int column = k % (cells + 1), row = k / (cells + 1);
        pd_vec3 direction = direction_at(shape, tile, (double)column / cells, (double)row / cells);
        for (int end = 0; end < 2; end++) {
            pd_vec3 offset =
                pd_sub(pd_geodetic_to_position(shape, direction, end ? max_height : min_height),
                       box.centre);
            for (int axis = 0; axis < 3; axis++) {
                double along = pd_dot(offset, box.axes[axis]);
                low[axis] = along < low[axis] ? along : low[axis];
                high[axis] = along > high[axis] ? along : high[axis];
            }
        }
    }

    // The last two terms cover the rounding of a mesh's vertices to height steps and to floats.
    double padding = pd_sag(shape, tile.level + depth, max_height) +
                     pd_height_step(shape, tile.level + PD_MESH_DEPTH) +
                     (max_height - min_height) * FLOAT_ROUNDING;
    for (int axis = 0; axis < 3; axis++) {
        box.centre = pd_along(box.centre, box.axes[axis], (low[axis] + high[axis]) / 2);
        box.half[axis] = (high[axis] - low[axis]) / 2 + padding;
    }
    return box;
}

double pd_box_distance(const pd_box *box, pd_vec3 point) {
    double squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        double beyond = fabs(pd_dot(pd_sub(point, box->centre), box->axes[axis])) - box->half[axis];
        squares += beyond > 0 ? beyond * beyond : 0;
    }
    return sqrt(squares);
}

double pd_box_reach(const pd_box *box, pd_vec3 along) {
    double reach = 0;
    for (int axis = 0; axis < 3; axis++)
        reach += box->half[axis] * fabs(pd_dot(box->axes[axis], along));
    return reach;
}

// The slab method: intersects the ranges in which the ray is between each pair of faces.
double pd_box_entry(const pd_box *box, pd_vec3 origin, pd_vec3 direction) {
    double entry = 0, exit = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double to_centre = pd_dot(pd_sub(box->centre, origin), box->axes[axis]);
        double speed = pd_dot(direction, box->axes[axis]), half = copysign(box->half[axis], speed);
        entry = fmax(entry, (to_centre - half) / speed);
        exit = fmin(exit, (to_centre + half) / speed);
    }
    return entry <= exit ? entry : INFINITY;
}
