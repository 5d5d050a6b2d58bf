// The `erosion` layer: octaves of ridges and gullies that run down the slope.
//
// Each lattice corner sends out a wave whose crests lie along the fall line, at a random phase, and
// the waves are blended between corners. An octave adds its own slope to the steering, so the next
// one's gullies run down the sides of this one's, and they branch. Ridges grow more rugged and
// valleys less, which leaves sharp crests above smooth floors.
#include "server/terrain/core/bounds.h"
#include "server/terrain/core/noise.h"

typedef struct {
    double wavelength, amplitude, steepness;
} erosion_settings;

// How one octave responds to the ground that it is added to.
typedef struct {
    float slope_per_height; // turns a wave's amplitude into its steepest slope
    float typical_slope;    // that the octaves before make, on fully rugged ground
    float min_ruggedness;   // to which smoother ground is raised
    float ruggedness_gain;  // the share by which ridges raise the ruggedness, and gullies lower it
    float slope_kept;       // the share of the slope so far that still steers the next octave
    float lowland_share;    // the share of the amplitude that the least rugged ground gets
} octave_shape;

typedef struct {
    bool has_ruggedness; // whether a layer before it sets the ruggedness
    octaves octaves;
    octave_shape shapes[MAX_OCTAVES];
} erosion;

constexpr double DEFAULT_WAVELENGTH_IN_RADII = 0.021;
constexpr double EARTH_AMPLITUDE = 1500.0; // metres
// The first amplitude over its wavelength, under stored relief.
constexpr double DETAIL_STEEPNESS = 0.02;
constexpr double LONG_WAVE_GAIN = 0.85; // each long wave's amplitude over the one before
constexpr double LOWLAND_SHARE = 0.42; // of the longest wave, which would otherwise swamp low hills
constexpr double MIN_AMPLITUDE = 1e-9; // metres; keeps a divisor above 0

// More crests in a cell make longer gullies. Each wave needs about five samples.
constexpr double WAVE_SPACINGS_PER_CELL = 6.6;
constexpr float WAVES_PER_CELL = 1.3f;

// Below the size of hills, each octave is this much gentler than the last, down to a floor.
constexpr double FINE_EASING = 0.77;
constexpr double FINE_FLOOR = 0.3;
// Even plains have this much of a mountain's roughness at the smallest scales.
constexpr double FINE_RUGGEDNESS = 0.7;
constexpr double FINE_OCTAVES = 13.0; // how many octaves below the size of hills that takes

// Fine octaves keep only this share of the slope so far, or all their gullies would run parallel.
constexpr double FINE_SLOPE_KEPT = 0.6;

// Below this, where waves cancel, they are not scaled up to full height.
constexpr float FAINTEST_WAVE = 0.4f;
constexpr float FLAT_SHARE = 0.42f; // of its amplitude that an octave has on level ground
constexpr float CREST_LIFT = 0.7f;  // sharpens ridges, as a share of the amplitude
constexpr float CLIFF_SLOPE = 1.3f; // at which no more is added
constexpr float MIN_RUGGEDNESS = 0.001f;
constexpr float RUGGEDNESS_GAIN = 0.42f;
constexpr float MIN_CREST = -0.2f; // limits how far the last octave's gullies deepen level ground
constexpr float MIN_SLOPE_RUGGEDNESS = 0.05f; // the least, where ruggedness is taken from the slope

// Ground counts as fully sloping at the typical slope over SLOPING_RATE. Waves lose their direction
// where the squared slope is below LEVEL_SQUARED of the typical one's.
constexpr float SLOPING_RATE = 1.4f;
constexpr float LEVEL_SQUARED = 0.01f;
// These keep divisors above 0.
constexpr float SLOPE_EPSILON = 1e-15f;
constexpr float SQUARED_SLOPE_EPSILON = 1e-30f;

// The typical slope comes from a running mean square. Each octave keeps SLOPE_MEMORY of it and adds
// NEW_SLOPE_SHARE of its own squared slope. It counts OWN_SLOPE_SHARE of that for itself.
constexpr double SLOPE_MEMORY = 0.7;
constexpr double NEW_SLOPE_SHARE = 0.15;
constexpr double OWN_SLOPE_SHARE = 0.05;

static const setting setting_table[] = {
    {SETTING(erosion_settings, wavelength, SETTING_NUMBER), UNSET, MIN_WAVELENGTH, MAX_WAVELENGTH,
     "metres"},
    {SETTING(erosion_settings, amplitude, SETTING_NUMBER), UNSET, 0, MAX_HEIGHT, "metres"},
    {SETTING(erosion_settings, steepness, SETTING_NUMBER), 0.72, 0.01, 2},
    {0},
};

