// The `deposition` layer: islands that grow where a random walk drops particles.
//
// Each island walks on a grid of its own that touches the planet at its start, so neither the
// poles nor the cube bend it.
#include "server/base/alloc.h"
#include "server/base/random.h"
#include "server/terrain/core/terrain.h"
#include "server/terrain/rasters/raster_layer.h"

typedef struct {
    pd_vec3 centre, right, down; // the last two turn a direction into fractions of its raster
    pyramid relief;
    float peak; // over the floor
} island;

typedef struct {
    int islands, steps, smoothing;
    double range, step, deposit, variety, floor;
} deposition_settings;

typedef struct {
    raster_layer plan;
    deposition_settings given;
    double extent; // of an island's raster, in metres
    island *grown;
} deposition;

enum {
    EDGE_CELLS = 3, // empty cells around an island, so that its interpolation ends at 0
    MAX_ISLANDS = 10000,
};

constexpr double DEFAULT_RANGE_IN_RADII = 0.09;
constexpr double MAX_RANGE_IN_RADII = 0.5;
constexpr double DEFAULT_STEPS_IN_RANGE = 28.0;
constexpr double MAX_STEPS_IN_RANGE = 500.0;
// Metres; with shorter steps, the default heights shrink.
constexpr double FULL_HEIGHT_STEP = 5000.0;
constexpr int SHORTEST_WAVE_IN_STEPS = 4;
// Limits for all islands together.
constexpr double MAX_CELLS = 5e7;
constexpr double MAX_TOTAL_STEPS = 2e8;
// In metres, on a planet of Earth's size.
constexpr double DEFAULT_DEPOSIT = 420.0;
constexpr double DEFAULT_FLOOR = -900.0;

static const setting setting_table[] = {
    {SETTING(deposition_settings, islands, SETTING_INTEGER), 160, 1, MAX_ISLANDS},
    {SETTING(deposition_settings, steps, SETTING_INTEGER), 5000, 1, 10000000},
    {SETTING(deposition_settings, range, SETTING_NUMBER), UNSET, 0.01, MAX_HEIGHT, "metres"},
    {SETTING(deposition_settings, step, SETTING_NUMBER), UNSET, MIN_WAVELENGTH, MAX_HEIGHT,
     "metres"},
    {SETTING(deposition_settings, deposit, SETTING_NUMBER), UNSET, 0, 10000, "metres"},
    {SETTING(deposition_settings, variety, SETTING_NUMBER), 0.95, 0, 1},
    {SETTING(deposition_settings, smoothing, SETTING_INTEGER), 2, 0, 20},
    {SETTING(deposition_settings, floor, SETTING_NUMBER), UNSET, -MAX_HEIGHT, MAX_HEIGHT, "metres"},
    {0},
};

// Walks at random from the raster's centre, and drops a particle at each step. A step that would
// leave the range is not taken.
static void walk(const deposition *d, const float_raster *s, uint64_t *seed) {
    double share = random_between(seed, 0, 1), limit = d->given.range / d->given.step;
    int steps = (int)ceil(d->given.steps * (1 - d->given.variety * (1 - share * share)));
    int x = 0, y = 0;
    float *start = float_raster_row(s, s->height / 2) + s->width / 2;
    for (int k = 0; k < steps; k++) {
        start[y * float_raster_stride(s) + x] += (float)d->given.deposit;
        // The top two random bits choose the axis and the sign.
        int way = (int)(random_next(seed) >> 62), sign = 2 * (way & 1) - 1;
        int next_x = x + sign * (way >> 1), next_y = y + sign * !(way >> 1);
        if (next_x * next_x + next_y * next_y <= limit * limit) {
            x = next_x;
            y = next_y;
        }
    }
}

// Blurs a raster with the weights 1, 2, 1, across and then down.
static void smooth(const float_raster *s, const float_raster *spare) {
    for (int pass = 0; pass < 2; pass++) {
        ptrdiff_t step = pass ? float_raster_stride(s) : 1;
        for (int row = 0; row < s->height; row++) {
            const float *from = float_raster_row(pass ? spare : s, row);
            float *to = float_raster_row(pass ? s : spare, row);
            for (int k = 0; k < s->width; k++)
                to[k] = 0.5f * from[k] + 0.25f * (from[k - step] + from[k + step]);
        }
    }
}

// Makes one island at a random place, on a raster of `side` cells each way.
static island grow(const deposition *d, int side, uint64_t *seed) {
    pd_vec3 centre = random_direction(seed);
    pd_vec3 right = pd_scale(pd_unit(pd_cross(centre, random_direction(seed))),
                             d->plan.shape.radius / d->extent);
    float_raster s = float_raster_create(side, side), spare = float_raster_create(side, side);
    walk(d, &s, seed);
    for (int round = 0; round < d->given.smoothing; round++)
        smooth(&s, &spare);
    deallocate(spare.values);
    return (island){.centre = centre,
                    .right = right,
                    .down = pd_cross(right, centre),
                    .relief = pyramid_build(s, false),
                    .peak = float_raster_largest(&s)};
}

PD_KERNEL(add_island,
          (const island *isle, int level, vectors directions, int count, float *heights),
          (isle, level, directions, count, heights)) {
    const double radius = 0.5; // of the disc that the raster covers, in its widths
    double right[RASTER_RUN], down[RASTER_RUN];
    double
        outside[RASTER_RUN]; // the squared distance from its centre, plus 1 on the far hemisphere
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        pd_vec3 direction = vectors_get(directions, k);
        right[k] = pd_dot(direction, isle->right);
        down[k] = pd_dot(direction, isle->down);
        outside[k] =
            right[k] * right[k] + down[k] * down[k] + (pd_dot(direction, isle->centre) > 0 ? 0 : 1);
    }
    for (int k = 0; k < count; k++)
        if (outside[k] < radius * radius)
            heights[k] +=
                float_raster_at(&isle->relief.levels[level], right[k] + radius, down[k] + radius);
}

