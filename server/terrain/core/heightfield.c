#include "server/terrain/core/heightfield.h"

#include "common/simd.h"
#include "server/base/alloc.h"
#include "server/base/attempt.h"
#include "server/terrain/core/finite_difference_slope.h"
#include "server/terrain/core/upsample.h"

enum { STRIP_SAMPLES = 800 };

// Walks the indices of a mask's set bits.
#define EACH_CHANNEL(c, mask)                                                                      \
    for (uint64_t left = (mask), (c); left && ((c) = (uint64_t)__builtin_ctzll(left), 1);          \
         left &= left - 1)

enum { LOOK_ARRAYS = 13 };

typedef struct {
    float **array;
    bool is_used;
} look_array;

static look_array look_array_at(const terrain *ground, attributes *a, int index) {
    bool shaped = ground->has_landforms, dyed = ground->dyed;
    return (look_array[LOOK_ARRAYS]){
        {&a->river, true},  {&a->tint, true},   {&a->temperature, true}, {&a->moisture, true},
        {&a->grain, true},  {&a->flow, true},   {&a->bare, shaped},      {&a->sand, shaped},
        {&a->damp, shaped}, {&a->dye[0], dyed}, {&a->dye[1], dyed},      {&a->dye[2], dyed},
        {&a->dye[3], dyed}}[index];
}

heightfield heightfield_take(const terrain *ground, int capacity, want wanted, arena *scratch) {
    int count = capacity + UPSAMPLE_SLACK;
    heightfield samples = {.wanted = wanted, .height = ARENA_ARRAY(scratch, double, count)};
    EACH_CHANNEL (c, ground->live[wanted][BASE_DEPTH])
        samples.channels[c] = ARENA_ARRAY(scratch, float, count);
    samples.about.water = wanted >= WANT_WATER ? ARENA_ARRAY(scratch, double, count) : nullptr;
    if (wanted < WANT_LOOK)
        return samples;
    for (int k = 0; k < LOOK_ARRAYS; k++) {
        look_array each = look_array_at(ground, &samples.about, k);
        *each.array = each.is_used ? ARENA_ARRAY(scratch, float, count) : nullptr;
    }
    return samples;
}

static attributes attributes_from(const terrain *ground, const heightfield *samples, int start) {
    attributes a = samples->about;
    a.water += start;
    if (samples->wanted < WANT_LOOK)
        return a;
    for (int k = 0; k < LOOK_ARRAYS; k++) {
        look_array each = look_array_at(ground, &a, k);
        if (each.is_used)
            *each.array += start;
    }
    return a;
}

PD_KERNEL(quantise, (double *height, int count, double step), (height, count, step)) {
    for (int k = 0; k < count; k++)
        height[k] = (height[k] + pd_rounder(step)) - pd_rounder(step);
}

// Layers work in whole vectors, so the lanes past a strip's end get harmless values.
PD_KERNEL(pad, (const strip *samples, int used, uint64_t live), (samples, used, live)) {
    vectors direction = samples->direction;
    pd_vec3 last = vectors_get(direction, used - 1);
    PD_INDEPENDENT
    for (int k = 0; k < PD_LANES; k++)
        vectors_set(direction, used + k, last);
    memset(samples->height + used, 0, PD_LANES * sizeof(double));
    EACH_CHANNEL (c, live)
        memcpy(samples->channels[c] + used, (const float[PD_LANES]){}, PD_LANES * sizeof(float));
}

// Starts a strip from the coarser heightfield or, at the base, from the bare spheroid.
static void inherit(const terrain *ground, const strip *samples, uint64_t live,
                    const heightfield *coarse, arena *scratch) {
    if (samples->area.depth == BASE_DEPTH) {
        memset(samples->height, 0, (size_t)samples->count * sizeof(double));
        EACH_CHANNEL (c, live)
            memset(samples->channels[c], 0, (size_t)samples->count * sizeof(float));
        return;
    }
    const float *from[MAX_CHANNELS];
    float *to[MAX_CHANNELS];
    int count = 0;
    EACH_CHANNEL (c, live) {
        from[count] = coarse->channels[c];
        to[count++] = samples->channels[c];
    }
    upsampling plan = {.filter = ground->filter, .from = coarse->area, .strip = samples->area};
    upsample_doubles(&plan, (const double *const *)&coarse->height, &samples->height, 1, scratch);
    if (count > 0)
        upsample_floats(&plan, from, to, count, scratch);
}

// Sets the attributes to what the layers start from: the sea, with no river and no dye.
PD_KERNEL(clear_attributes, (const strip *samples, double sea_level), (samples, sea_level)) {
    strip s = *samples;
    double water = isnan(sea_level) ? -INFINITY : sea_level;
    for (int k = 0; k < s.count; k++)
        s.about.water[k] = water;
    if (s.wanted < WANT_LOOK)
        return;
    memset(s.about.river, 0, (size_t)s.count * sizeof(float));
    memset(s.about.flow, 0, (size_t)s.count * sizeof(float));
    if (s.about.dye[0])
        for (int c = 0; c < COUNT_OF(s.about.dye); c++)
            memset(s.about.dye[c], 0, (size_t)s.count * sizeof(float));
}