enum { CREST, CHANNELS }; // +1 on the last octave's ridges, and -1 in its gullies

// Long waves are limited by the amplitude, and short ones by the steepness.
static void plan_octaves(erosion *e, const erosion_settings *given) {
    double tallest = given->amplitude, squares = 0, easing = 1, fine_octaves = 0;
    for (int k = 0; k < e->octaves.first[MAX_DEPTH + 1]; k++) {
        double cell = ldexp(given->wavelength, -k);
        double slope_per_height = 2 * PD_PI * WAVES_PER_CELL / cell,
               steepest = given->steepness / slope_per_height;
        double amplitude =
            easing * tallest * steepest / sqrt(tallest * tallest + steepest * steepest);
        double slope = amplitude * slope_per_height,
               fineness = fmin(1, fine_octaves / FINE_OCTAVES);
        e->octaves.at[k].amplitude = (float)amplitude;
        e->shapes[k] = (octave_shape){
            .slope_per_height = (float)slope_per_height,
            .typical_slope = (float)sqrt(squares + OWN_SLOPE_SHARE * slope * slope),
            .min_ruggedness = (float)(FINE_RUGGEDNESS * fineness * fineness),
            .ruggedness_gain = (float)(RUGGEDNESS_GAIN * (1 - FINE_SLOPE_KEPT * fineness)),
            .slope_kept = (float)fmax(FINE_SLOPE_KEPT, 1 - fineness),
            .lowland_share =
                (float)fmin(1, LOWLAND_SHARE * given->amplitude / fmax(tallest, MIN_AMPLITUDE))};
        squares = SLOPE_MEMORY * squares + NEW_SLOPE_SHARE * slope * slope;
        if (steepest < tallest) {
            easing = fmax(FINE_FLOOR, easing * FINE_EASING);
            fine_octaves++;
        } else {
            tallest *= LONG_WAVE_GAIN;
        }
    }
}

static bool resolve(void *settings, const layer_scope *scope, problem *why) {
    erosion_settings *given = settings;
    default_to(&given->wavelength,
               fmin(DEFAULT_WAVELENGTH_IN_RADII * scope->shape.radius, scope->unresolved));
    default_to(&given->amplitude, fmin(EARTH_AMPLITUDE * relief_scale(scope->shape),
                                       DETAIL_STEEPNESS * scope->unresolved));
    return true;
}

static void prepare(void *layer, const void *settings, const layer_context *context) {
    const erosion_settings *given = settings;
    const terrain *below = context->below;
    erosion *e = layer;
    for (int k = 0; k < below->layer_count; k++)
        e->has_ruggedness |= below->layers[k].type->ruggedness != nullptr;
    octaves_plan(&e->octaves, (spectrum){.wavelength = given->wavelength}, WAVE_SPACINGS_PER_CELL,
                 below->shape, terrain_finest_depth(below), context->seed);
    plan_octaves(e, given);
}

typedef struct {
    float cosine, sine;
} phasor;

// A phase is a fraction of 2^32, so it wraps by itself.
#define QUARTER_TURN (1U << 30)
constexpr float SINE_UNIT = 0x1p-60f; // brings parabolic_sine's result to -1..1

// Approximates the sine with two parabolas.
PD_INLINE float parabolic_sine(uint32_t phase) {
    float t = (float)(int32_t)phase;
    return t * (0x1p31f - fabsf(t));
}

PD_INLINE phasor phasor_mix(phasor a, phasor b, float t) {
    return (phasor){pd_mix(a.cosine, b.cosine, t), pd_mix(a.sine, b.sine, t)};
}

PD_INLINE phasor corner_wave(uint32_t planes, uint32_t travelled) {
    uint32_t phase = lattice_hash(planes) + travelled;
    return (phasor){parabolic_sine(phase + QUARTER_TURN), parabolic_sine(phase)};
}

// Takes up to eight turns either way. The shift drops the whole ones.
PD_INLINE uint32_t to_phase(float turns) {
    return (uint32_t)(int32_t)(turns * 0x1p28f) << 4;
}

// Blends the waves of four corners. `x_turn` and `y_turn` are the phases that one cell along each
// axis makes.
PD_INLINE phasor blend_square(uint32_t plane, lattice_span x, lattice_span y, uint32_t travelled,
                              uint32_t x_turn, uint32_t y_turn) {
    uint32_t low = plane ^ y.low, high = plane ^ y.high, beyond = travelled - y_turn;
    return phasor_mix(phasor_mix(corner_wave(low ^ x.low, travelled),
                                 corner_wave(low ^ x.high, travelled - x_turn), x.blend),
                      phasor_mix(corner_wave(high ^ x.low, beyond),
                                 corner_wave(high ^ x.high, beyond - x_turn), x.blend),
                      y.blend);
}

