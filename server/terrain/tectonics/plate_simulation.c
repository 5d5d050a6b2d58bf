// A plate is the set of places nearest its centre, seen through a strong fractal warp, so no border
// is straight. Continental plates thicken the crust, and a threshold on the crust makes the coasts.
// Converging plates raise mountain belts or island arcs, and sink trenches. Diverging ones make
// ridges or rifts.
//
// Distances are in radii, where 0.016 is 100 km on Earth. Heights are in Earth's metres until the
// last step. Crust has no unit: once the coast is found, it is 0 there and positive on land.
#include "server/terrain/tectonics/plate_simulation.h"

#include "server/base/alloc.h"
#include "server/base/random.h"
#include "server/terrain/core/noise.h"

// Plates.
// The share of plates that are continental, beyond that of land.
constexpr double EXTRA_CONTINENTAL = 0.12;
constexpr double MAX_CONTINENTAL = 0.9;
constexpr double SIZE_SPREAD = 0.7; // the largest `size`, times the number of plates
constexpr double MIN_BUOYANCY = 0.25;
constexpr double MAX_BUOYANCY = 0.55;
constexpr float CRUST_BLEND = 0.3f; // the distance over which a plate's crust fades into the next

// How far a border converges or diverges, from 0 to 1, for each unit of the plates' closing speed.
constexpr float CONVERGENCE_RATE = 0.9f;
constexpr float DIVERGENCE_RATE = 1.6f;
constexpr float CONVERGENCE_AT_REST = 0.22f;

// A full collision belt adds BELT_CRUST, but only a share of that where the crust is oceanic.
constexpr float BELT_CRUST = 0.16f;
constexpr float OCEANIC_CRUST = -0.2f;
constexpr float OCEANIC_BELT_SHARE = 0.3f;

// Heights on land.
constexpr int MIN_LAND_HEIGHT = 1;
constexpr int MIN_PLAIN_HEIGHT = 20;
constexpr float PLAIN_HEIGHT = 480.0f;
constexpr int HILL_HEIGHT = 220;
constexpr float PLATEAU_HEIGHT = 1150.0f;
constexpr float OLD_RANGE_HEIGHT = 1300.0f;
constexpr int MAX_BELT_HEIGHT = 4600;
constexpr float COASTAL_PLAIN_SHARE = 0.12f; // of PLAIN_HEIGHT, that plains have at the coast
constexpr float RIFT_FLOOR_SHARE = 0.2f;     // of the land's height, below which no rift cuts

// Spans of crust from the coast.
constexpr float INLAND_CRUST = 0.07f;       // at which land has half of its height
constexpr float PLAIN_CRUST = 0.5f;         // at which plains have gained half of PLAIN_HEIGHT
constexpr float BELT_RISE_CRUST = 0.12f;    // over which belts rise to their full height
constexpr float BELT_RISE_AT_COAST = 0.25f; // the share of that span that lies offshore
constexpr float ROCKY_COAST_CRUST = 0.05f;  // over which a belt roughens the seabed beside it
constexpr float SHELF_CRUST = 0.045f;       // that the continental shelf takes
constexpr float SLOPE_CRUST = 0.16f;        // that the continental slope takes

// Landforms that the noise fields place. Each rises from its start, over its span of noise.
constexpr float PLATEAU_START = 0.2f;
constexpr float PLATEAU_SPAN = 0.35f;
constexpr float HILLS_START = -0.1f;
constexpr float HILLS_SPAN = 0.7f;
// Old ranges lie where FOLDS is within OLD_RANGE_WIDTH of 0, and fade where ACTIVITY is low.
constexpr float OLD_RANGE_WIDTH = 0.075f;
constexpr float OLD_RANGE_BIAS = 0.3f;
constexpr int OLD_RANGE_PER_ACTIVITY = 2;

// Heights at sea.
constexpr float SHELF_DEPTH = 130.0f;
constexpr float MIN_SHELF_SHARE = 0.05f; // of that depth, at the coast
constexpr int ABYSS_RELIEF = 900;        // for each unit of UPLAND
constexpr int MAX_SEABED_RELIEF = 10000;

// Ruggedness that each landform adds.
constexpr float PLAIN_RUGGEDNESS = 0.028f;
constexpr float HILL_RUGGEDNESS = 0.2f;
constexpr float PLATEAU_IN_HILLS = 0.3f; // a plateau's, as a share of the hills'
constexpr float OLD_RANGE_RUGGEDNESS = 0.4f;
constexpr float ROCKY_COAST_RUGGEDNESS = 0.3f;
constexpr float SEABED_RUGGEDNESS = 0.12f;

