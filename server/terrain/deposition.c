// The `deposition` layer: islands that grow where a random walk drops particles.
//
// Each island walks on a grid of its own that touches the planet at its start, so neither the
// poles nor the cube bend it.
#include "server/base/alloc.h"
#include "server/base/random.h"
#include "server/terrain/imprint.h"
#include "server/terrain/terrain.h"

typedef struct {
    pd_vec3 centre, right, down; // the last two are scaled to the width of its sheets
    pyramid relief;
} island;

typedef struct {
    imprint plan;
    int islands, steps, smoothing;
    double range, step, deposit, variety, floor;
    double extent; // of a sheet, in metres
    island *grown;
} deposition;

enum { EDGE_CELLS = 3, MAX_ISLANDS = 10000 };

#define DEFAULT_RANGE_IN_RADII 0.09
#define MAX_RANGE_IN_RADII 0.5
#define DEFAULT_STEPS_IN_RANGE 28.0
#define MAX_STEPS_IN_RANGE 500.0
#define MAX_CELLS 5e7
#define MAX_TOTAL_STEPS 2e8
// On a planet of Earth's size.
#define DEFAULT_DEPOSIT 420.0
#define DEFAULT_FLOOR (-900.0)

static const setting settings[] = {
    {SETTING(deposition, islands, SETTING_INTEGER), 160, 1, MAX_ISLANDS},
    {SETTING(deposition, steps, SETTING_INTEGER), 5000, 1, 10000000},
    {SETTING(deposition, range, SETTING_NUMBER), UNSET, 0.01, MAX_HEIGHT, "metres"},
    {SETTING(deposition, step, SETTING_NUMBER), UNSET, MIN_WAVELENGTH, MAX_HEIGHT, "metres"},
    {SETTING(deposition, deposit, SETTING_NUMBER), UNSET, 0, 10000, "metres"},
    {SETTING(deposition, variety, SETTING_NUMBER), 0.95, 0, 1},
    {SETTING(deposition, smoothing, SETTING_INTEGER), 2, 0, 20},
    {SETTING(deposition, floor, SETTING_NUMBER), UNSET, -MAX_HEIGHT, MAX_HEIGHT, "metres"},
    {0},
};

// A step that would leave the range is not taken.
static void walk(const deposition *d, const sheet *s, uint64_t *seed) {
    double share = random_between(seed, 0, 1), limit = d->range / d->step;
    int steps = (int)ceil(d->steps * (1 - d->variety * (1 - share * share))), x = 0, y = 0;
    float *start = sheet_row(s, s->height / 2) + s->width / 2;
    for (int k = 0; k < steps; k++) {
        start[y * sheet_stride(s) + x] += (float)d->deposit;
        int way = (int)(random_next(seed) >> 62), sign = 2 * (way & 1) - 1;
        int next_x = x + sign * (way >> 1), next_y = y + sign * !(way >> 1);
        if (next_x * next_x + next_y * next_y <= limit * limit) {
            x = next_x;
            y = next_y;
        }
    }
}

// The weights 1, 2, 1, across and then down.
static void smooth(const sheet *s, const sheet *spare) {
    for (int pass = 0; pass < 2; pass++) {
        ptrdiff_t step = pass ? sheet_stride(s) : 1;
        for (int row = 0; row < s->height; row++) {
            const float *from = sheet_row(pass ? spare : s, row);
            float *to = sheet_row(pass ? s : spare, row);
            for (int k = 0; k < s->width; k++)
                to[k] = 0.5f * from[k] + 0.25f * (from[k - step] + from[k + step]);
        }
    }
}

static island grow(const deposition *d, int side, uint64_t *seed) {
    pd_vec3 centre = random_direction(seed);
    pd_vec3 right = pd_scale(pd_unit(pd_cross(centre, random_direction(seed))),
                             d->plan.shape.radius / d->extent);
    sheet s = sheet_create(side, side), spare = sheet_create(side, side);
    walk(d, &s, seed);
    for (int round = 0; round < d->smoothing; round++)
        smooth(&s, &spare);
    deallocate(spare.values);
    return (island){centre, right, pd_cross(right, centre), pyramid_build(s, false)};
}

PD_KERNEL(add_island,
          (const island *isle, int level, vectors directions, int count, float *heights),
          (isle, level, directions, count, heights)) {
    double right[IMPRINT_RUN], down[IMPRINT_RUN], outside[IMPRINT_RUN];
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        pd_vec3 direction = vectors_get(directions, k);
        right[k] = pd_dot(direction, isle->right);
        down[k] = pd_dot(direction, isle->down);
        outside[k] =
            right[k] * right[k] + down[k] * down[k] + (pd_dot(direction, isle->centre) > 0 ? 0 : 1);
    }
    for (int k = 0; k < count; k++)
        if (outside[k] < 0.25)
            heights[k] += sheet_at(&isle->relief.sheets[level], right[k] + 0.5, down[k] + 0.5);
}

