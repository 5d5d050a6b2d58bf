// The `caves` layer. It leaves heights alone, and plans the field that voxel chunks sample.
#include "server/terrain/caves/caves_layer.h"

#include "server/base/deterministic_trig.h"
#include "server/base/random.h"

#include <assert.h>

constexpr double DEFAULT_WAVELENGTH = 160.0; // metres
constexpr double MAX_DEFAULT_WAVELENGTH_IN_RADII = 0.25;

// Defaults and limits, in wavelengths.
constexpr double DEFAULT_AMPLITUDE = 0.2;
constexpr double DEFAULT_TUNNEL_SPACING = 1.5;
constexpr double DEFAULT_LEDGE_SPACING = 0.04;
constexpr double MAX_AMPLITUDE = 4.0;
// Longer octaves go into CAVE_BODY, and the rest into CAVE_ROUGH.
constexpr double LONGEST_ROUGHNESS = 0.1;

constexpr int LEDGE_SPACING_IN_LEDGES = 20; // by default

// In tunnel spacings.
constexpr double DEFAULT_TUNNELS = 0.03;
constexpr double DEFAULT_DEPTH = 0.4;
constexpr double MAX_TUNNEL_DEPTH = 32.0;
constexpr double STOREY_HEIGHT = 0.3;
constexpr double SIDE_AMPLITUDE = 0.5; // which makes the field about as steep as a distance
constexpr double STOREY_NOISE = 0.14;
constexpr double BEND_WAVELENGTH = 0.3;
constexpr double BEND_AMPLITUDE = 0.05;

constexpr double SWELL_AMPLITUDE = 1.4;
constexpr double LIP_IN_RADII = 0.7; // the rounding of a tunnel's mouth, in tunnel radii

// The fields are floats, which must still resolve a small part of the finest cell.
constexpr double MAX_SPAN_IN_CELLS = 0x1p18;
constexpr double MAX_RISE_IN_RADII = 4.0;

#define OPTIONAL_LENGTH(name, min)                                                                 \
    SETTING(cave_settings, name, SETTING_NUMBER), UNSET, min, MAX_HEIGHT, "metres"

static const setting setting_table[] = {
    {OPTIONAL_LENGTH(wavelength, 1)},
    {OPTIONAL_LENGTH(amplitude, 0)},
    {SETTING(cave_settings, gain, SETTING_NUMBER), 0.45, 0, 0.6},
    {SETTING(cave_settings, threshold, SETTING_NUMBER), 0, -MAX_HEIGHT, MAX_HEIGHT, "metres"},
    {OPTIONAL_LENGTH(tunnels, 0)},
    {OPTIONAL_LENGTH(tunnel_spacing, 1)},
    {SETTING(cave_settings, chambers, SETTING_NUMBER), 3, 1, 10},
    {OPTIONAL_LENGTH(depth, 0)},
    {OPTIONAL_LENGTH(ledges, 0)},
    {OPTIONAL_LENGTH(ledge_spacing, 0.01)},
    {OPTIONAL_LENGTH(plane_height, -MAX_HEIGHT)},
    {SETTING(cave_settings, plane_lat, SETTING_NUMBER), 90, -90, 90, "degrees"},
    {SETTING(cave_settings, plane_lon, SETTING_NUMBER), 0, -180, 360, "degrees"},
    {SETTING(cave_settings, plane_strength, SETTING_NUMBER), 1, 0, 1},
    {0},
};