// The heights of a border's relief at which it has a ruggedness of 1, or a fully rocky coast.
constexpr int RUGGED_BELT_HEIGHT = 2900;
constexpr int RUGGED_SEABED_HEIGHT = 11000;
constexpr int ROCKY_COAST_HEIGHT = 3300;

// A factor that follows a noise field, within limits.
typedef struct {
    float mean, per_noise, min, max;
} noise_factor;

static const noise_factor land_activity = {.mean = 1, .per_noise = 1, .min = 0.15f, .max = 1.6f};
static const noise_factor sea_activity = {
    .mean = 0.95f, .per_noise = 0.6f, .min = 0.4f, .max = 1.4f};
static const noise_factor shelf_width = {.mean = 1, .per_noise = -1.6f, .min = 0.2f, .max = 3};

// Each landform of a border lies `offset` from it and spreads `width` to either side.
typedef struct {
    float offset, width, height;
} landform;

static const landform collision = {.offset = 0, .width = 0.085f, .height = 4300};
static const landform highland = {.offset = 0.07f, .width = 0.13f, .height = 1700};
static const landform cordillera = {.offset = 0.04f, .width = 0.06f, .height = 4300};
static const landform arc = {.offset = 0.035f, .width = 0.032f, .height = 6000};
static const landform trench = {.offset = 0.01f, .width = 0.025f, .height = -3600};
static const landform ridge = {.offset = 0, .width = 0.26f, .height = 2100};
static const landform rift = {.offset = 0, .width = 0.018f, .height = -1000};
static const landform shoulder = {.offset = 0.02f, .width = 0.045f, .height = 1100};

// The noise fields. ACTIVITY scales the relief of borders, and FOLDS places old mountain ranges.
enum { WARP_X, WARP_Y, WARP_Z, CRUST, ACTIVITY, UPLAND, HILLS, FOLDS, FIELDS };

static const struct {
    spectrum first;
    int octaves;
} noise_spectra[FIELDS] = {
    [WARP_X] = {{.wavelength = 0.9, .amplitude = 0.42, .gain = 0.47}, .octaves = 6},
    [WARP_Y] = {{.wavelength = 0.9, .amplitude = 0.42, .gain = 0.47}, .octaves = 6},
    [WARP_Z] = {{.wavelength = 0.9, .amplitude = 0.42, .gain = 0.47}, .octaves = 6},
    [CRUST] = {{.wavelength = 0.8, .amplitude = 0.95, .gain = 0.58}, .octaves = 7},
    [ACTIVITY] = {{.wavelength = 0.22, .amplitude = 0.7, .gain = 0.7}, .octaves = 4},
    [UPLAND] = {{.wavelength = 0.4, .amplitude = 0.8, .gain = 0.55}, .octaves = 5},
    [HILLS] = {{.wavelength = 0.2, .amplitude = 0.8, .gain = 0.65}, .octaves = 4},
    [FOLDS] = {{.wavelength = 0.7, .amplitude = 1, .gain = 0.35}, .octaves = 4},
};

typedef struct {
    pd_vec3 centre;
    pd_vec3 spin;   // the axis that it turns about
    double size;    // added to its score for every place, which pushes its borders out
    float buoyancy; // above 0 for a continental plate; the lower plate dives under the higher
} plate;

typedef struct {
    int count;
    plate plates[MAX_PLATES];
    double inverse_distance[MAX_PLATES][MAX_PLATES]; // 1 over the distance between centres
    float *noise[FIELDS];
} plate_model;

// A region's crust, and the height that nearby borders add if it is land and if it is seabed.
typedef struct {
    float crust, on_land, at_sea;
} border_effect;

static void create_plates(plate_model *m, double land, uint64_t *seed) {
    const double continental_share = fmin(MAX_CONTINENTAL, land + EXTRA_CONTINENTAL);
    const double size_spread = SIZE_SPREAD / m->count;
    for (int k = 0; k < m->count; k++) {
        plate *p = &m->plates[k];
        p->centre = random_direction(seed);
        p->spin = random_direction(seed);
        p->size = random_between(seed, 0, size_spread);
        // A plate is continental if it raises the rounded count of those that should be.
        bool continental =
            (int)((k + 1) * continental_share + 0.5) > (int)(k * continental_share + 0.5);
        p->buoyancy =
            (float)random_between(seed, MIN_BUOYANCY, MAX_BUOYANCY) * (continental ? 1.0f : -1.0f);
        for (int other = 0; other < k; other++)
            m->inverse_distance[k][other] = m->inverse_distance[other][k] =
                1 / pd_distance(p->centre, m->plates[other].centre);
    }
}