// How far an island's raster extends from its centre, on the unit sphere.
static double island_chord(const deposition *d) {
    const double chord_per_sine = 1.04; // at most, for the angle that the largest island spans
    return chord_per_sine * d->extent / 2 / d->plan.shape.radius;
}

static bool is_within(const island *isle, pd_vec3 direction, double chord) {
    return 2 - 2 * pd_dot(isle->centre, direction) <= chord * chord;
}

// Adds the islands that are near some directions. It halves the directions, and keeps the
// candidates near each half, until few are left of either. Null candidates stand for all islands.
static void add_near(const deposition *d, int level, const uint16_t *candidates,
                     int candidate_count, vectors directions, int count, float *heights) {
    const double split_range = 1.5; // in island radii; below this, halving rules out few islands
    pd_vec3 middle = vectors_get(directions, count / 2);
    double spread = 0;
    for (int k = 0; k < count; k++) {
        pd_vec3 apart = pd_sub(vectors_get(directions, k), middle);
        spread = pd_dot(apart, apart) > spread ? pd_dot(apart, apart) : spread;
    }
    double range = sqrt(spread) + island_chord(d);
    uint16_t near[MAX_ISLANDS];
    int near_count = 0;
    for (int k = 0; k < candidate_count; k++) {
        uint16_t index = candidates ? candidates[k] : (uint16_t)k;
        if (is_within(&d->grown[index], middle, range))
            near[near_count++] = index;
    }
    if (near_count > 1 && count > PD_LANES && range > split_range * island_chord(d)) {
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
        heights[k] = (float)d->given.floor;
    int level = pyramid_level(&d->grown->relief, d->extent / pd_spacing(d->plan.shape, depth));
    if (level < d->grown->relief.count)
        add_near(d, level, nullptr, d->given.islands, directions, count, heights);
}

// Between the islands there is only the level floor.
static interval range_within(const void *layer, int depth, sphere_cap cap) {
    const deposition *d = layer;
    double chord = cap.chord + island_chord(d);
    interval range = {(float)d->given.floor, (float)d->given.floor};
    for (const island *isle = d->grown; isle < d->grown + d->given.islands; isle++)
        if (is_within(isle, cap.centre, chord))
            range.high += isle->peak;
    return range;
}

// The side of an island's raster, in cells.
static int side_of(const deposition_settings *given) {
    return 2 * ((int)(given->range / given->step) + 2 * given->smoothing + EDGE_CELLS) + 1;
}

static bool resolve(void *settings, const layer_scope *scope, problem *why) {
    deposition_settings *given = settings;
    default_to(&given->range, DEFAULT_RANGE_IN_RADII * scope->shape.radius);
    default_to(&given->step, given->range / DEFAULT_STEPS_IN_RANGE);
    double scale = fmin(relief_scale(scope->shape), given->step / FULL_HEIGHT_STEP);
    default_to(&given->deposit, DEFAULT_DEPOSIT * scale);
    default_to(&given->floor, DEFAULT_FLOOR * scale);
    if (given->step > given->range || given->range > MAX_STEPS_IN_RANGE * given->step)
        return FAIL(why, "needs a range of 1 to %g steps", MAX_STEPS_IN_RANGE);
    double side = side_of(given);
    if (side * given->step > 2 * MAX_RANGE_IN_RADII * scope->shape.radius)
        return FAIL(why, "needs a range, with its smoothing, of at most %g radii",
                    MAX_RANGE_IN_RADII);
    if (side * side * given->islands > MAX_CELLS ||
        (double)given->steps * given->islands > MAX_TOTAL_STEPS)
        return FAIL(why,
                    "may have %g cells and %g steps in all; lower islands or steps, or raise step",
                    MAX_CELLS, MAX_TOTAL_STEPS);
    return true;
}

static double unresolved(const void *settings, pd_shape shape) {
    return SHORTEST_WAVE_IN_STEPS * ((const deposition_settings *)settings)->step;
}

static void prepare(void *layer, const void *settings, const layer_context *context) {
    deposition *d = layer;
    d->given = *(const deposition_settings *)settings;
    int side = side_of(&d->given);
    d->extent = side * d->given.step;
    d->plan = raster_layer_begin(source, range_within, context);
    d->grown = ALLOCATE(island, d->given.islands);
    uint64_t seed = context->seed;
    for (island *isle = d->grown; isle < d->grown + d->given.islands; isle++) {
        *isle = grow(d, side, &seed);
        raster_layer_include(&d->plan, &isle->relief, d->extent);
    }
    d->plan.max_displacement[BASE_DEPTH] += fabs(d->given.floor);
}

static void release(void *layer) {
    deposition *d = layer;
    for (int k = 0; k < d->given.islands; k++)
        pyramid_destroy(&d->grown[k].relief);
    deallocate(d->grown);
}

const layer_type deposition_layer = {
    .name = "deposition",
    .revision = 2,
    .settings = setting_table,
    .settings_size = sizeof(deposition_settings),
    .resolve = resolve,
    .unresolved = unresolved,
    .size = sizeof(deposition),
    .prepare = prepare,
    .refine = raster_layer_refine,
    .max_displacement = raster_layer_max_displacement,
    .local_displacement = raster_layer_local_displacement,
    .channels = raster_layer_channels,
    .release = release,
    .keeps_slope = true,
};