enum { RUN = 16 * PD_LANES };

// What each step of an octave hands to the next. As one loop, the steps would make a chain too long
// for a CPU to overlap, with more values than it has registers.
typedef struct {
    uint32_t cell[3][RUN];
    float contour[3][RUN]; // along the contour line: a unit vector, but shorter on level ground
    float sloping[RUN];    // 0 on level ground, and 1 on a typical slope
    float amplitude[RUN];
    float cosine[RUN], sine[RUN];
} run;

// Finds the direction in which each sample's waves travel, their amplitude, and its lattice cell.
PD_INLINE void find_fall_lines(const octave *o, octave_shape shape, const strip *s, int start,
                               int count, run *r) {
    const float *gx = s->steering[SLOPE_X] + start, *gy = s->steering[SLOPE_Y] + start,
                *gz = s->steering[SLOPE_Z] + start;
    float *ruggedness = s->steering[RUGGEDNESS] + start;
    vectors direction = vectors_from(s->direction, start);
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float3 contour =
            float3_cross(float3_from(vectors_get(direction, k)), (float3){gx[k], gy[k], gz[k]});
        float rugged = ruggedness[k] =
            pd_clamp(ruggedness[k], shape.min_ruggedness + MIN_RUGGEDNESS, 1);
        float squared = float3_dot(contour, contour), typical = rugged * shape.typical_slope;
        float scale =
            1 / sqrtf(squared + LEVEL_SQUARED * typical * typical + SQUARED_SLOPE_EPSILON);
        r->contour[0][k] = contour.x * scale;
        r->contour[1][k] = contour.y * scale;
        r->contour[2][k] = contour.z * scale;
        r->sloping[k] = pd_smoothstep(SLOPING_RATE * squared * scale / (typical + SLOPE_EPSILON));
        float headroom = pd_clamp(1 - squared * (1 / (CLIFF_SLOPE * CLIFF_SLOPE)), FLAT_SHARE, 1);
        r->amplitude[k] = o->amplitude * rugged * pd_mix(shape.lowland_share, 1, rugged) * headroom;
    }
    PD_INDEPENDENT
    for (int k = 0; k < count; k++)
        for (int axis = 0; axis < 3; axis++)
            r->cell[axis][k] = lattice_coordinate(o, axis, vectors_get(direction, k));
}

// Blends the waves of each cell's eight corners. `axes` are the lattice's, of length
// WAVES_PER_CELL.
PD_INLINE void blend_waves(uint32_t salt, const float3 axes[3], int count, run *r) {
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        lattice_span x = lattice_span_at(0, r->cell[0][k]), y = lattice_span_at(1, r->cell[1][k]),
                     z = lattice_span_at(2, r->cell[2][k]);
        float3 contour = {r->contour[0][k], r->contour[1][k], r->contour[2][k]};
        float3 turns = {float3_dot(axes[0], contour), float3_dot(axes[1], contour),
                        float3_dot(axes[2], contour)};
        uint32_t travelled = to_phase(turns.x * x.offset + turns.y * y.offset + turns.z * z.offset);
        uint32_t x_turn = to_phase(turns.x), y_turn = to_phase(turns.y);
        phasor sum = phasor_mix(
            blend_square(salt ^ z.low, x, y, travelled, x_turn, y_turn),
            blend_square(salt ^ z.high, x, y, travelled - to_phase(turns.z), x_turn, y_turn),
            z.blend);
        r->cosine[k] = sum.cosine * SINE_UNIT;
        r->sine[k] = sum.sine * SINE_UNIT;
    }
}

// Adds the blended waves to the heights, and updates the steering for the next octave.
PD_INLINE void add_waves(octave_shape shape, const strip *s, int start, int count, const run *r) {
    float *gx = s->steering[SLOPE_X] + start, *gy = s->steering[SLOPE_Y] + start,
          *gz = s->steering[SLOPE_Z] + start;
    float *ruggedness = s->steering[RUGGEDNESS] + start, *crest = s->channels[CREST] + start;
    double *height = s->height + start;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        phasor p = {r->cosine[k], r->sine[k]};
        float scale =
            1 / sqrtf(p.cosine * p.cosine + p.sine * p.sine + FAINTEST_WAVE * FAINTEST_WAVE);
        p = (phasor){p.cosine * scale, p.sine * scale};
        float share = FLAT_SHARE + (1 - FLAT_SHARE) * r->sloping[k];
        float ridge = (1 - r->sloping[k]) * pd_clamp(crest[k], MIN_CREST, 1);
        height[k] += r->amplitude[k] * (share * p.cosine + CREST_LIFT * ridge);

        float tilt = -r->amplitude[k] * share * shape.slope_per_height * p.sine;
        gx[k] = shape.slope_kept * gx[k] + tilt * r->contour[0][k];
        gy[k] = shape.slope_kept * gy[k] + tilt * r->contour[1][k];
        gz[k] = shape.slope_kept * gz[k] + tilt * r->contour[2][k];
        crest[k] = share * p.cosine + ridge;
        ruggedness[k] *= 1 + shape.ruggedness_gain * share * p.cosine;
    }
}

