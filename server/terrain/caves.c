// The `caves` layer. It leaves heights alone, and plans the field that voxel chunks sample.
#include "server/terrain/caves.h"

#include "server/base/circle.h"
#include "server/terrain/terrain.h"

#include <assert.h>

#define DEFAULT_WAVELENGTH 160.0
#define MAX_DEFAULT_WAVELENGTH_IN_RADII 0.25

// Defaults and limits, in wavelengths.
#define DEFAULT_AMPLITUDE 0.2
#define DEFAULT_TUNNEL_SPACING 1.5
#define DEFAULT_LEDGE_SPACING 0.04
#define MAX_AMPLITUDE 4.0
#define LONGEST_ROUGHNESS 0.1

// In tunnel spacings.
#define DEFAULT_TUNNELS 0.03
#define DEFAULT_DEPTH 0.4
#define MAX_TUNNEL_DEPTH 32.0
#define STOREY_HEIGHT 0.3
#define SIDE_AMPLITUDE 0.5 // which makes the field about as steep as a distance
#define STOREY_NOISE 0.14
#define BEND_WAVELENGTH 0.3
#define BEND_AMPLITUDE 0.05

#define SWELL_AMPLITUDE 1.4
#define LIP_IN_RADII 0.7

// The fields are floats, which must still resolve a small part of the finest cell.
#define MAX_REACH_IN_CELLS 0x1p18
#define MAX_RISE_IN_RADII 4.0

#define OPTIONAL_LENGTH(name, min)                                                                 \
    SETTING(caves, name, SETTING_NUMBER), UNSET, min, MAX_HEIGHT, "metres"

static const setting settings[] = {
    {OPTIONAL_LENGTH(wavelength, 1)},
    {OPTIONAL_LENGTH(amplitude, 0)},
    {SETTING(caves, gain, SETTING_NUMBER), 0.45, 0, 0.6},
    {SETTING(caves, threshold, SETTING_NUMBER), 0, -MAX_HEIGHT, MAX_HEIGHT, "metres"},
    {OPTIONAL_LENGTH(tunnels, 0)},
    {OPTIONAL_LENGTH(tunnel_spacing, 1)},
    {SETTING(caves, chambers, SETTING_NUMBER), 3, 1, 10},
    {OPTIONAL_LENGTH(depth, 0)},
    {OPTIONAL_LENGTH(ledges, 0)},
    {OPTIONAL_LENGTH(ledge_spacing, 0.01)},
    {OPTIONAL_LENGTH(plane_height, -MAX_HEIGHT)},
    {SETTING(caves, plane_lat, SETTING_NUMBER), 90, -90, 90, "degrees"},
    {SETTING(caves, plane_lon, SETTING_NUMBER), 0, -180, 360, "degrees"},
    {SETTING(caves, plane_strength, SETTING_NUMBER), 1, 0, 1},
    {0},
};

static bool settle(caves *c, double radius, problem *why) {
    default_to(&c->wavelength, fmin(DEFAULT_WAVELENGTH, MAX_DEFAULT_WAVELENGTH_IN_RADII * radius));
    default_to(&c->amplitude, DEFAULT_AMPLITUDE * c->wavelength);
    default_to(&c->tunnel_spacing, DEFAULT_TUNNEL_SPACING * c->wavelength);
    default_to(&c->tunnels, DEFAULT_TUNNELS * c->tunnel_spacing);
    default_to(&c->depth, DEFAULT_DEPTH * c->tunnel_spacing);
    default_to(&c->ledge_spacing, DEFAULT_LEDGE_SPACING * c->wavelength);
    default_to(&c->ledges, c->ledge_spacing / 20);
    if (c->amplitude > MAX_AMPLITUDE * c->wavelength || c->ledges > c->ledge_spacing)
        return FAIL(
            why, "need an amplitude of at most %g wavelengths, and ledges of at most their spacing",
            MAX_AMPLITUDE);
    if (c->depth > MAX_TUNNEL_DEPTH * c->tunnel_spacing)
        return FAIL(why, "need a depth of at most %g tunnel spacings, which is %.6g m",
                    MAX_TUNNEL_DEPTH, MAX_TUNNEL_DEPTH * c->tunnel_spacing);
    c->shape = (cave_shape){(float)c->tunnels, (float)(c->tunnels * (c->chambers - 1)),
                            (float)fmax(LIP_IN_RADII * c->tunnels, MIN_WAVELENGTH), (float)c->depth,
                            (float)c->threshold};
    return true;
}

typedef struct {
    caves *c;
    pd_shape shape;
    int finest;
    uint64_t seed;
} planner;

