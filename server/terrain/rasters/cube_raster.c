// Interpolates the regions' values onto a grid over the cube, and reads windows of it back.
#include "server/terrain/rasters/cube_raster.h"

#include "server/base/alloc.h"
#include "server/base/heap.h"
#include "server/terrain/core/upsample.h"

enum { SQUARE = 16 }; // the side of the squares that are drawn at a time, in samples

window cube_raster_window(int face, int depth) {
    return window_grow(window_of_tile((pd_tile){.face = face}, depth), MAX_MARGIN);
}

cube_raster cube_raster_create(int depth) {
    int samples = PD_FACES * window_samples(cube_raster_window(0, depth));
    return (cube_raster){.depth = depth, .values = ALLOCATE(float, samples + UPSAMPLE_SLACK)};
}

float *cube_raster_face(const cube_raster *raster, int face) {
    return raster->values + face * window_samples(cube_raster_window(face, raster->depth));
}

// Cuts the faces into squares, and queues them from north to south. Regions are numbered in that
// order, so each square finds its own in the CPU's cache.
static heap queue_squares(pd_mapping mapping, int depth, window *squares) {
    heap queue = {};
    for (int face = 0; face < PD_FACES; face++) {
        window all = cube_raster_window(face, depth);
        for (int row = 0; row < all.rows; row += SQUARE) {
            for (int column = 0; column < all.columns; column += SQUARE) {
                window square = squares[queue.count] =
                    (window){.face = face,
                             .depth = depth,
                             .i = all.i + column,
                             .j = all.j + row,
                             .columns = min_int(SQUARE, all.columns - column),
                             .rows = min_int(SQUARE, all.rows - row)};
                double z = pd_grid_to_direction(mapping, window_point(square, 0)).z;
                heap_push(&queue, (heap_entry){.key = -z, .index = queue.count});
            }
        }
    }
    return queue;
}

// Where a row of a window starts in a raster's values.
static ptrdiff_t index_of(window area, int row) {
    int64_t side = (1 << area.depth) + 1 + 2 * MAX_MARGIN;
    return (area.face * side + area.j + MAX_MARGIN + row) * side + area.i + MAX_MARGIN;
}

static void draw_square(const regions *graph, window_axes axes, float *const *values, int count,
                        cube_raster *out, vectors directions) {
    for (int row = 0, first = -1; row < axes.area.rows; row++) {
        window_directions(&axes, row, 1, directions);
        first = regions_locate(graph, vectors_get(directions, 0), first);
        for (int column = 0, region = first; column < axes.area.columns; column++) {
            pd_vec3 direction = vectors_get(directions, column);
            region = column ? regions_locate(graph, direction, region) : region;
            region_blend b = regions_blend(graph, region, direction);
            for (int k = 0; k < count; k++)
                out[k].values[index_of(axes.area, row) + column] =
                    b.weights[0] * values[k][b.regions[0]] +
                    b.weights[1] * values[k][b.regions[1]] + b.weights[2] * values[k][b.regions[2]];
        }
    }
}

void cube_raster_draw(const regions *graph, pd_mapping mapping, int depth, float *const *values,
                      int count, cube_raster *out) {
    int side = cube_raster_window(0, depth).columns, across = side / SQUARE + 1;
    for (int k = 0; k < count; k++)
        out[k] = cube_raster_create(depth);
    arena scratch = arena_create();
    vectors directions = vectors_take(SQUARE, &scratch);
    window *squares = ARENA_ARRAY(&scratch, window, PD_FACES * across * across);
    heap queue = queue_squares(mapping, depth, squares);
    while (queue.count > 0)
        draw_square(graph, window_prepare_axes(squares[heap_pop(&queue).index], mapping, &scratch),
                    values, count, out, directions);
    deallocate(queue.entries);
    arena_destroy(&scratch);
}

const float *cube_raster_row(const cube_raster *raster, window area, int row) {
    return raster->values + index_of(area, row);
}

void cube_raster_prefetch(const cube_raster *raster, window area) {
    for (int row = 0; row < area.rows; row++)
        __builtin_prefetch(cube_raster_row(raster, area, row));
}

void cube_raster_add(const cube_raster *raster, window area, float *sums) {
    for (int row = 0; row < area.rows; row++) {
        const float *values = cube_raster_row(raster, area, row);
        for (int column = 0; column < area.columns; column++)
            *sums++ += values[column];
    }
}