static bool resolve(void *settings, const layer_scope *scope, problem *why) {
    cave_settings *c = settings;
    double radius = scope->shape.radius;
    if (scope->repeated)
        return FAIL(why, "may come only once");
    default_to(&c->wavelength, fmin(DEFAULT_WAVELENGTH, MAX_DEFAULT_WAVELENGTH_IN_RADII * radius));
    default_to(&c->amplitude, DEFAULT_AMPLITUDE * c->wavelength);
    default_to(&c->tunnel_spacing, DEFAULT_TUNNEL_SPACING * c->wavelength);
    default_to(&c->tunnels, DEFAULT_TUNNELS * c->tunnel_spacing);
    default_to(&c->depth, DEFAULT_DEPTH * c->tunnel_spacing);
    default_to(&c->ledge_spacing, DEFAULT_LEDGE_SPACING * c->wavelength);
    default_to(&c->ledges, c->ledge_spacing / LEDGE_SPACING_IN_LEDGES);
    if (c->amplitude > MAX_AMPLITUDE * c->wavelength || c->ledges > c->ledge_spacing)
        return FAIL(
            why, "need an amplitude of at most %g wavelengths, and ledges of at most their spacing",
            MAX_AMPLITUDE);
    if (c->depth > MAX_TUNNEL_DEPTH * c->tunnel_spacing)
        return FAIL(why, "need a depth of at most %g tunnel spacings, which is %.6g m",
                    MAX_TUNNEL_DEPTH, MAX_TUNNEL_DEPTH * c->tunnel_spacing);
    return true;
}

typedef struct {
    caves *c;
    pd_shape shape;
    int finest;
    uint64_t seed;
} planner;

// The first depth that can carry a wavelength, or one more than the finest if none can.
static int depth_for(const planner *p, double wavelength) {
    int depth = BASE_DEPTH;
    while (depth <= p->finest && wavelength < SPACINGS_PER_SIMPLEX * pd_spacing(p->shape, depth))
        depth++;
    return depth;
}

typedef enum { NOISE, WAVE } term_kind;

// Inserts a term in order of depth, unless it is too fine or has no amplitude.
static void add_term(planner *p, cave_field field, term_kind kind, double wavelength,
                     double amplitude) {
    cave_term added = {.field = field,
                       .depth = depth_for(p, wavelength),
                       .noise = simplex_octave(wavelength, amplitude, &p->seed),
                       .period = kind == WAVE ? wavelength : 0};
    if (added.depth > p->finest || amplitude == 0)
        return;
    assert(p->c->term_count < MAX_CAVE_TERMS);
    cave_term *place = &p->c->terms[p->c->term_count++];
    for (; place > p->c->terms && place[-1].depth > added.depth; place--)
        *place = place[-1];
    *place = added;
}

static void plan_terms(planner *p) {
    caves *c = p->c;
    double spacing = c->given.tunnel_spacing;
    double has_tunnels = c->given.tunnels > 0; // 1 or 0, as a factor on the tunnels' amplitudes
    add_term(p, CAVE_SIDE, NOISE, spacing, has_tunnels * SIDE_AMPLITUDE * spacing);
    add_term(p, CAVE_SIDE, NOISE, BEND_WAVELENGTH * spacing,
             has_tunnels * BEND_AMPLITUDE * spacing);
    add_term(p, CAVE_STOREY, NOISE, spacing, has_tunnels * STOREY_NOISE * spacing);
    add_term(p, CAVE_STOREY, WAVE, 2 * STOREY_HEIGHT * spacing,
             has_tunnels * STOREY_HEIGHT * spacing / PD_PI);
    add_term(p, CAVE_SWELL, NOISE, spacing, has_tunnels * SWELL_AMPLITUDE);
    add_term(p, CAVE_ROUGH, WAVE, c->given.ledge_spacing, c->given.ledges);
    c->tunnel_depth = depth_for(p, 2 * STOREY_HEIGHT * spacing);
    if (!has_tunnels || c->tunnel_depth > p->finest)
        c->tunnel_depth = MAX_DEPTH + 1;

    double wavelength = c->given.wavelength, amplitude = c->given.amplitude;
    while (depth_for(p, wavelength) <= p->finest) {
        add_term(p, wavelength > LONGEST_ROUGHNESS * c->given.wavelength ? CAVE_BODY : CAVE_ROUGH,
                 NOISE, wavelength, amplitude);
        wavelength /= 2;
        amplitude *= c->given.gain;
    }
}

