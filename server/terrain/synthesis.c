#include "server/terrain/synthesis.h"

#include "common/simd.h"
#include "server/terrain/climate.h"
#include "server/terrain/upsample.h"

#include <assert.h>

enum { STRIP_SAMPLES = 800 };

typedef enum { REFINED, DESCRIBED, ROUNDED } finish;

// The layers' channels that one depth carries.
typedef struct {
    int count, index[MAX_CHANNELS];
} channel_list;

static void list_channels(const terrain *ground, int depth, want wanted, channel_list *live) {
    live->count = 0;
    for (const layer *l = ground->layers; l < ground->layers + ground->layer_count; l++)
        for (int c = 0, count = layer_channels(l, depth, wanted); c < count; c++)
            live->index[live->count++] = l->first_channel + c;
}

patch patch_take(const terrain *ground, int capacity, want wanted, arena *scratch) {
    int count = capacity + UPSAMPLE_SLACK;
    patch samples = {.wanted = wanted, .height = ARENA_ARRAY(scratch, double, count)};
    for (int c = 0; c < ground->channel_count; c++)
        samples.channels[c] = ARENA_ARRAY(scratch, float, count);
    attributes *a = &samples.about;
    a->water = wanted >= WANT_WATER ? ARENA_ARRAY(scratch, double, count) : NULL;
    float **look[] = {&a->river, &a->tint, &a->temperature, &a->moisture, &a->plate};
    for (size_t k = 0; wanted == WANT_LOOK && k < sizeof look / sizeof *look; k++)
        *look[k] = ARENA_ARRAY(scratch, float, count);
    return samples;
}

static attributes attributes_from(const patch *samples, int start) {
    attributes a = samples->about;
    if (samples->wanted < WANT_LOOK)
        return (attributes){a.water + start};
    return (attributes){a.water + start,       a.river + start,    a.tint + start,
                        a.temperature + start, a.moisture + start, a.plate + start};
}

PD_KERNEL(quantise, (double *height, int count, double step), (height, count, step)) {
    for (int k = 0; k < count; k++)
        height[k] = (height[k] + pd_rounder(step)) - pd_rounder(step);
}

// Layers work in whole vectors, so the lanes past a strip's end get harmless values.
PD_KERNEL(pad, (const strip *samples, int used, const channel_list *live), (samples, used, live)) {
    strip s = *samples;
    pd_vec3 last = vectors_get(s.direction, used - 1);
    PD_INDEPENDENT
    for (int k = 0; k < PD_LANES; k++) {
        vectors_set(s.direction, used + k, last);
        s.height[used + k] = 0;
    }
    for (int c = 0; c < live->count; c++)
        memset(s.channels[live->index[c]] + used, 0, PD_LANES * sizeof(float));
}

// Starts a strip from the coarser patch or, at the base, from the bare spheroid.
static void inherit(const strip *samples, const channel_list *live, window rows,
                    const patch *coarse, arena *scratch) {
    if (rows.depth == BASE_DEPTH)
        memset(samples->height, 0, (size_t)window_samples(rows) * sizeof(double));
    else
        upsample_doubles(coarse->height, coarse->area, rows, samples->height, scratch);
    for (const int *c = live->index; c < live->index + live->count; c++) {
        if (rows.depth == BASE_DEPTH)
            memset(samples->channels[*c], 0, (size_t)window_samples(rows) * sizeof(float));
        else
            upsample_floats(coarse->channels[*c], coarse->area, rows, samples->channels[*c],
                            scratch);
    }
}

// The attributes of a planet whose layers say nothing of them.
PD_KERNEL(describe_plainly, (const strip *samples, double sea_level), (samples, sea_level)) {
    strip s = *samples;
    double water = isnan(sea_level) ? -INFINITY : sea_level;
    float datum = isnan(sea_level) ? 0 : (float)sea_level;
    for (int k = 0; k < s.count; k++)
        s.about.water[k] = water;
    if (s.wanted < WANT_LOOK)
        return;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        s.about.river[k] = s.about.plate[k] = 0;
        s.about.moisture[k] = CLIMATE_MEAN_MOISTURE;
        s.about.temperature[k] =
            climate_temperature((float)s.direction.z[k], (float)s.height[k] - datum);
    }
}