static float factor_at(noise_factor factor, float noise) {
    return pd_clamp(factor.mean + factor.per_noise * noise, factor.min, factor.max);
}

// 1 at 0, falling smoothly to 0 at -1 and 1.
static float bell(float x) {
    float inside = pd_clamp(1 - x * x, 0, 1);
    return inside * inside;
}

static float landform_height(landform f, float distance) {
    return f.height * bell((distance - f.offset) / f.width);
}

// Adds the landforms of the border with another plate, which lies `distance` away.
static void add_border(const plate *own, const plate *other, pd_vec3 at, float distance,
                       border_effect *s) {
    pd_vec3 drift = pd_cross(pd_sub(own->spin, other->spin), at);
    float closing = (float)pd_dot(drift, pd_unit(pd_sub(other->centre, own->centre)));
    float converging = pd_smoothstep(CONVERGENCE_AT_REST + CONVERGENCE_RATE * closing);
    float diverging = pd_smoothstep(-DIVERGENCE_RATE * closing);
    bool overriding = own->buoyancy > other->buoyancy;
    float across = overriding ? distance : -distance;
    if (own->buoyancy > 0 && other->buoyancy > 0)
        s->on_land +=
            converging * (landform_height(collision, across) + landform_height(highland, across));
    else
        s->on_land += converging * landform_height(cordillera, across);
    s->on_land +=
        diverging * (landform_height(rift, distance) + landform_height(shoulder, distance));
    s->at_sea += converging * (landform_height(arc, across) + landform_height(trench, -across)) +
                 diverging * landform_height(ridge, distance);
}

// Returns the plate that region `r` belongs to, and fills in its crust and its borders' relief.
static int assign_region(const plate_model *m, pd_vec3 site, int r, border_effect *s) {
    pd_vec3 at = pd_unit(
        pd_add(site, (pd_vec3){m->noise[WARP_X][r], m->noise[WARP_Y][r], m->noise[WARP_Z][r]}));
    double scores[MAX_PLATES];
    int own = 0;
    for (int k = 0; k < m->count; k++) {
        scores[k] = pd_dot(at, m->plates[k].centre) + m->plates[k].size;
        own = scores[k] > scores[own] ? k : own;
    }
    float crust = m->plates[own].buoyancy, weights = 1;
    for (int k = 0; k < m->count; k++) {
        float distance = (float)((scores[own] - scores[k]) * m->inverse_distance[own][k]);
        if (k == own || distance > CRUST_BLEND)
            continue;
        float weight = bell(distance / CRUST_BLEND);
        crust += weight * m->plates[k].buoyancy;
        weights += weight;
        add_border(&m->plates[own], &m->plates[k], at, distance, s);
    }
    // Mountain belts thicken the crust, so land tends to form around them.
    s->crust = crust / weights + m->noise[CRUST][r] +
               BELT_CRUST * s->on_land / collision.height *
                   (crust > OCEANIC_CRUST ? 1.0f : OCEANIC_BELT_SHARE);
    return own;
}

// The crust that the given share of the regions exceeds.
static float coast_crust(const border_effect *effects, int count, double land) {
    enum { BINS = 4096 };
    const float span = 6; // of the crust that the histogram covers, centred on 0
    int histogram[BINS] = {0}, bin = BINS;
    for (int r = 0; r < count; r++)
        histogram[(int)pd_clamp((effects[r].crust / span + 0.5f) * BINS, 0, BINS - 1)]++;
    for (double left = land * count; left > 0 && bin > 0;)
        left -= histogram[--bin];
    return ((float)bin / BINS - 0.5f) * span;
}

// Eases a height towards `limit`, so that overlapping borders do not add up without bound.
static float soft_limit(float height, float limit) {
    return height / sqrtf(1 + height * height / (limit * limit));
}

