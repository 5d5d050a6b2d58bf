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
    family families[LATTICES][MAX_OCTAVES];
    float mare_depth, shore;
    double max_displacement[MAX_DEPTH + 1];
} craters;

// YOUTH is that of the last impact here, which has wiped out older ones. LAVA is above 0 in maria.
enum { YOUTH, LAVA, GLARE, CHANNELS };

// Depths after its first at which a crater is sharpened.
static const int stages[] = {0, 1, 3, 5};

#define DEFAULT_LARGEST_IN_RADII 0.5
#define DEFAULT_SMALLEST 0.5
#define MOON_TRANSITION (15000 * 1737400.0) // the diameter, times the radius
#define MARE_DEPTH 4000.0                   // on a planet of Earth's size
#define SPACINGS_PER_CRATER_CELL 8.0
#define LEAST_RADIUS 0.07f // in cells
#define OLDEST_DEPTH 0.3f  // over a fresh crater's
#define YOUTH_DECAY 0.8f   // small craters are on the whole younger than large ones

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

static family family_of(const craters *c, double cell) {
    double widest = cell / 2;
    return (family){(float)cell,
                    (float)(cell / c->shape.radius),
                    (float)(2 * depth_ratio(c, widest)),
                    pd_smoothstep((float)(widest / c->given.transition - 0.7) / 3),
                    c->given.maria > 0 && widest > c->given.largest / 3 ? 0.45f : 0,
                    (float)(0.95 * sqrt(sqrt(fmin(1, widest / c->given.transition)))),
                    widest < c->given.smallest ? 0 : (float)c->given.density};
}

static void plan_displacement(craters *c) {
    for (int l = 0; l < LATTICES; l++) {
        for (int depth = BASE_DEPTH; depth <= MAX_DEPTH; depth++) {
            for (int k = c->lattices[l].first[depth]; k < c->lattices[l].first[depth + 1]; k++) {
                const family *f = &c->families[l][k];
                double deepest = f->density > 0 ? f->depth * f->cell / 4 : 0;
                c->max_displacement[depth] = depth == BASE_DEPTH
                                                 ? c->max_displacement[depth] + deepest
                                                 : fmax(c->max_displacement[depth], deepest);
            }
        }
    }
    for (int depth = BASE_DEPTH + 1; depth <= MAX_DEPTH; depth++)
        c->max_displacement[depth] =
            fmax(c->max_displacement[depth], c->max_displacement[depth - 1] / 4);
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
        octaves_plan(&c->lattices[l], (spectrum){cell}, SPACINGS_PER_CRATER_CELL, c->shape,
                     terrain_finest_depth(context->below), random_next(&seed));
        for (int k = 0; k < c->lattices[l].first[MAX_DEPTH + 1]; k++)
            c->families[l][k] = family_of(c, ldexp(cell, -k));
    }
    if (c->given.maria > 0) {
        octaves_plan(&c->lava, (spectrum){1.1 * radius, 1, 0.52}, SPACINGS_PER_CELL, c->shape,
                     (int)fmin(terrain_finest_depth(context->below), BASE_DEPTH + LAVA_OCTAVES),
                     random_next(&seed));
        c->mare_depth = (float)fmin(MARE_DEPTH * relief_scale(c->shape), radius / 50);
    }
    c->shore = c->given.maria > 0 ? (float)(1.5 * (0.55 - c->given.maria)) : 1;
    plan_displacement(c);
}

PD_INLINE float mare_at(float lava, float shore) {
    return pd_smoothstep((lava - shore) * 5 + 0.5f);
}

// Some samples of a strip, and the change in their heights so far.
typedef struct {
    vectors direction;
    int count;
    float *youth, *lava, *glare;
    float shore, change[RUN];
} run;

// What a stage works with. The grids have `now` and `before` samples to a cell.
typedef struct {
    family kind;
    float now, before;
    float radius[RUN], out[RUN], youth[RUN];
} stage_of;

// A later stage changes only rims and peaks, so most of its vectors can be skipped.
PD_KERNEL(aim, (const octave *lattice, const run *r, stage_of *s), (lattice, r, s)) {
    const float rim_samples = 4, peak = 0.25f;
    octave o = *lattice;
    family f = s->kind;
    float3 axes[3];
    for (int k = 0; k < 3; k++)
        axes[k] = float3_from(pd_scale(o.axes[k], f.curvature));
    vectors direction = r->direction;
    float before = s->before;
    int count = r->count;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        impact hit = impact_at(&o, &f, axes, vectors_get(direction, k));
        float off_rim =
            fabsf(hit.out - 1) * hit.radius * before * pd_clamp(1e9f * (hit.out - peak), 0, 1);
        float kept = off_rim < rim_samples ? hit.radius : 0;
        s->radius[k] = (2 - hit.out) * pd_clamp(kept - LEAST_RADIUS, 0, 1) > 0 ? kept : 0;
        s->out[k] = hit.out;
        s->youth[k] = hit.youth;
    }
}

