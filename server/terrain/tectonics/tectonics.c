// A plate is the set of places nearest its centre, seen through a strong fractal warp, so no border
// is straight. Continental plates thicken the crust; a threshold on that makes the coasts. Where
// plates close they raise belts or arcs and sink trenches; where they part, ridges or rifts.
//
// Distances are in radii, where 0.016 is 100 km on Earth. Heights are in Earth's metres until the
// last step.
#include "server/terrain/tectonics/tectonics.h"

#include "server/base/alloc.h"
#include "server/base/random.h"
#include "server/terrain/core/noise.h"

#define CRUST_BLEND 0.3f // over which a plate's crust fades into the next
#define SHELF_DEPTH 130.0f
#define SHELF_CRUST 0.045f // the spans of crust that shelf and continental slope take
#define SLOPE_CRUST 0.16f
#define PLAIN_HEIGHT 480.0f
#define PLATEAU_HEIGHT 1150.0f
#define OLD_RANGE_HEIGHT 1300.0f
#define PLAIN_RUGGEDNESS 0.028f
#define HILL_RUGGEDNESS 0.2f
#define SEABED_RUGGEDNESS 0.12f

// Each feature of a border lies `offset` from it and spreads `width` to either side.
typedef struct {
    float offset, width, height;
} feature;

static const feature collision = {0, 0.085f, 4300}, highland = {0.07f, 0.13f, 1700},
                     cordillera = {0.04f, 0.06f, 4300}, arc = {0.035f, 0.032f, 6000},
                     trench = {0.01f, 0.025f, -3600}, ridge = {0, 0.26f, 2100},
                     rift = {0, 0.018f, -1000}, shoulder = {0.02f, 0.045f, 1100};

enum { WARP_X, WARP_Y, WARP_Z, CRUST, VIGOUR, UPLAND, HILLS, FOLDS, FIELDS };

static const struct {
    spectrum first;
    int octaves;
} recipes[FIELDS] = {
    {{0.9, 0.42, 0.47}, 6},           {{0.9, 0.42, 0.47}, 6},
    {{0.9, 0.42, 0.47}, 6},           [CRUST] = {{0.8, 0.95, 0.58}, 7},
    [VIGOUR] = {{0.22, 0.7, 0.7}, 4}, [UPLAND] = {{0.4, 0.8, 0.55}, 5},
    [HILLS] = {{0.2, 0.8, 0.65}, 4},  [FOLDS] = {{0.7, 1, 0.35}, 4},
};

typedef struct {
    pd_vec3 centre, spin;
    double size;    // a head start over its neighbours
    float buoyancy; // above 0 for a continental plate; the lower plate dives under the higher
} plate;

typedef struct {
    int count;
    plate plates[MAX_PLATES];
    double apart[MAX_PLATES][MAX_PLATES]; // 1 over the distance between centres
    float *noise[FIELDS];
} model;

// What the borders near a region would do to it, if it were land and if it were seabed.
typedef struct {
    float crust, on_land, at_sea;
} stress;

static void draw_plates(model *m, double land, uint64_t *seed) {
    const double continental_share = fmin(0.9, land + 0.12), size_spread = 0.7 / m->count;
    for (int k = 0; k < m->count; k++) {
        plate *p = &m->plates[k];
        p->centre = random_direction(seed);
        p->spin = random_direction(seed);
        p->size = random_between(seed, 0, size_spread);
        bool continental =
            (int)((k + 1) * continental_share + 0.5) > (int)(k * continental_share + 0.5);
        p->buoyancy = (float)random_between(seed, 0.25, 0.55) * (continental ? 1.0f : -1.0f);
        for (int other = 0; other < k; other++)
            m->apart[k][other] = m->apart[other][k] =
                1 / pd_distance(p->centre, m->plates[other].centre);
    }
}

static float bell(float x) {
    float inside = pd_clamp(1 - x * x, 0, 1);
    return inside * inside;
}

static float profile(feature f, float distance) {
    return f.height * bell((distance - f.offset) / f.width);
}

static void add_border(const plate *own, const plate *other, pd_vec3 at, float distance,
                       stress *s) {
    pd_vec3 drift = pd_cross(pd_sub(own->spin, other->spin), at);
    float closing = (float)pd_dot(drift, pd_unit(pd_sub(other->centre, own->centre)));
    float push = pd_smoothstep(0.22f + 0.9f * closing), pull = pd_smoothstep(-1.6f * closing);
    bool over = own->buoyancy > other->buoyancy;
    float across = over ? distance : -distance;
    if (own->buoyancy > 0 && other->buoyancy > 0)
        s->on_land += push * (profile(collision, across) + profile(highland, across));
    else
        s->on_land += push * profile(cordillera, across);
    s->on_land += pull * (profile(rift, distance) + profile(shoulder, distance));
    s->at_sea +=
        push * (profile(arc, across) + profile(trench, -across)) + pull * profile(ridge, distance);
}

