// Differences across the grid would not agree along cube edges. So the layer is run again on copies
// of the samples that are nudged along each axis of the planet frame.
#include "server/terrain/core/finite_difference_slope.h"

#include <string.h>

PD_KERNEL(shift, (vectors from, int count, pd_vec3 nudge, vectors out), (from, count, nudge, out)) {
    PD_INDEPENDENT
    for (int k = 0; k < count; k++)
        vectors_set(out, k, pd_unit(pd_add(vectors_get(from, k), nudge)));
}

void nudge_directions(vectors from, int count, int axis, double angle, vectors out) {
    shift(from, count, pd_scale((pd_vec3){axis == 0, axis == 1, axis == 2}, angle), out);
}

static void *copy_of(const void *values, size_t size, arena *scratch) {
    return memcpy(arena_take(scratch, size), values, size);
}

static const double *nudged_heights(const terrain_layer *l, strip s, int axis, double angle,
                                    arena *scratch) {
    int count = pd_round_up(s.count, PD_LANES); // A layer may run on into the strip's padding.
    vectors moved = vectors_take(count, scratch);
    nudge_directions(s.direction, count, axis, angle, moved);
    float *channels[MAX_CHANNELS];
    for (int c = 0; c < layer_channels(l, s.area.depth, s.wanted); c++)
        channels[c] = copy_of(s.channels[c], (size_t)count * sizeof(float), scratch);
    s.direction = moved;
    s.channels = channels;
    s.height = copy_of(s.height, (size_t)count * sizeof(double), scratch);
    l->type->refine(l->state, &s);
    return s.height;
}

void refine_measuring_slope(const terrain_layer *l, pd_shape shape, const strip *samples,
                            arena *scratch) {
    size_t mark = scratch->used;
    double metres = NUDGE_IN_SPACINGS * pd_spacing(shape, samples->area.depth);
    double angle = metres / shape.radius;
    const double *beside[3];
    for (int axis = 0; axis < 3; axis++)
        beside[axis] = nudged_heights(l, *samples, axis, angle, scratch);
    l->type->refine(l->state, samples);
    for (int axis = 0; axis < 3; axis++)
        for (int k = 0; k < samples->count; k++)
            samples->steering[SLOPE_X + axis][k] +=
                (float)((beside[axis][k] - samples->height[k]) / metres);
    arena_rewind(scratch, mark);
}
