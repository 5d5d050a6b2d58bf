#include "server/terrain/valleys/stream_pieces.h"

// A curve bends from its chord by at most this many of its octave's edges, and half as much with
// each split. All splits together then keep it within the network's margin.
constexpr float MAX_BEND = 0.045f;
static_assert((int)(1000 * (SIDE_REACH + 2 * MAX_BEND)) <= (int)(1000 * INFLUENCE_IN_EDGES));

constexpr float SHORTEST_PIECE = 0.7f; // in half widths of its water

constexpr float SIDE_JITTER = 0.35f;   // of the slope of a valley's sides
constexpr float LEAST_SIDE = 0.55f;    // the share of that slope that they keep on steep ground
constexpr float USUAL_STRETCH = 1.25f; // beyond this, wider valleys are no deeper

// The shares of its octave's lift that the smallest and the largest valleys get.
constexpr float HEAD_LIFT = 1.08f;
constexpr float TRUNK_LIFT = 0.55f;
constexpr float LIFT_FLOOR = 0.3f; // in edges: a node this far inside a floodplain gets none

valley_scale valley_scale_of(const valley_plan *plan, int depth) {
    int octave = depth - plan->trunk_depth;
    return (valley_scale){.octave = min_int(octave, plan->last_octave),
                          .extra_splits = max_int(octave - plan->last_octave, 0),
                          .spacing = (float)pd_spacing(plan->shape, depth),
                          .edge = ldexpf(plan->octaves[0].edge, -octave)};
}

// A piece that can still be split.
typedef struct {
    stream_piece straight;
    float3 heading[2];
    uint64_t id;
    float turn;
    float max_bend; // in metres
} curve;

// A list that grows in an arena.
typedef struct {
    const valley_plan *plan;
    valley_scale scale;
    window_box box;
    piece_list found;
    int capacity;
    arena *scratch;
} collector;

static stream_piece *add_piece(collector *c) {
    if (c->found.count == c->capacity) {
        c->capacity = 2 * c->capacity + 16;
        stream_piece *larger = ARENA_ARRAY(c->scratch, stream_piece, c->capacity);
        if (c->found.count > 0)
            memcpy(larger, c->found.at, (size_t)c->found.count * sizeof *larger);
        c->found.at = larger;
    }
    return &c->found.at[c->found.count++];
}

static stream_piece piece_of(const stream *s) {
    return (stream_piece){.at = {s->upper->at, s->lower->at},
                          .bed = {s->upper->bed, s->lower->bed},
                          .flow = {s->flow[0], s->flow[1]},
                          .cliff_top = s->upper->cliff_top,
                          .floor = pd_at_least((s->upper->plain + s->lower->plain) / 2, 0)};
}

static curve curve_of(const stream *s, stream_piece straight, float max_bend) {
    return (curve){.straight = straight,
                   .heading = {s->heading[0], s->heading[1]},
                   .id = id_between(s->upper->id, s->lower->id),
                   .turn = s->turn,
                   .max_bend = max_bend};
}

static float length_of(const valley_plan *plan, const stream_piece *p) {
    return float3_length(float3_from(pd_sub(p->at[1], p->at[0]))) * plan->radius;
}

static void halve(float whole[2], float upper[2], float lower[2]) {
    upper[1] = lower[0] = (whole[0] + whole[1]) / 2;
}

