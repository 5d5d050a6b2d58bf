#include "server/terrain/synthesis.h"

#include "common/simd.h"
#include "server/terrain/upsample.h"

#include <assert.h>

enum { STRIP_SAMPLES = 800 };

static void patch_take(patch *samples, const terrain *ground, int capacity, arena *scratch) {
    samples->height = ARENA_ARRAY(scratch, double, capacity + UPSAMPLE_SLACK);
    for (int c = 0; c < ground->channel_count; c++)
        samples->channels[c] = ARENA_ARRAY(scratch, float, capacity + UPSAMPLE_SLACK);
}

PD_KERNEL(quantise, (double *height, int count, double step), (height, count, step)) {
    for (int k = 0; k < count; k++)
        height[k] = (height[k] + pd_rounder(step)) - pd_rounder(step);
}

// Layers work in whole vectors, so the lanes past a strip's end get harmless values.
PD_KERNEL(pad, (const strip *samples, int used, int channels), (samples, used, channels)) {
    strip s = *samples;
    pd_vec3 last = vectors_get(s.direction, used - 1);
    PD_INDEPENDENT
    for (int k = 0; k < PD_LANES; k++) {
        vectors_set(s.direction, used + k, last);
        s.height[used + k] = 0;
    }
    for (int c = 0; c < channels; c++)
        memset(s.channels[c] + used, 0, PD_LANES * sizeof(float));
}

// Starts a strip from the coarser patch or, at the base, from the bare spheroid.
static void inherit(const strip *samples, int channels, window rows, const patch *coarse,
                    arena *scratch) {
    if (rows.depth == BASE_DEPTH) {
        memset(samples->height, 0, (size_t)window_samples(rows) * sizeof(double));
        for (int c = 0; c < channels; c++)
            memset(samples->channels[c], 0, (size_t)window_samples(rows) * sizeof(float));
        return;
    }
    upsample_doubles(coarse->height, coarse->area, rows, samples->height, scratch);
    for (int c = 0; c < channels; c++)
        upsample_floats(coarse->channels[c], coarse->area, rows, samples->channels[c], scratch);
}

static void apply_layers(const terrain *ground, strip samples) {
    float *const *channels = samples.channels;
    for (int k = 0; k < ground->layer_count; k++) {
        const layer *next = &ground->layers[k];
        samples.channels = channels + next->first_channel;
        next->type->refine(next->state, &samples);
    }
}

// `step` is 0 for all but the last depth.
static void refine(const terrain *ground, const patch *coarse, patch *fine, double step,
                   arena *scratch) {
    size_t mark = scratch->used;
    window area = fine->area;
    int strip_rows = STRIP_SAMPLES / area.columns ? STRIP_SAMPLES / area.columns : 1;
    window_axes axes = window_prepare_axes(area, ground->shape.mapping, scratch);
    float *channels[MAX_CHANNELS];
    strip samples = {.depth = area.depth,
                     .direction = vectors_take(strip_rows * area.columns, scratch),
                     .channels = channels};

    for (int row = 0; row < area.rows; row += strip_rows) {
        window rows = area;
        rows.j += row;
        rows.rows = area.rows - row < strip_rows ? area.rows - row : strip_rows;
        int start = row * area.columns;
        samples.count = pd_round_up(window_samples(rows), PD_LANES);
        samples.height = fine->height + start;
        for (int c = 0; c < ground->channel_count; c++)
            channels[c] = fine->channels[c] + start;

        inherit(&samples, ground->channel_count, rows, coarse, scratch);
        window_directions(&axes, row, rows.rows, samples.direction);
        pad(&samples, window_samples(rows), ground->channel_count);
        apply_layers(ground, samples);
        if (step > 0)
            quantise(samples.height, samples.count, step);
    }
    arena_rewind(scratch, mark);
}

// Two patches take turns as the coarse and the fine one, so that the last lands in the first.
patch synthesise_stepwise(const terrain *ground, window area,
                          void (*visit)(const patch *samples, void *context), void *context,
                          arena *scratch) {
    assert(area.depth >= BASE_DEPTH && area.depth <= MAX_DEPTH);
    window areas[MAX_DEPTH + 1];
    int capacity[2] = {0, 0};
    for (int depth = area.depth; depth >= BASE_DEPTH; depth--) {
        areas[depth] = depth == area.depth ? area : window_coarser(areas[depth + 1]);
        int *most = &capacity[(area.depth - depth) % 2];
        *most = window_samples(areas[depth]) > *most ? window_samples(areas[depth]) : *most;
    }

    patch turns[2];
    patch_take(&turns[0], ground, capacity[0], scratch);
    size_t mark = scratch->used;
    patch_take(&turns[1], ground, capacity[1], scratch);
    for (int depth = BASE_DEPTH; depth <= area.depth; depth++) {
        int turn = (area.depth - depth) % 2;
        turns[turn].area = areas[depth];
        refine(ground, &turns[!turn], &turns[turn],
               depth == area.depth ? pd_height_step(ground->shape, depth) : 0, scratch);
        if (visit)
            visit(&turns[turn], context);
    }
    arena_rewind(scratch, mark);
    return turns[0];
}

patch synthesise(const terrain *ground, window area, arena *scratch) {
    return synthesise_stepwise(ground, area, NULL, NULL, scratch);
}