static int press(const model *m, pd_vec3 site, int r, stress *s) {
    pd_vec3 at = pd_unit(
        pd_add(site, (pd_vec3){m->noise[WARP_X][r], m->noise[WARP_Y][r], m->noise[WARP_Z][r]}));
    double claims[MAX_PLATES];
    int own = 0;
    for (int k = 0; k < m->count; k++) {
        claims[k] = pd_dot(at, m->plates[k].centre) + m->plates[k].size;
        own = claims[k] > claims[own] ? k : own;
    }
    float crust = m->plates[own].buoyancy, weights = 1;
    for (int k = 0; k < m->count; k++) {
        float distance = (float)((claims[own] - claims[k]) * m->apart[own][k]);
        if (k == own || distance > CRUST_BLEND)
            continue;
        float weight = bell(distance / CRUST_BLEND);
        crust += weight * m->plates[k].buoyancy;
        weights += weight;
        add_border(&m->plates[own], &m->plates[k], at, distance, s);
    }
    // Belts gather land to themselves.
    s->crust = crust / weights + m->noise[CRUST][r] +
               0.16f * s->on_land / collision.height * (crust > -0.2f ? 1.0f : 0.3f);
    return own;
}

// The crust that the given share of the regions exceeds.
static float coast_crust(const stress *stresses, int count, double land) {
    enum { BINS = 4096 };
    const float span = 6;
    int histogram[BINS] = {0}, bin = BINS;
    for (int r = 0; r < count; r++)
        histogram[(int)pd_clamp((stresses[r].crust / span + 0.5f) * BINS, 0, BINS - 1)]++;
    for (double left = land * count; left > 0 && bin > 0;)
        left -= histogram[--bin];
    return ((float)bin / BINS - 0.5f) * span;
}

// Overlapping borders add up, but crust can bear only so much.
static float eased(float height, float limit) {
    return height / sqrtf(1 + height * height / (limit * limit));
}

static void shape_land(const model *m, int r, stress s, float *height, float *ruggedness) {
    float vigour = pd_clamp(1 + m->noise[VIGOUR][r], 0.15f, 1.6f);
    float inland = s.crust / (s.crust + 0.07f);
    float belt = eased(s.on_land * vigour, 4600) * pd_smoothstep(0.25f + s.crust / 0.12f);
    float plateau = pd_smoothstep((m->noise[UPLAND][r] - 0.2f) / 0.35f);
    float hills = pd_smoothstep((m->noise[HILLS][r] + 0.1f) / 0.7f);
    float old_range =
        bell(m->noise[FOLDS][r] / 0.075f) * pd_smoothstep(0.3f + 2 * m->noise[VIGOUR][r]);
    float plain = PLAIN_HEIGHT * (0.12f + s.crust / (s.crust + 0.5f)) * (1 + m->noise[UPLAND][r]) +
                  220 * hills;
    float base = inland * (fmaxf(plain, 20) + PLATEAU_HEIGHT * plateau * inland +
                           OLD_RANGE_HEIGHT * old_range);
    *height = fmaxf(base + belt, 0.2f * base) + 1;
    *ruggedness = PLAIN_RUGGEDNESS + HILL_RUGGEDNESS * (hills * hills * inland + 0.3f * plateau) +
                  0.4f * old_range * inland + fabsf(belt) / 2900;
}

static void shape_seabed(const model *m, int r, stress s, float *height, float *ruggedness) {
    float shelf = SHELF_CRUST * pd_clamp(1 - 1.6f * m->noise[HILLS][r], 0.2f, 3);
    float open = pd_smoothstep((-s.crust - shelf) / SLOPE_CRUST);
    float vigour = pd_clamp(0.95f + 0.6f * m->noise[VIGOUR][r], 0.4f, 1.4f);
    float abyss =
        (float)-EARTH_OCEAN_DEPTH + 900 * m->noise[UPLAND][r] + eased(s.at_sea * vigour, 10000);
    float coastal = fmaxf(s.on_land, 0) * bell(s.crust / 0.05f) / 3300;
    *height = pd_mix(-SHELF_DEPTH * pd_clamp(-s.crust / shelf, 0.05f, 1), abyss, open);
    *ruggedness =
        PLAIN_RUGGEDNESS + 0.3f * coastal + open * (SEABED_RUGGEDNESS + fabsf(s.at_sea) / 11000);
}

void tectonics_run(const regions *graph, tectonic_options options, uint64_t seed, uint8_t *plates,
                   float *height, float *ruggedness) {
    model *m = ALLOCATE(model, 1);
    m->count = options.count;
    draw_plates(m, options.land, &seed);
    for (int f = 0; f < FIELDS; f++)
        m->noise[f] =
            noise_field(graph->sites, graph->count, recipes[f].first, recipes[f].octaves, &seed);
    stress *stresses = ALLOCATE(stress, graph->count);
    for (int r = 0; r < graph->count; r++)
        plates[r] = (uint8_t)press(m, graph->sites[r], r, &stresses[r]);

    float coast = coast_crust(stresses, graph->count, options.land);
    for (int r = 0; r < graph->count; r++) {
        stresses[r].crust -= coast;
        (stresses[r].crust > 0 ? shape_land : shape_seabed)(m, r, stresses[r], &height[r],
                                                            &ruggedness[r]);
        height[r] *= (float)(height[r] > 0 ? options.mountains / EARTH_MOUNTAINS
                                           : options.ocean_depth / EARTH_OCEAN_DEPTH);
        ruggedness[r] = pd_clamp(ruggedness[r], 0, 1);
    }
    for (int f = 0; f < FIELDS; f++)
        deallocate(m->noise[f]);
    deallocate(stresses);
    deallocate(m);
}