static void split(const valley_plan *plan, curve *whole, float freedom, curve halves[2]) {
    stream_piece *p = &whole->straight;
    float length = length_of(plan, p);
    float3 along = float3_unit(float3_from(pd_sub(p->at[1], p->at[0])));
    float3 left = float3_cross(float3_from(p->at[0]), along);
    stream_chord bending = {.heading = whole->heading,
                            .left = left,
                            .length = length,
                            .half_width = valley_half_width(plan, p->flow[1]),
                            .gradient = fabsf(p->bed[0] - p->bed[1]) / length,
                            .turn = whole->turn,
                            .plain = p->floor,
                            .random = random_of(whole->id, RANDOM_SIDEWAYS)};
    float bend = stream_curve(bending) + (freedom > 0 ? freedom * stream_wander(plan, bending) : 0);
    bend = pd_clamp(bend, -whole->max_bend, whole->max_bend);
    for (int k = 0; k < 2; k++) {
        halves[k] = *whole;
        halves[k].id = id_between(whole->id, (uint64_t)k);
        halves[k].max_bend /= 2;
        halves[k].turn = k ? -1.0f : 1.0f;
    }
    stream_piece *upper = &halves[0].straight, *lower = &halves[1].straight;
    upper->at[1] = lower->at[0] = pd_unit(pd_along(pd_scale(pd_add(p->at[0], p->at[1]), 0.5),
                                                   float3_to_vec3(left), bend / plan->radius));
    halves[0].heading[1] = halves[1].heading[0] = stream_middle_heading(whole->heading, along);
    halve(p->bed, upper->bed, lower->bed);
    halve(p->side, upper->side, lower->side);
    halve(p->flow, upper->flow, lower->flow);
}

// A floodplain has no sides, and ground that is already steep has little room for them.
static float side_at(const valley_plan *plan, int octave, const node *n, float3 gradient) {
    float outside = pd_smoothstep(1 - n->plain / (SIDE_REACH * plan->octaves[octave].edge));
    float slope = valley_slope(plan, octave, SIDE_PER_SLOPE * node_relief(plan, octave, n));
    float squared = slope * slope;
    outside *= 1 + SIDE_JITTER * random_of(n->id, RANDOM_ALONG);
    return outside * sqrtf(pd_at_least(squared - float3_dot(gradient, gradient),
                                       LEAST_SIDE * LEAST_SIDE * squared));
}

// A coarse octave is raised by the mean that the finer ones will add, so that the ground does not
// grow as a client nears. Large valleys are raised least, and level floors not at all.
static float lift_of_node(const valley_plan *plan, int octave, const node *n) {
    const valley_octave *o = &plan->octaves[octave];
    float slope =
        valley_slope(plan, octave, node_relief(plan, min_int(octave + 1, plan->last_octave), n));
    float share = pd_mix(TRUNK_LIFT, HEAD_LIFT, sqrtf(sqrtf(o->area / n->area)));
    float outside = 1 - pd_smoothstep(n->plain / (LIFT_FLOOR * o->edge));
    return share * outside * slope * o->edge *
           pd_mix(o->lift, o->steep_lift, pd_at_most(2 * slope / o->steepest, 1));
}

static void add_valley(collector *c, const stream *s) {
    const valley_plan *plan = c->plan;
    stream_piece piece = piece_of(s);
    piece.range = SIDE_REACH * s->stretch * plan->octaves[c->scale.octave].edge;
    float margin = piece.range + MAX_BEND * plan->octaves[c->scale.octave].edge;
    if (!window_box_is_near(&c->box, piece.at, 2, network_margin(plan, c->scale.octave, margin)))
        return;
    piece.gradient = s->gradient;
    piece.bed[0] += lift_of_node(plan, c->scale.octave, s->upper);
    piece.bed[1] += lift_of_node(plan, c->scale.octave, s->lower);
    float evening = pd_at_most(USUAL_STRETCH / s->stretch, 1);
    piece.side[0] = evening * side_at(plan, c->scale.octave, s->upper, piece.gradient);
    piece.side[1] = evening * side_at(plan, c->scale.octave, s->lower, piece.gradient);
    float side = (piece.side[0] + piece.side[1]) / 2;
    piece.steepness = sqrtf(side * side + float3_dot(s->gradient, s->gradient));
    if (c->scale.extra_splits == 0) {
        *add_piece(c) = piece;
        return;
    }
    curve whole = curve_of(s, piece, MAX_BEND * plan->octaves[c->scale.octave].edge), halves[2];
    split(plan, &whole, 0, halves);
    *add_piece(c) = halves[0].straight;
    *add_piece(c) = halves[1].straight;
}

