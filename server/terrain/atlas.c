#include "server/terrain/atlas.h"

#include "server/base/alloc.h"
#include "server/terrain/upsample.h"

window atlas_window(int face, int depth) {
    return window_grow(window_of_tile((pd_tile){.face = face}, depth), MAX_MARGIN);
}

float *atlas_face(const atlas *a, int face) {
    return a->values + face * window_samples(atlas_window(face, a->depth));
}

void atlas_draw(const regions *graph, pd_mapping mapping, int depth, float *const *values,
                int count, atlas *out) {
    int side = atlas_window(0, depth).columns, at = 0;
    for (int k = 0; k < count; k++)
        out[k] = (atlas){depth, ALLOCATE(float, PD_FACES *side *side + UPSAMPLE_SLACK)};
    arena scratch = arena_create();
    vectors directions = vectors_take(side, &scratch);
    for (int face = 0; face < PD_FACES; face++) {
        window_axes axes = window_prepare_axes(atlas_window(face, depth), mapping, &scratch);
        for (int row = 0; row < side; row++) {
            window_directions(&axes, row, 1, directions);
            for (int column = 0, region = -1; column < side; column++, at++) {
                pd_vec3 direction = vectors_get(directions, column);
                region = regions_locate(graph, direction, region);
                region_blend b = regions_blend(graph, region, direction);
                for (int k = 0; k < count; k++)
                    out[k].values[at] = b.weights[0] * values[k][b.regions[0]] +
                                        b.weights[1] * values[k][b.regions[1]] +
                                        b.weights[2] * values[k][b.regions[2]];
            }
        }
    }
    arena_destroy(&scratch);
}

const float *atlas_row(const atlas *a, window area, int row) {
    int64_t side = (1 << a->depth) + 1 + 2 * MAX_MARGIN;
    return a->values + (area.face * side + area.j + MAX_MARGIN + row) * side + area.i + MAX_MARGIN;
}

void atlas_prefetch(const atlas *a, window area) {
    for (int row = 0; row < area.rows; row++)
        __builtin_prefetch(atlas_row(a, area, row));
}

void atlas_add(const atlas *a, window area, float *sums) {
    for (int row = 0; row < area.rows; row++) {
        const float *values = atlas_row(a, area, row);
        for (int column = 0; column < area.columns; column++)
            *sums++ += values[column];
    }
}