static void apply_layers(const terrain *ground, strip *samples, bool describing) {
    float *const *channels = samples->channels;
    for (const layer *l = ground->layers; l < ground->layers + ground->layer_count; l++) {
        samples->channels = channels + l->first_channel;
        if (!describing)
            l->type->refine(l->state, samples);
        else if (l->type->describe)
            l->type->describe(l->state, samples);
    }
    samples->channels = channels;
}

static void finish_strip(const terrain *ground, strip *samples, double step) {
    if (step > 0)
        quantise(samples->height, samples->count, step);
    if (samples->wanted == WANT_HEIGHT)
        return;
    describe_plainly(samples, ground->sea_level);
    apply_layers(ground, samples, true);
    if (step > 0)
        quantise(samples->about.water, samples->count, step);
}

static void refine(const terrain *ground, const patch *coarse, patch *fine, finish goal,
                   arena *scratch) {
    size_t mark = scratch->used;
    window area = fine->area;
    double step = goal == ROUNDED ? pd_height_step(ground->shape, area.depth) : 0;
    int strip_rows = STRIP_SAMPLES / area.columns ? STRIP_SAMPLES / area.columns : 1;
    window_axes axes = window_prepare_axes(area, ground->shape.mapping, scratch);
    channel_list live;
    list_channels(ground, area.depth, fine->wanted, &live);
    float *channels[MAX_CHANNELS];
    strip samples = {.depth = area.depth,
                     .wanted = fine->wanted,
                     .direction = vectors_take(strip_rows * area.columns, scratch),
                     .channels = channels};

    for (int row = 0; row < area.rows; row += strip_rows) {
        window rows = area;
        rows.j += row;
        rows.rows = area.rows - row < strip_rows ? area.rows - row : strip_rows;
        int start = row * area.columns;
        samples.count = pd_round_up(window_samples(rows), PD_LANES);
        samples.height = fine->height + start;
        for (int c = 0; c < live.count; c++)
            channels[live.index[c]] = fine->channels[live.index[c]] + start;

        inherit(&samples, &live, rows, coarse, scratch);
        window_directions(&axes, row, rows.rows, samples.direction);
        pad(&samples, window_samples(rows), &live);
        apply_layers(ground, &samples, false);
        if (goal == REFINED)
            continue;
        if (fine->wanted > WANT_HEIGHT)
            samples.about = attributes_from(fine, start);
        finish_strip(ground, &samples, step);
    }
    arena_rewind(scratch, mark);
}

void patch_refine(const terrain *ground, const patch *coarse, patch *fine, arena *scratch) {
    refine(ground, coarse, fine, REFINED, scratch);
}

void patch_describe(const terrain *ground, const patch *coarse, patch *fine, bool rounded,
                    arena *scratch) {
    refine(ground, coarse, fine, rounded ? ROUNDED : DESCRIBED, scratch);
}

// Two patches take turns as the coarse and the fine one, so that the last lands in the first.
patch synthesise(const terrain *ground, window area, want wanted, arena *scratch) {
    assert(area.depth >= BASE_DEPTH && area.depth <= MAX_DEPTH);
    window areas[MAX_DEPTH + 1];
    int capacity[2] = {0, 0};
    for (int depth = area.depth; depth >= BASE_DEPTH; depth--) {
        areas[depth] = depth == area.depth ? area : window_coarser(areas[depth + 1]);
        int *most = &capacity[(area.depth - depth) % 2];
        *most = window_samples(areas[depth]) > *most ? window_samples(areas[depth]) : *most;
    }

    patch turns[2];
    turns[0] = patch_take(ground, capacity[0], wanted, scratch);
    size_t mark = scratch->used;
    turns[1] = patch_take(ground, capacity[1], wanted, scratch);
    for (int depth = BASE_DEPTH; depth <= area.depth; depth++) {
        int turn = (area.depth - depth) % 2;
        turns[turn].area = areas[depth];
        refine(ground, &turns[!turn], &turns[turn], depth == area.depth ? ROUNDED : REFINED,
               scratch);
    }
    arena_rewind(scratch, mark);
    return turns[0];
}