static collector collector_for(const valley_plan *plan, window area, arena *scratch) {
    return (collector){.plan = plan,
                       .scale = valley_scale_of(plan, area.depth),
                       .box = window_box_around(area, plan->shape.mapping),
                       .scratch = scratch};
}

piece_list pieces_of_valleys(const valley_plan *plan, window area, arena *scratch) {
    collector c = collector_for(plan, area, scratch);
    network *mesh = network_open(plan, c.box.centre);
    stream_list near = network_near(mesh, c.scale.octave, area, &c.box).valleys;
    c.capacity = near.count << (c.scale.extra_splits > 0);
    c.found.at = ARENA_ARRAY(scratch, stream_piece, c.capacity);
    for (int k = 0; k < near.count; k++)
        add_valley(&c, near.at[k]);
    network_close(mesh);
    return c.found;
}

static void add_water(collector *c, curve *whole, int splits) {
    const valley_plan *plan = c->plan;
    const stream_piece *p = &whole->straight;
    float half_width = valley_half_width(plan, p->flow[1]);
    float margin = BANK_EDGE * half_width + BANK_REACH * c->scale.edge + 2 * whole->max_bend;
    if (!window_box_is_near(&c->box, p->at, 2, network_margin(plan, c->scale.octave, margin)))
        return;
    if (splits == 0 || length_of(plan, p) < SHORTEST_PIECE * half_width) {
        *add_piece(c) = *p;
        return;
    }
    // Only a brook on a floor has room to wander.
    float room = pd_clamp(p->floor / (MAX_WATER_BEND * length_of(plan, p)), 0, 1);
    curve halves[2];
    split(plan, whole, splits <= c->scale.extra_splits - 1 ? room : 0, halves);
    add_water(c, &halves[0], splits - 1);
    add_water(c, &halves[1], splits - 1);
}

static void add_stream(collector *c, const stream *s, int octave, float least_flow) {
    const valley_plan *plan = c->plan;
    if (s->flow[1] <= least_flow ||
        s->upper->bed <
            plan->sea_level - DROWNED_DEPTHS * channel_depth(valley_half_width(plan, s->flow[1])))
        return;
    int splits = c->scale.octave + c->scale.extra_splits - octave;
    float bend = splits == 0 ? 0 : MAX_WATER_BEND * plan->octaves[octave].edge;
    curve whole = curve_of(s, piece_of(s), bend);
    add_water(c, &whole, splits);
}

piece_list pieces_of_water(const valley_plan *plan, window area, float least_flow, arena *scratch) {
    if (network_is_dry(plan, area))
        return (piece_list){};
    collector c = collector_for(plan, area, scratch);
    network *mesh = network_open(plan, c.box.centre);
    neighbourhood near = network_near(mesh, c.scale.octave, area, &c.box);
    for (int k = 0; k < near.rivers.count; k++)
        add_stream(&c, near.rivers.at[k], near.rivers.at[k]->wide_from, least_flow);
    for (int k = 0; k < near.valleys.count; k++)
        if (near.valleys.at[k]->wide_from == NEVER_WIDE)
            add_stream(&c, near.valleys.at[k], c.scale.octave, least_flow);
    if (c.found.count == 0 && c.scale.extra_splits > 0 && least_flow <= plan->least_flow)
        network_note_dry(mesh, area);
    network_close(mesh);
    return c.found;
}

// A lake is listed through the trunk that leaves it.
lake_list lakes_near(const valley_plan *plan, window area, arena *scratch) {
    window_box box = window_box_around(area, plan->shape.mapping);
    network *mesh = network_open(plan, box.centre);
    stream_list near = network_near(mesh, 0, area, &box).valleys;
    lake_list found = {.at = ARENA_ARRAY(scratch, const lake *, near.count)};
    for (int k = 0; k < near.count; k++) {
        int index = near.at[k]->upper->lake;
        if (index != NO_LAKE && window_box_is_near(&box, &plan->lakes[index].at, 1,
                                                   plan->lakes[index].radius / plan->radius))
            found.at[found.count++] = &plan->lakes[index];
    }
    network_close(mesh);
    return found;
}