static void shape_land(const plate_model *m, int r, border_effect s, float *height,
                       float *ruggedness) {
    float activity = factor_at(land_activity, m->noise[ACTIVITY][r]);
    float inland = s.crust / (s.crust + INLAND_CRUST);
    float belt = soft_limit(s.on_land * activity, MAX_BELT_HEIGHT) *
                 pd_smoothstep(BELT_RISE_AT_COAST + s.crust / BELT_RISE_CRUST);
    float plateau = pd_smoothstep((m->noise[UPLAND][r] - PLATEAU_START) / PLATEAU_SPAN);
    float hills = pd_smoothstep((m->noise[HILLS][r] - HILLS_START) / HILLS_SPAN);
    float old_range =
        bell(m->noise[FOLDS][r] / OLD_RANGE_WIDTH) *
        pd_smoothstep(OLD_RANGE_BIAS + OLD_RANGE_PER_ACTIVITY * m->noise[ACTIVITY][r]);
    float plain = PLAIN_HEIGHT * (COASTAL_PLAIN_SHARE + s.crust / (s.crust + PLAIN_CRUST)) *
                      (1 + m->noise[UPLAND][r]) +
                  HILL_HEIGHT * hills;
    float base = inland * (fmaxf(plain, MIN_PLAIN_HEIGHT) + PLATEAU_HEIGHT * plateau * inland +
                           OLD_RANGE_HEIGHT * old_range);
    *height = fmaxf(base + belt, RIFT_FLOOR_SHARE * base) + MIN_LAND_HEIGHT;
    *ruggedness = PLAIN_RUGGEDNESS +
                  HILL_RUGGEDNESS * (hills * hills * inland + PLATEAU_IN_HILLS * plateau) +
                  OLD_RANGE_RUGGEDNESS * old_range * inland + fabsf(belt) / RUGGED_BELT_HEIGHT;
}

static void shape_seabed(const plate_model *m, int r, border_effect s, float *height,
                         float *ruggedness) {
    float shelf = SHELF_CRUST * factor_at(shelf_width, m->noise[HILLS][r]);
    float offshore = pd_smoothstep((-s.crust - shelf) / SLOPE_CRUST);
    float activity = factor_at(sea_activity, m->noise[ACTIVITY][r]);
    float abyss = (float)-EARTH_OCEAN_DEPTH + ABYSS_RELIEF * m->noise[UPLAND][r] +
                  soft_limit(s.at_sea * activity, MAX_SEABED_RELIEF);
    float coastal = fmaxf(s.on_land, 0) * bell(s.crust / ROCKY_COAST_CRUST) / ROCKY_COAST_HEIGHT;
    *height =
        pd_mix(-SHELF_DEPTH * pd_clamp(-s.crust / shelf, MIN_SHELF_SHARE, 1), abyss, offshore);
    *ruggedness = PLAIN_RUGGEDNESS + ROCKY_COAST_RUGGEDNESS * coastal +
                  offshore * (SEABED_RUGGEDNESS + fabsf(s.at_sea) / RUGGED_SEABED_HEIGHT);
}

void simulate_plates(const regions *graph, plate_settings options, uint64_t seed, uint8_t *plates,
                     float *height, float *ruggedness) {
    plate_model *m = ALLOCATE(plate_model, 1);
    m->count = options.count;
    create_plates(m, options.land, &seed);
    for (int f = 0; f < FIELDS; f++)
        m->noise[f] = noise_field(graph->sites, graph->count, noise_spectra[f].first,
                                  noise_spectra[f].octaves, &seed);
    border_effect *effects = ALLOCATE(border_effect, graph->count);
    for (int r = 0; r < graph->count; r++)
        plates[r] = (uint8_t)assign_region(m, graph->sites[r], r, &effects[r]);

    float coast = coast_crust(effects, graph->count, options.land);
    for (int r = 0; r < graph->count; r++) {
        effects[r].crust -= coast;
        if (effects[r].crust > 0)
            shape_land(m, r, effects[r], &height[r], &ruggedness[r]);
        else
            shape_seabed(m, r, effects[r], &height[r], &ruggedness[r]);
        height[r] *= (float)(height[r] > 0 ? options.mountains / EARTH_MOUNTAINS
                                           : options.ocean_depth / EARTH_OCEAN_DEPTH);
        ruggedness[r] = pd_clamp(ruggedness[r], 0, 1);
    }
    for (int f = 0; f < FIELDS; f++)
        deallocate(m->noise[f]);
    deallocate(effects);
    deallocate(m);
}