// Adds the sets of steering before the strip's own to it, or with a sign of -1 takes them out
// again.
PD_KERNEL(add_earlier_steering, (const strip *samples, float *const *sets, int own_set, float sign),
          (samples, sets, own_set, sign)) {
    int count = samples->count;
    for (int c = 0; c < own_set * STEERING_CHANNELS; c++) {
        float *own = samples->steering[c % STEERING_CHANNELS];
        const float *earlier = sets[c];
        PD_INDEPENDENT
        for (int k = 0; k < count; k++)
            own[k] += sign * earlier[k];
    }
}

// `channels` are those of all layers.
static void refine_layer(const terrain *ground, const terrain_layer *l, float *const *channels,
                         strip *samples, arena *scratch) {
    samples->channels = channels + l->first_channel;
    samples->steering =
        l->steering_set == NO_STEERING ? nullptr : channels + l->steering_set * STEERING_CHANNELS;
    bool follows_steered = l->type->steered && l->steering_set > 0;
    if (follows_steered)
        add_earlier_steering(samples, channels, l->steering_set, 1);
    if (samples->steering && l->type->max_displacement && !l->type->keeps_slope)
        refine_measuring_slope(l, ground->shape, samples, scratch);
    else
        l->type->refine(l->state, samples);
    if (follows_steered)
        add_earlier_steering(samples, channels, l->steering_set, -1);
}

// Skips the layers that had finished before, and returns the channels of all that have now.
static uint64_t refine_strip(const terrain *ground, strip *samples, uint64_t finished,
                             const void *const *gathered, arena *scratch) {
    float *const *channels = samples->channels;
    for (const terrain_layer *l = ground->layers; l < ground->layers + ground->layer_count; l++) {
        if (!l->type->refine || l->channel_mask & finished || samples->area.depth > l->last_depth)
            continue;
        samples->gathered = gathered[l - ground->layers];
        *samples->finished = false;
        refine_layer(ground, l, channels, samples, scratch);
        finished |= *samples->finished ? l->channel_mask : 0;
    }
    samples->channels = channels;
    return finished;
}

static void describe_strip(const terrain *ground, strip *samples, uint64_t finished,
                           const void *const *gathered) {
    float *const *channels = samples->channels;
    for (const terrain_layer *l = ground->layers; l < ground->layers + ground->layer_count; l++) {
        samples->channels = channels + l->first_channel;
        samples->gathered = gathered[l - ground->layers];
        if (l->type->describe && !(l->channel_mask & finished))
            l->type->describe(l->state, samples);
    }
    samples->channels = channels;
}

static void finish_strip(const terrain *ground, strip *samples, uint64_t finished,
                         const void *const *gathered, double step) {
    if (step > 0)
        quantise(samples->height, samples->count, step);
    if (samples->wanted == WANT_HEIGHT)
        return;
    clear_attributes(samples, ground->sea_level);
    describe_strip(ground, samples, finished, gathered);
    if (step > 0)
        quantise(samples->about.water, samples->count, step);
}

void heightfield_refine(const terrain *ground, const heightfield *coarse, heightfield *fine,
                        arena *scratch) {
    refinement_goal goal = fine->goal;
    size_t mark = scratch->used;
    window area = fine->area;
    double step = goal >= GOAL_ROUNDED ? pd_height_step(ground->shape, area.depth) : 0;
    int strip_rows =
        window_samples(area) <= STRIP_SAMPLES ? area.rows : 1 + (STRIP_SAMPLES - 1) / area.columns;
    window_axes axes = window_prepare_axes(area, ground->shape.mapping, scratch);
    uint64_t finished = area.depth > BASE_DEPTH ? coarse->finished : 0;
    uint64_t live = ground->live[fine->wanted][area.depth] & ~finished;
    fine->finished = UINT64_MAX;
    float *channels[MAX_CHANNELS];
    strip samples = {.wanted = fine->wanted,
                     .direction = vectors_take(strip_rows * area.columns, scratch),
                     .spare = ARENA_ARRAY(scratch, float, strip_rows *area.columns + PD_LANES),
                     .channels = channels,
                     .finished = &(bool){false},
                     .steering_read = area.depth >= ground->steered_from};
    const void *gathered[COUNT_OF(ground->layers)];
    bool described = goal > GOAL_REFINED && fine->wanted > WANT_HEIGHT;
    for (int k = 0; k < ground->layer_count; k++) {
        const terrain_layer *l = &ground->layers[k];
        gathered[k] = l->type->gather
                          ? l->type->gather(l->state, area, described, fine->wanted, scratch)
                          : nullptr;
    }

    for (int row = 0; row < area.rows; row += strip_rows) {
        if (row > 0)
            attempt_checkpoint();
        window rows = area;
        rows.j += row;
        rows.rows = min_int(area.rows - row, strip_rows);
        int start = row * area.columns;
        samples.area = rows;
        samples.start = start;
        samples.count = pd_round_up(window_samples(rows), pd_simd_lanes());
        samples.height = fine->height + start;
        EACH_CHANNEL (c, live)
            channels[c] = fine->channels[c] + (goal == GOAL_ROUNDED_WITHOUT_CHANNELS ? 0 : start);

        inherit(ground, &samples, live, coarse, scratch);
        window_directions(&axes, row, rows.rows, samples.direction);
        pad(&samples, window_samples(rows), live);
        fine->finished &= refine_strip(ground, &samples, finished, gathered, scratch);
        if (goal == GOAL_REFINED)
            continue;
        if (fine->wanted > WANT_HEIGHT)
            samples.about = attributes_from(ground, fine, start);
        finish_strip(ground, &samples, finished, gathered, step);
    }
    arena_rewind(scratch, mark);
}
