#include "server/terrain/query/stream_segments.h"

#include "server/terrain/core/probe.h"
#include "server/terrain/valleys/stream_pieces.h"
#include "server/terrain/valleys/valleys_layer.h"
#include "server/terrain/water/nearby_reaches.h"
#include "server/terrain/water/reach_index.h"

// A level resolves the streams that carry more than this many of its cells of the wettest ground
// would yield. That leaves a tile at most some hundreds of lines.
constexpr double LEAST_CATCHMENT = 64;

// A reach is halved until it is shorter than this many spacings, or than its half width.
constexpr double SEGMENT_SPACINGS = 8;
// The warp moves a reach by less than this many spacings of the regions.
constexpr double GREATEST_WARP = 3;
// Between two of its points, a river strays from their chord by less than this many times its
// length.
constexpr double GREATEST_BEND = 2;

typedef struct {
    const planet *world;
    window area;
    window_box box;
    double spacing, least_flow;
    segment_visitor *visit;
    void *context;
    arena *scratch;
} search;

stream_point stream_point_between(stream_point upper, stream_point lower, double fraction) {
    if (fraction == 0 || fraction == 1)
        return fraction == 0 ? upper : lower;
    return (stream_point){.at = pd_unit(pd_along(upper.at, pd_sub(lower.at, upper.at), fraction)),
                          .flow = upper.flow + fraction * (lower.flow - upper.flow),
                          .width = upper.width + fraction * (lower.width - upper.width),
                          .bank = upper.bank + fraction * (lower.bank - upper.bank)};
}

// A stream that has water at its lower end has at least the narrowest channel at its upper end.
static stream_point end_of_piece(const valley_plan *plan, const stream_piece *piece, int end) {
    return (stream_point){
        .at = piece->at[end],
        .flow = piece->flow[end],
        .width = 2 * fmaxf(valley_half_width(plan, piece->flow[end]), plan->least_half_width),
        .bank = piece->bed[end]};
}

// A grid that is too coarse to carry the trunks gets those of the first that does.
static void visit_valleys(const search *s, const valley_plan *plan, pd_tile tile) {
    window area = window_of_tile(tile, max_int(PD_TILE_DEPTH, plan->trunk_depth - tile.level));
    piece_list pieces =
        pieces_of_water(plan, area, fmaxf((float)s->least_flow, plan->least_flow), s->scratch);
    for (const stream_piece *piece = pieces.at; piece < pieces.at + pieces.count; piece++)
        s->visit(end_of_piece(plan, piece, 0), end_of_piece(plan, piece, 1), s->context);
}

// A reach that runs out into the sea raises no banks, so only the ground tells where it ends.
static double bank_at(const search *s, const reach *r, stream_point point) {
    if (r->downstream != NO_REACH)
        return r->level[0];
    float half_width = (float)point.width / 2;
    float carved = channel_resolved(half_width, (float)s->spacing) * channel_depth(half_width);
    return probe_ground(&s->world->ground, point.at, s->area.depth, s->scratch).height +
           BANK_EDGE * BANK_EDGE * carved;
}

// Where a bend is too tight to follow, the nearest point that was found has to do.
static pd_vec3 locate(const search *s, const reach *r, double fraction) {
    pd_vec3 at;
    s->world->rivers->locate(&s->world->ground, r, fraction, &at, s->scratch);
    return at;
}

static stream_point point_of_reach(const search *s, const reach *r, double fraction, pd_vec3 at) {
    stream_point point = {.at = at,
                          .flow = r->flow,
                          .width = 2 * pd_mix(r->half_width[0], r->half_width[1], (float)fraction)};
    point.bank = bank_at(s, r, point);
    return point;
}

// Visits the part of a reach between two fractions, whose points are `upper` and `lower`.
static void follow_reach(const search *s, const reach *r, double from, double to, pd_vec3 upper,
                         pd_vec3 lower) {
    double length = 2 * r->half_length * (to - from), middle = (from + to) / 2;
    double margin = GREATEST_BEND * fmax(length, pd_distance(upper, lower));
    if (!window_box_is_near(&s->box, (pd_vec3[]){upper, lower}, 2, margin))
        return;
    if (length * s->world->ground.shape.radius <
        fmax(SEGMENT_SPACINGS * s->spacing, r->half_width[0])) {
        s->visit(point_of_reach(s, r, from, upper), point_of_reach(s, r, to, lower), s->context);
        return;
    }
    pd_vec3 between = locate(s, r, middle);
    follow_reach(s, r, from, middle, upper, between);
    follow_reach(s, r, middle, to, between, lower);
}

// A reach ends on the first point of the next, so that the two meet exactly.
static void visit_reach(const reach *r, void *context) {
    const search *s = context;
    double warp = GREATEST_WARP * s->world->regions->spacing;
    if (r->lake || r->flow <= s->least_flow ||
        !window_box_is_near(&s->box, (pd_vec3[]){reach_point(r, 0), reach_point(r, 1)}, 2, warp))
        return;
    pd_vec3 end = r->downstream == NO_REACH
                      ? locate(s, r, 1)
                      : locate(s, &s->world->rivers->reaches[r->downstream], 0);
    follow_reach(s, r, 0, 1, locate(s, r, 0), end);
}

static void visit_rivers(search *s) {
    sphere_cap cap = window_cap(s->area, s->world->ground.shape.mapping);
    reach_index_visit(s->world->rivers, cap.centre,
                      cap.chord + GREATEST_WARP * s->world->regions->spacing, visit_reach, s);
}

void stream_segments_visit(const planet *world, pd_tile tile, segment_visitor *visit, void *context,
                           arena *scratch) {
    window area = window_of_tile(tile, PD_TILE_DEPTH);
    double spacing = pd_spacing(world->ground.shape, area.depth);
    search s = {.world = world,
                .area = area,
                .box = window_box_around(area, world->ground.shape.mapping),
                .spacing = spacing,
                .least_flow = LEAST_CATCHMENT * MAX_RUNOFF * spacing * spacing,
                .visit = visit,
                .context = context,
                .scratch = scratch};
    const valley_plan *plan = valleys_of(&world->ground);
    if (plan)
        visit_valleys(&s, plan, tile);
    else if (world->rivers)
        visit_rivers(&s);
}