PD_INLINE void strike_vector(const stage_of *s, bool first, int start, run *r) {
    family f = s->kind;
    float *youth = r->youth + start, *lava = r->lava + start, *glare = r->glare + start;
    float now = s->now, before = s->before, shore = r->shore;
    PD_INDEPENDENT
    for (int k = 0; k < PD_LANES; k++) {
        impact hit = {s->radius[start + k], s->out[start + k], s->youth[start + k]};
        float needed = pd_clamp(f.drowning * mare_at(lava[k], shore), youth[k], 1);
        float present = pd_smoothstep(hit.radius * (1 / LEAST_RADIUS) - 1);
        float shown = present * pd_clamp(1 + 4 * (hit.youth - needed), 0.12f, 1);
        float depth =
            shown * f.depth * f.cell * hit.radius * pd_mix(OLDEST_DEPTH, 1, hit.youth * hit.youth);
        float was = first ? 0 : profile(hit, f.complexity, hit.radius * before + 1e-6f);
        r->change[start + k] +=
            depth * (profile(hit, f.complexity, hit.radius * now + 1e-6f) - was);
        if (!first)
            continue;
        float cover = present * pd_smoothstep(2.6f - 2 * hit.out), apron = 1 - hit.out / 2;
        float fresh = pd_clamp(10 * hit.youth - 9, 0, 1) * pd_smoothstep(hit.radius * now - 0.7f);
        youth[k] = cover * hit.youth > youth[k] ? cover * hit.youth : youth[k];
        lava[k] += cover * f.flooding;
        glare[k] += present * fresh * apron * (1 - f.flooding * 2);
    }
}

PD_KERNEL(strike, (const stage_of *s, run *r), (s, r)) {
    static const float missed[PD_LANES];
    for (int start = 0; start < r->count; start += PD_LANES) {
        if (s->before == 0)
            strike_vector(s, true, start, r);
        else if (memcmp((const char *)(s->radius + start), (const char *)missed, sizeof missed) !=
                 0)
            strike_vector(s, false, start, r);
    }
}

// Lava sinks the ground on the first grid only. Finer ones just fray its shores.
PD_KERNEL(flood, (const craters *c, int depth, run *r), (c, depth, r)) {
    float *lava = r->lava, *youth = r->youth, shore = r->shore;
    float sinking = depth == BASE_DEPTH ? c->mare_depth : 0;
    int count = r->count;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        r->change[k] = -sinking * pd_smoothstep((lava[k] - shore) * 1.6f + 0.6f);
        youth[k] *= YOUTH_DECAY;
    }
}

static void strike_all(const craters *c, int depth, run *r) {
    stage_of s;
    for (int stage = COUNT_OF(stages) - 1; stage >= 0; stage--) {
        int born = depth - stages[stage];
        for (int l = 0; born >= BASE_DEPTH && l < LATTICES; l++) {
            for (int k = c->lattices[l].first[born]; k < c->lattices[l].first[born + 1]; k++) {
                s.kind = c->families[l][k];
                s.now = (float)(s.kind.cell / pd_spacing(c->shape, depth));
                s.before = stage ? s.now / (float)(1 << (stages[stage] - stages[stage - 1])) : 0;
                if (s.kind.density > 0) {
                    aim(&c->lattices[l].at[k], r, &s);
                    strike(&s, r);
                }
            }
        }
    }
}

// Craters that pile up are held to the reach of one, which keeps the bounds tight.
PD_KERNEL(settle, (const run *r, float limit, double *height), (r, limit, height)) {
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
    r.shore = c->shore;
    for (int start = 0; start < s->count; start += RUN) {
        r.direction = vectors_from(s->direction, start);
        r.count = s->count - start < RUN ? pd_round_up(s->count - start, PD_LANES) : RUN;
        r.youth = s->channels[YOUTH] + start;
        r.lava = s->channels[LAVA] + start;
        r.glare = s->channels[GLARE] + start;
        flood(c, s->area.depth, &r);
        strike_all(c, s->area.depth, &r);
        settle(&r, (float)c->max_displacement[s->area.depth], s->height + start);
    }
}

PD_KERNEL(describe, (const void *layer, const strip *samples), (layer, samples)) {
    const float3 basalt = {58, 58, 62}, ejecta = {226, 224, 218};
    strip s = *samples;
    float shore = ((const craters *)layer)->shore;
    const float *lava = s.channels[LAVA], *glare = s.channels[GLARE];
    int count = s.wanted == WANT_LOOK ? s.count : 0;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        dye_over(&s.about, k, basalt.x, basalt.y, basalt.z, 0.7f * mare_at(lava[k], shore));
        dye_over(&s.about, k, ejecta.x, ejecta.y, ejecta.z, pd_clamp(0.55f * glare[k], 0, 0.7f));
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