PD_KERNEL(add_octave, (const octave *next, const octave_shape *shape, const strip *samples),
          (next, shape, samples)) {
    octave o = *next;
    float3 axes[3];
    double to_waves = WAVES_PER_CELL / pd_length(o.axes[0]);
    for (int k = 0; k < 3; k++)
        axes[k] = float3_from(pd_scale(o.axes[k], to_waves));
    run r;
    for (int start = 0; start < samples->count; start += RUN) {
        int count = min_int(samples->count - start, RUN);
        find_fall_lines(&o, *shape, samples, start, count, &r);
        blend_waves(o.salt, axes, count, &r);
        add_waves(*shape, samples, start, count, &r);
    }
}

// Where no layer sets the ruggedness, it grows with the slope. It reaches 1 where the ground is
// half as steep as the first wave's steepest part.
static void ruggedness_from_slope(const erosion *e, const strip *s) {
    float full = e->octaves.at[0].amplitude * e->shapes[0].slope_per_height / 2;
    float *const *g = s->steering;
    for (int k = 0; k < s->count; k++) {
        float3 slope = {g[SLOPE_X][k], g[SLOPE_Y][k], g[SLOPE_Z][k]};
        g[RUGGEDNESS][k] =
            pd_clamp(sqrtf(float3_dot(slope, slope)) / full, MIN_SLOPE_RUGGEDNESS, 1);
    }
}

static void refine(const void *layer, const strip *samples) {
    const erosion *e = layer;
    int depth = samples->area.depth;
    for (int k = e->octaves.first[depth]; k < e->octaves.first[depth + 1]; k++) {
        if (k == 0 && !e->has_ruggedness)
            ruggedness_from_slope(e, samples);
        add_octave(&e->octaves.at[k], &e->shapes[k], samples);
    }
}

static double max_displacement(const void *layer, int depth) {
    return (FLAT_SHARE + CREST_LIFT) * octaves_amplitude(&((const erosion *)layer)->octaves, depth);
}

// An octave's amplitude follows the ruggedness, and each octave raises that by a bounded share. So
// smooth ground moves less than `anywhere`, once its ruggedness has been set.
static double local_displacement(const void *layer, const layer_window *here, double anywhere) {
    const erosion *e = layer;
    const octaves *plan = &e->octaves;
    bool is_set = e->has_ruggedness ? here->area.depth >= GEOGRAPHY_DEPTH
                                    : plan->first[here->area.depth + 1] > 0;
    if (!here->steering || !is_set)
        return anywhere;
    interval ruggedness = layer_window_range(here, here->steering[RUGGEDNESS]);
    for (int depth = here->area.depth + 1; depth <= MAX_DEPTH && ruggedness.high < 1; depth++) {
        ruggedness = layer_window_interpolate(here, ruggedness);
        for (int k = plan->first[depth]; k < plan->first[depth + 1]; k++) {
            const octave_shape *shape = &e->shapes[k];
            float most = pd_clamp(ruggedness.high, shape->min_ruggedness + MIN_RUGGEDNESS, 1);
            double share = most * pd_mix(shape->lowland_share, 1, most);
            anywhere -= (FLAT_SHARE + CREST_LIFT) * plan->at[k].amplitude * (1 - share);
            ruggedness = (interval){.low = 0, .high = most * (1 + shape->ruggedness_gain)};
        }
    }
    return anywhere;
}

static int channels(const void *layer, int depth, want wanted) {
    return CHANNELS;
}

const layer_type erosion_layer = {
    .name = "erosion",
    .revision = 1,
    .settings = setting_table,
    .settings_size = sizeof(erosion_settings),
    .resolve = resolve,
    .size = sizeof(erosion),
    .prepare = prepare,
    .refine = refine,
    .max_displacement = max_displacement,
    .local_displacement = local_displacement,
    .channels = channels,
    .steered = true,
    .keeps_slope = true,
    .smooth = true,
};