static int depth_for(const planner *p, double wavelength) {
    int depth = BASE_DEPTH;
    while (depth <= p->finest && wavelength < SPACINGS_PER_SIMPLEX * pd_spacing(p->shape, depth))
        depth++;
    return depth;
}

typedef enum { NOISE, WAVE } term_kind;

static void add_term(planner *p, cave_field field, term_kind kind, double wavelength,
                     double amplitude) {
    cave_term added = {field, depth_for(p, wavelength),
                       simplex_octave(wavelength, amplitude, &p->seed),
                       kind == WAVE ? wavelength : 0};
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
    double spacing = c->tunnel_spacing, any = c->tunnels > 0;
    add_term(p, CAVE_SIDE, NOISE, spacing, any * SIDE_AMPLITUDE * spacing);
    add_term(p, CAVE_SIDE, NOISE, BEND_WAVELENGTH * spacing, any * BEND_AMPLITUDE * spacing);
    add_term(p, CAVE_STOREY, NOISE, spacing, any * STOREY_NOISE * spacing);
    add_term(p, CAVE_STOREY, WAVE, 2 * STOREY_HEIGHT * spacing,
             any * STOREY_HEIGHT * spacing / PD_PI);
    add_term(p, CAVE_SWELL, NOISE, spacing, any * SWELL_AMPLITUDE);
    add_term(p, CAVE_ROUGH, WAVE, c->ledge_spacing, c->ledges);
    c->tunnel_depth = depth_for(p, 2 * STOREY_HEIGHT * spacing);
    if (!any || c->tunnel_depth > p->finest)
        c->tunnel_depth = MAX_DEPTH + 1;

    double wavelength = c->wavelength, amplitude = c->amplitude;
    while (depth_for(p, wavelength) <= p->finest) {
        add_term(p, wavelength > LONGEST_ROUGHNESS * c->wavelength ? CAVE_BODY : CAVE_ROUGH, NOISE,
                 wavelength, amplitude);
        wavelength /= 2;
        amplitude *= c->gain;
    }
}

// A finer lattice is this one's interpolation, plus the terms still to come.
static void plan_slack(caves *c) {
    const double bulge = 0.8; // of a term's amplitude, between the samples of its first grid
    for (const cave_term *t = c->terms; t < c->terms + c->term_count; t++) {
        double stray = bulge * t->noise.amplitude;
        for (int depth = 0; depth <= MAX_DEPTH; depth++) {
            c->slack[depth][t->field] +=
                (float)(depth < t->depth ? UPSAMPLE_OVERSHOOT * t->noise.amplitude : stray);
            stray *= depth < t->depth ? 1 : UPSAMPLE_BEND_DECAY;
        }
    }
}

static bool prepare(void *layer, const layer_context *context, problem *why) {
    caves *c = layer;
    if (context->below->caves)
        return FAIL(why, "may come only once");
    if (!settle(c, context->shape.radius, why))
        return false;
    planner p = {c, context->shape, chunk_depth_for(context->finest - PD_TILE_DEPTH),
                 context->seed};
    plan_terms(&p);
    plan_slack(c);

    double noise = c->slack[0][CAVE_BODY] + c->slack[0][CAVE_ROUGH];
    c->above = fmax(0, noise - c->threshold);
    c->below = fmax(0, noise + c->threshold + (c->tunnels > 0 ? c->depth : 0) + c->shape.blend / 4);
    double limit = MAX_REACH_IN_CELLS * pd_spacing(p.shape, p.finest);
    if (fmax(fmax(c->above, c->below), c->tunnels > 0 ? c->tunnel_spacing : 0) > limit)
        return FAIL(why, "may span at most %.6g m at this max_level; lower that, or their size",
                    limit);

    if (c->above > p.shape.radius * MAX_RISE_IN_RADII)
        return FAIL(why, "may raise the ground by %g radii at most, not by %.6g m",
                    MAX_RISE_IN_RADII, c->above);

    c->first_depth = BASE_DEPTH;
    while (isnan(c->plane_height) && c->first_depth + 1 < c->tunnel_depth &&
           c->first_depth < p.finest &&
           pd_spacing(p.shape, c->first_depth) > noise + fabs(c->threshold))
        c->first_depth++;
    pd_vec3 normal = on_sphere(c->plane_lat, c->plane_lon);
    c->cut = (cutting_plane){
        normal, pd_dot(pd_geodetic_to_position(p.shape, normal, c->plane_height), normal),
        c->plane_strength};
    c->lowest = isnan(c->plane_height) ? INFINITY : c->plane_height - c->below;
    context->below->caves = c;
    return true;
}

const layer_type caves_layer = {
    .name = "caves",
    .revision = 1,
    .settings = settings,
    .size = sizeof(caves),
    .prepare = prepare,
};
