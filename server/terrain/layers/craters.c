// The `craters` layer: a power law of impacts, with two lattices for each doubling of size.
//
// A crater appears blurred on the first grid that can carry it, and a few finer grids each add the
// difference to a sharper one.
#include "server/base/alloc.h"
#include "server/base/random.h"
#include "server/terrain/core/terrain.h"
#include "server/terrain/layers/crater_shape.h"

enum { LATTICES = 2, LAVA_OCTAVES = 7, RUN = 16 * PD_LANES };

typedef struct {
    double largest, smallest, density, depth, transition, maria;
} crater_settings;

typedef struct {
    crater_settings given;
    pd_shape shape;
    octaves lattices[LATTICES], lava;
    crater_family families[LATTICES][MAX_OCTAVES];
    float mare_depth, mare_threshold;
    double max_displacement[MAX_DEPTH + 1];
} craters;

// The channels. FRESHNESS is that of the newest crater here, which has erased older ones. LAVA is
// above `mare_threshold` in maria. EJECTA is how much bright ejecta covers the ground.
enum { FRESHNESS, LAVA, EJECTA, CHANNELS };

// A crater is drawn at these depths, counted from the first that carries it.
static const int stage_depths[] = {0, 1, 3, 5};

constexpr double DEFAULT_LARGEST_IN_RADII = 0.5;
constexpr double DEFAULT_SMALLEST = 0.5; // metres
// The diameter at which craters turn complex, times the body's radius, in square metres.
#define MOON_TRANSITION (15000 * 1737400.0)
constexpr double SPACINGS_PER_CRATER_CELL = 8.0;
constexpr float MIN_RADIUS = 0.07f;      // in cells; craters fade in between this and twice this
constexpr float OLDEST_DEPTH = 0.3f;     // over a fresh crater's
constexpr float SAMPLES_EPSILON = 1e-6f; // keeps a count of samples above 0, since it is a divisor

// Complexity rises from 0 to 1 over this span of diameters, in transition diameters.
constexpr double COMPLEX_START = 0.7;
constexpr int COMPLEX_SPAN = 3;

// A later stage changes only the peak, and the ground within this many samples of the rim. They are
// samples of the stage before.
constexpr float RIM_SAMPLES = 4.0f;
constexpr float HARD_STEP = 1e9f; // a slope that makes a clamped ramp into a step

// A crater that is older than the ground that it lies in is fainter.
// Of the ground at each depth, since small craters tend to be newer.
constexpr float FRESHNESS_DECAY = 0.8f;
constexpr int FADE_PER_AGE = 4; // the share of its depth that it loses, for each unit of freshness
constexpr float MIN_VISIBILITY = 0.12f; // the share that it always keeps
// A crater erases older craters out to COVER_EDGE / COVER_FALLOFF crater radii.
constexpr float COVER_EDGE = 2.6f;
constexpr int COVER_FALLOFF = 2;
constexpr int BRIGHT_ONE_IN = 10; // only the freshest of this many craters has bright ejecta

// The lava field is a sum of octaves.
constexpr double LAVA_WAVELENGTH_IN_RADII = 1.1;
constexpr double LAVA_GAIN = 0.52;
// Its threshold falls as the `maria` setting rises, and is 0 at MARIA_AT_ZERO_LAVA.
constexpr double LAVA_PER_MARIA = 1.5;
constexpr double MARIA_AT_ZERO_LAVA = 0.55;

constexpr double MARE_DEPTH = 4000.0; // metres, on a planet of Earth's size
constexpr int MIN_RADIUS_IN_MARE_DEPTHS = 50;
// A mare's colour and its depth each rise from 0 to 1 at these rates, for each unit of lava.
constexpr int MARE_COLOUR_RATE = 5;
constexpr float MARE_DEPTH_RATE = 1.6f;
// How far along that rise the depth is at the threshold.
constexpr float MARE_DEPTH_AT_THRESHOLD = 0.6f;
constexpr double MARE_FRESHNESS = 0.95;     // that the largest craters need to show through a mare
constexpr int BASIN_SIZE_RANGE = 3;         // craters within this factor of the largest are basins
constexpr float BASIN_FLOODING = 0.45f;     // what a basin adds to the lava field
constexpr int EJECTA_LOSS_PER_FLOODING = 2; // so that basins have little bright ejecta

// Opacities of the colours.
constexpr float MARE_OPACITY = 0.7f;
constexpr float EJECTA_OPACITY = 0.55f; // for each crater
constexpr float MAX_EJECTA_OPACITY = 0.7f;