// Narrows down the islands as it halves the samples, until few enough are left of either.
static void add_near(const deposition *d, int level, const uint16_t *candidates,
                     int candidate_count, vectors directions, int count, float *heights) {
    const double chord_per_sine = 1.04; // up to the largest extent
    pd_vec3 middle = vectors_get(directions, count / 2);
    double spread = 0;
    for (int k = 0; k < count; k++) {
        pd_vec3 apart = pd_sub(vectors_get(directions, k), middle);
        spread = pd_dot(apart, apart) > spread ? pd_dot(apart, apart) : spread;
    }
    double own = chord_per_sine * d->extent / 2 / d->plan.shape.radius, reach = sqrt(spread) + own;
    uint16_t near[MAX_ISLANDS];
    int near_count = 0;
    for (int k = 0; k < candidate_count; k++) {
        uint16_t index = candidates ? candidates[k] : (uint16_t)k;
        if (2 - 2 * pd_dot(d->grown[index].centre, middle) <= reach * reach)
            near[near_count++] = index;
    }
    if (near_count > 1 && count > PD_LANES && reach > 1.5 * own) {
        add_near(d, level, near, near_count, directions, count / 2, heights);
        add_near(d, level, near, near_count, vectors_from(directions, count / 2), count - count / 2,
                 heights + count / 2);
        return;
    }
    for (int k = 0; k < near_count; k++)
        add_island(&d->grown[near[k]], level, directions, count, heights);
}

static void source(const void *layer, int depth, vectors directions, int count, float *heights) {
    const deposition *d = layer;
    for (int k = 0; k < count; k++)
        heights[k] = (float)d->floor;
    int level = pyramid_level(&d->grown->relief, d->extent / pd_spacing(d->plan.shape, depth));
    if (level < d->grown->relief.count)
        add_near(d, level, NULL, d->islands, directions, count, heights);
}

static bool prepare(void *layer, const layer_context *context, problem *why) {
    deposition *d = layer;
    default_to(&d->range, DEFAULT_RANGE_IN_RADII * context->shape.radius);
    default_to(&d->step, d->range / DEFAULT_STEPS_IN_RANGE);
    double scale = fmin(relief_scale(context->shape), d->step / 5000);
    default_to(&d->deposit, DEFAULT_DEPOSIT * scale);
    default_to(&d->floor, DEFAULT_FLOOR * scale);
    if (d->step > d->range || d->range > MAX_STEPS_IN_RANGE * d->step)
        return FAIL(why, "needs a range of 1 to %g steps", MAX_STEPS_IN_RANGE);
    int side = 2 * ((int)(d->range / d->step) + 2 * d->smoothing + EDGE_CELLS) + 1;
    d->extent = side * d->step;
    if (d->extent > 2 * MAX_RANGE_IN_RADII * context->shape.radius)
        return FAIL(why, "needs a range, with its smoothing, of at most %g radii",
                    MAX_RANGE_IN_RADII);
    if ((double)side * side * d->islands > MAX_CELLS ||
        (double)d->steps * d->islands > MAX_TOTAL_STEPS)
        return FAIL(why,
                    "may have %g cells and %g steps in all; lower islands or steps, or raise step",
                    MAX_CELLS, MAX_TOTAL_STEPS);

    d->plan = imprint_begin(source, context);
    d->grown = ALLOCATE(island, d->islands);
    uint64_t seed = context->seed;
    for (island *isle = d->grown; isle < d->grown + d->islands; isle++) {
        *isle = grow(d, side, &seed);
        imprint_include(&d->plan, &isle->relief, d->extent);
    }
    d->plan.reach[BASE_DEPTH] += fabs(d->floor);
    context->below->unresolved = fmin(context->below->unresolved, 4 * d->step);
    return true;
}

static void release(void *layer) {
    deposition *d = layer;
    for (int k = 0; d->grown && k < d->islands; k++)
        pyramid_destroy(&d->grown[k].relief);
    deallocate(d->grown);
}

const layer_type deposition_layer = {
    .name = "deposition",
    .revision = 1,
    .settings = settings,
    .size = sizeof(deposition),
    .prepare = prepare,
    .refine = imprint_refine,
    .reach = imprint_reach,
    .channels = imprint_channels,
    .release = release,
    .keeps_slope = true,
};