// A finer lattice is this one's interpolation, plus the terms still to come.
static void plan_slack(caves *c) {
    const double bulge = 0.8; // of a term's amplitude, between the samples of its first grid
    for (const cave_term *t = c->terms; t < c->terms + c->term_count; t++) {
        double deviation = bulge * t->noise.amplitude;
        for (int depth = 0; depth <= MAX_DEPTH; depth++) {
            c->slack[depth][t->field] +=
                (float)(depth < t->depth ? UPSAMPLE_OVERSHOOT * t->noise.amplitude : deviation);
            deviation *= depth < t->depth ? 1 : UPSAMPLE_BEND_DECAY;
        }
    }
}

static cave_shape shape_of(const cave_settings *given) {
    return (cave_shape){.radius = (float)given->tunnels,
                        .swell = (float)(given->tunnels * (given->chambers - 1)),
                        .blend = (float)fmax(LIP_IN_RADII * given->tunnels, MIN_WAVELENGTH),
                        .depth = (float)given->depth,
                        .threshold = (float)given->threshold};
}

// The first depth whose cells are no larger than `displacement`, or sooner if tunnels need it.
static int first_depth_of(const planner *p, double displacement) {
    int depth = BASE_DEPTH;
    if (!isnan(p->c->given.plane_height)) // a cut shows on every grid
        return depth;
    int last = min_int(p->c->tunnel_depth - 1, p->finest);
    while (depth < last && pd_spacing(p->shape, depth) > displacement)
        depth++;
    return depth;
}

static bool plan(caves *c, problem *why) {
    planner p = {.c = c,
                 .shape = c->ground->shape,
                 .finest = chunk_depth_for(c->ground->max_level),
                 .seed = random_branch(c->ground->seed, caves_layer.name)};
    plan_terms(&p);
    plan_slack(c);

    double noise = c->slack[0][CAVE_BODY] + c->slack[0][CAVE_ROUGH];
    c->above = fmax(0, noise - c->given.threshold);
    c->below = fmax(0, noise + c->given.threshold + (c->given.tunnels > 0 ? c->given.depth : 0) +
                           c->shape.blend * SMOOTH_MIN_DIP);
    double limit = MAX_SPAN_IN_CELLS * pd_spacing(p.shape, p.finest);
    if (fmax(fmax(c->above, c->below), c->given.tunnels > 0 ? c->given.tunnel_spacing : 0) > limit)
        return FAIL(why, "may span at most %.6g m at this max_level; lower that, or their size",
                    limit);

    if (c->above > p.shape.radius * MAX_RISE_IN_RADII)
        return FAIL(why, "may raise the ground by %g radii at most, not by %.6g m",
                    MAX_RISE_IN_RADII, c->above);

    c->first_depth = first_depth_of(&p, noise + fabs(c->given.threshold));
    pd_vec3 normal = on_sphere(c->given.plane_lat, c->given.plane_lon);
    c->cut = (cutting_plane){
        .normal = normal,
        .distance = pd_dot(pd_geodetic_to_position(p.shape, normal, c->given.plane_height), normal),
        .strength = c->given.plane_strength};
    c->lowest = isnan(c->given.plane_height) ? INFINITY : c->given.plane_height - c->below;
    return true;
}

caves *caves_create(const cave_settings *given, const terrain *ground, const height_range *relief,
                    problem *why) {
    caves *c = ALLOCATE(caves, 1);
    *c = (caves){.given = *given, .ground = ground, .shape = shape_of(given)};
    if (!plan(c, why)) {
        deallocate(c);
        return nullptr;
    }
    c->min_height =
        fmax(terrain_core(ground->shape), fmin(relief->min_height - c->below, c->lowest));
    c->max_height = relief->max_height + c->above;
    return c;
}

const layer_type caves_layer = {
    .name = "caves",
    .revision = 2,
    .settings = setting_table,
    .settings_size = sizeof(cave_settings),
    .resolve = resolve,
};