static const setting setting_table[] = {
    {SETTING(crater_settings, largest, SETTING_NUMBER), UNSET, MIN_WAVELENGTH, MAX_HEIGHT,
     "metres"},
    {SETTING(crater_settings, smallest, SETTING_NUMBER), DEFAULT_SMALLEST, 0, MAX_HEIGHT, "metres"},
    {SETTING(crater_settings, density, SETTING_NUMBER), 0.9, 0, 1},
    {SETTING(crater_settings, depth, SETTING_NUMBER), 0.17, 0, 0.5},
    {SETTING(crater_settings, transition, SETTING_NUMBER), UNSET, 1, MAX_WAVELENGTH, "metres"},
    {SETTING(crater_settings, maria, SETTING_NUMBER), 0, 0, 1},
    {0},
};

// Past the transition, walls slump, and depth grows only with the fourth root of the diameter.
static double depth_ratio(const craters *c, double diameter) {
    double root = sqrt(sqrt(fmin(1, c->given.transition / diameter)));
    return c->given.depth * root * root * root;
}

static crater_family family_of(const craters *c, double cell) {
    double widest = cell / 2;
    bool basin = c->given.maria > 0 && widest > c->given.largest / BASIN_SIZE_RANGE;
    return (crater_family){
        .cell = (float)cell,
        .curvature = (float)(cell / c->shape.radius),
        .depth = (float)(2 * depth_ratio(c, widest)),
        .complexity =
            pd_smoothstep((float)(widest / c->given.transition - COMPLEX_START) / COMPLEX_SPAN),
        .flooding = basin ? BASIN_FLOODING : 0,
        .mare_freshness =
            (float)(MARE_FRESHNESS * sqrt(sqrt(fmin(1, widest / c->given.transition)))),
        .density = widest < c->given.smallest ? 0 : (float)c->given.density};
}

// A depth may move the ground by its deepest crater, and the base grid by one of each size.
static void plan_displacement(craters *c) {
    const float max_radius = 0.25f; // of a crater, in cells
    // A depth allows at least this share of the one before, whose craters it sharpens.
    const double decay = 0.25;
    for (int l = 0; l < LATTICES; l++) {
        for (int depth = BASE_DEPTH; depth <= MAX_DEPTH; depth++) {
            for (int k = c->lattices[l].first[depth]; k < c->lattices[l].first[depth + 1]; k++) {
                const crater_family *f = &c->families[l][k];
                double deepest = f->density > 0 ? f->depth * f->cell * max_radius : 0;
                c->max_displacement[depth] = depth == BASE_DEPTH
                                                 ? c->max_displacement[depth] + deepest
                                                 : fmax(c->max_displacement[depth], deepest);
            }
        }
    }
    for (int depth = BASE_DEPTH + 1; depth <= MAX_DEPTH; depth++)
        c->max_displacement[depth] =
            fmax(c->max_displacement[depth], c->max_displacement[depth - 1] * decay);
    c->max_displacement[BASE_DEPTH] += c->mare_depth;
}

static bool resolve(void *settings, const layer_scope *scope, problem *why) {
    crater_settings *given = settings;
    double radius = scope->shape.radius;
    default_to(&given->largest, fmin(DEFAULT_LARGEST_IN_RADII * radius, scope->unresolved));
    default_to(&given->transition, MOON_TRANSITION / radius);
    return given->largest <= radius ||
           FAIL(why, "need a largest of at most the radius, %.15g m", radius);
}

static void prepare(void *layer, const void *settings, const layer_context *context) {
    craters *c = layer;
    double radius = context->below->shape.radius;
    c->given = *(const crater_settings *)settings;
    c->shape = context->below->shape;
    uint64_t seed = context->seed;
    for (int l = 0; l < LATTICES; l++) {
        double cell = 2 * c->given.largest * (l ? sqrt(0.5) : 1);
        octaves_plan(&c->lattices[l], (spectrum){.wavelength = cell}, SPACINGS_PER_CRATER_CELL,
                     c->shape, terrain_finest_depth(context->below), random_next(&seed));
        for (int k = 0; k < c->lattices[l].first[MAX_DEPTH + 1]; k++)
            c->families[l][k] = family_of(c, ldexp(cell, -k));
    }
    if (c->given.maria > 0) {
        spectrum lava = {
            .wavelength = LAVA_WAVELENGTH_IN_RADII * radius, .amplitude = 1, .gain = LAVA_GAIN};
        octaves_plan(&c->lava, lava, SPACINGS_PER_CELL, c->shape,
                     min_int(terrain_finest_depth(context->below), BASE_DEPTH + LAVA_OCTAVES),
                     random_next(&seed));
        c->mare_depth =
            (float)fmin(MARE_DEPTH * relief_scale(c->shape), radius / MIN_RADIUS_IN_MARE_DEPTHS);
    }
    c->mare_threshold =
        c->given.maria > 0 ? (float)(LAVA_PER_MARIA * (MARIA_AT_ZERO_LAVA - c->given.maria)) : 1;
    plan_displacement(c);
}

// 1 in a mare, and 0 in the highlands.
PD_INLINE float mare_at(float lava, float mare_threshold) {
    return pd_smoothstep((lava - mare_threshold) * MARE_COLOUR_RATE + 0.5f);
}

// Some samples of a strip, and the change in their heights so far.
typedef struct {
    vectors direction;
    int count;
    float *freshness, *lava, *ejecta;
    float mare_threshold, change[RUN];
} run;

// One lattice's craters under a run, at one stage.
typedef struct {
    crater_family family;
    // Samples to a cell, on this grid and on that of the stage before. The first stage has 0 there.
    float now, before;
    float radius[RUN], distance[RUN], freshness[RUN];
} crater_pass;

// Finds the crater under each sample. The radius is 0 where this stage changes nothing, so that
// most vectors of a later stage can be skipped.
PD_KERNEL(locate_craters, (const octave *lattice, const run *r, crater_pass *s), (lattice, r, s)) {
    octave o = *lattice;
    crater_family f = s->family;
    float3 axes[3];
    for (int k = 0; k < 3; k++)
        axes[k] = float3_from(pd_scale(o.axes[k], f.curvature));
    vectors direction = r->direction;
    float before = s->before;
    int count = r->count;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        crater_sample hit = crater_at(&o, &f, axes, vectors_get(direction, k));
        float off_rim = fabsf(hit.distance - 1) * hit.radius * before *
                        pd_clamp(HARD_STEP * (hit.distance - PEAK_RADIUS), 0, 1);
        float kept = off_rim < RIM_SAMPLES ? hit.radius : 0;
        s->radius[k] =
            (EJECTA_RADIUS - hit.distance) * pd_clamp(kept - MIN_RADIUS, 0, 1) > 0 ? kept : 0;
        s->distance[k] = hit.distance;
        s->freshness[k] = hit.freshness;
    }
}

// Adds what this stage changes in PD_LANES samples. The first stage also updates the channels.
PD_INLINE void add_crater_lanes(const crater_pass *s, bool first, int start, run *r) {
    crater_family f = s->family;
    float *freshness = r->freshness + start, *lava = r->lava + start, *ejecta = r->ejecta + start;
    float now = s->now, before = s->before, mare_threshold = r->mare_threshold;
    PD_INDEPENDENT
    for (int k = 0; k < PD_LANES; k++) {
        crater_sample hit = {.radius = s->radius[start + k],
                             .distance = s->distance[start + k],
                             .freshness = s->freshness[start + k]};
        float needed =
            pd_clamp(f.mare_freshness * mare_at(lava[k], mare_threshold), freshness[k], 1);
        float present = pd_smoothstep(hit.radius * (1 / MIN_RADIUS) - 1);
        float shown =
            present * pd_clamp(1 + FADE_PER_AGE * (hit.freshness - needed), MIN_VISIBILITY, 1);
        float depth = shown * f.depth * f.cell * hit.radius *
                      pd_mix(OLDEST_DEPTH, 1, hit.freshness * hit.freshness);
        float was =
            first ? 0 : crater_profile(hit, f.complexity, hit.radius * before + SAMPLES_EPSILON);
        r->change[start + k] +=
            depth * (crater_profile(hit, f.complexity, hit.radius * now + SAMPLES_EPSILON) - was);
        if (!first)
            continue;
        float cover = present * pd_smoothstep(COVER_EDGE - COVER_FALLOFF * hit.distance);
        float apron = 1 - hit.distance / EJECTA_RADIUS;
        float bright = pd_clamp(BRIGHT_ONE_IN * hit.freshness - (BRIGHT_ONE_IN - 1), 0, 1) *
                       pd_smoothstep(hit.radius * now - MIN_RADIUS_SAMPLES);
        freshness[k] = cover * hit.freshness > freshness[k] ? cover * hit.freshness : freshness[k];
        lava[k] += cover * f.flooding;
        ejecta[k] += present * bright * apron * (1 - f.flooding * EJECTA_LOSS_PER_FLOODING);
    }
}

PD_INLINE bool has_any_crater(const float radius[PD_LANES]) {
    static const float none[PD_LANES];
    return memcmp((const char *)radius, (const char *)none, sizeof none) != 0;
}

PD_KERNEL(add_craters, (const crater_pass *s, run *r), (s, r)) {
    for (int start = 0; start < r->count; start += PD_LANES) {
        if (s->before == 0)
            add_crater_lanes(s, true, start, r);
        else if (has_any_crater(s->radius + start))
            add_crater_lanes(s, false, start, r);
    }
}

// Starts each change with the depth of the maria, and ages the ground. Maria are lowered on the
// base grid only: finer octaves of lava change just the outline of their colour.
PD_KERNEL(begin_run, (const craters *c, int depth, run *r), (c, depth, r)) {
    float *lava = r->lava, *freshness = r->freshness, mare_threshold = r->mare_threshold;
    float sinking = depth == BASE_DEPTH ? c->mare_depth : 0;
    int count = r->count;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        r->change[k] = -sinking * pd_smoothstep((lava[k] - mare_threshold) * MARE_DEPTH_RATE +
                                                MARE_DEPTH_AT_THRESHOLD);
        freshness[k] *= FRESHNESS_DECAY;
    }
}

static void add_all_craters(const craters *c, int depth, run *r) {
    crater_pass s;
    for (int stage = COUNT_OF(stage_depths) - 1; stage >= 0; stage--) {
        int first_depth = depth - stage_depths[stage];
        if (first_depth < BASE_DEPTH)
            continue;
        for (int l = 0; l < LATTICES; l++) {
            const octaves *lattice = &c->lattices[l];
            for (int k = lattice->first[first_depth]; k < lattice->first[first_depth + 1]; k++) {
                s.family = c->families[l][k];
                s.now = (float)(s.family.cell / pd_spacing(c->shape, depth));
                s.before =
                    stage ? s.now / (float)(1 << (stage_depths[stage] - stage_depths[stage - 1]))
                          : 0;
                if (s.family.density > 0) {
                    locate_craters(&lattice->at[k], r, &s);
                    add_craters(&s, r);
                }
            }
        }
    }
}

// Overlapping craters are clamped to the displacement of one, which keeps the bounds tight.
PD_KERNEL(apply_changes, (const run *r, float limit, double *height), (r, limit, height)) {
    for (int k = 0; k < r->count; k++)
        height[k] += pd_clamp(r->change[k], -limit, limit);
}

static void refine(const void *layer, const strip *s) {
    const craters *c = layer;
    for (int next = c->lava.first[s->area.depth]; next < c->lava.first[s->area.depth + 1]; next++) {
        const float *noise = noise_under(&c->lava.at[next], s);
        for (int k = 0; k < s->count; k++)
            s->channels[LAVA][k] += c->lava.at[next].amplitude * noise[k];
    }
    run r;
    r.mare_threshold = c->mare_threshold;
    for (int start = 0; start < s->count; start += RUN) {
        r.direction = vectors_from(s->direction, start);
        r.count = s->count - start < RUN ? pd_round_up(s->count - start, PD_LANES) : RUN;
        r.freshness = s->channels[FRESHNESS] + start;
        r.lava = s->channels[LAVA] + start;
        r.ejecta = s->channels[EJECTA] + start;
        begin_run(c, s->area.depth, &r);
        add_all_craters(c, s->area.depth, &r);
        apply_changes(&r, (float)c->max_displacement[s->area.depth], s->height + start);
    }
}

PD_KERNEL(describe, (const void *layer, const strip *samples), (layer, samples)) {
    const float3 basalt = {58, 58, 62}, fresh_rock = {226, 224, 218}; // red, green and blue
    strip s = *samples;
    float mare_threshold = ((const craters *)layer)->mare_threshold;
    const float *lava = s.channels[LAVA], *ejecta = s.channels[EJECTA];
    int count = s.count;
    if (s.wanted != WANT_LOOK)
        return;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        dye_over(&s.about, k, basalt.x, basalt.y, basalt.z,
                 MARE_OPACITY * mare_at(lava[k], mare_threshold));
        dye_over(&s.about, k, fresh_rock.x, fresh_rock.y, fresh_rock.z,
                 pd_clamp(EJECTA_OPACITY * ejecta[k], 0, MAX_EJECTA_OPACITY));
    }
}

static double max_displacement(const void *layer, int depth) {
    return ((const craters *)layer)->max_displacement[depth];
}

static int channels(const void *layer, int depth, want wanted) {
    return CHANNELS;
}

const layer_type craters_layer = {
    .name = "craters",
    .revision = 1,
    .settings = setting_table,
    .settings_size = sizeof(crater_settings),
    .resolve = resolve,
    .size = sizeof(craters),
    .prepare = prepare,
    .refine = refine,
    .max_displacement = max_displacement,
    .channels = channels,
    .describe = describe,
    .dyes = true,
};
