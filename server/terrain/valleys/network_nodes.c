#include "server/terrain/valleys/network_nodes.h"

#include "server/terrain/core/probe.h"

// The random fields of a node's id.
enum { ALONG, SIDEWAYS, RISE, HARDNESS };

// How far a new node strays from the middle of its edge: along it, in edges, and towards the corner
// on either side, as a share of the way there. No triangle can turn over within these limits.
constexpr float JITTER_ALONG = 0.06f;
constexpr float JITTER_SIDEWAYS = 0.08f;
constexpr float FINE_JITTER = 3.3f;
constexpr float SLIVER = 0.6f;
constexpr float MAX_SIDEWAYS = 0.32f;
// The share of the way to the middle of the two corners that a source moves, to even out triangles.
constexpr float EVENING = 0.25f;

// A stream bends by up to this share of its length, on level ground and on steep.
constexpr float LOWLAND_BEND = 0.18f;
constexpr float STEEP_BEND = 0.11f;
constexpr float STEEP_GRADIENT = 0.08f;
// Bends fade out as a piece of stream shortens from the first of these to the second.
constexpr float MEANDER_HALF_WIDTHS = 14;
constexpr float STRAIGHT_HALF_WIDTHS = 6;
// On level ground, pieces up to this many half widths long loop to either side in turn.
constexpr float LONGEST_LOOP = 70;
constexpr float LOOP_BEND = 0.26f;

constexpr float HEADROOM = 0.5f;
constexpr float UNDERCUT = 0.4f;
constexpr float RISE_JITTER = 0.45f;     // as a share of the mean rise
constexpr float HARDNESS_JITTER = 0.45f; // of the relief, at each octave
constexpr float FINEST_HARDNESS = 1500;  // metres; finer octaves vary it less and less
constexpr float PULL_TO_GUIDE = 0.35f;   // the share of the gap that a source closes
constexpr float LEAST_SLOPE = 0.1f;      // from a source down to its lower end, over the octave's
constexpr float PROFILE_JITTER = 0.12f;  // of the share of a stream's fall that its lower half has

// A floor is this many metres wide to each side for the square root of each square metre that it
// drains, and half as wide at FLOOR_GRADIENT.
constexpr float FLOOR_PER_ROOT_AREA = 0.022f;
constexpr float FLOOR_JITTER = 0.35f;
constexpr float BANKS_IN_HALF_WIDTHS = 5;
constexpr float LARGER_PLAIN = 2.5f;
constexpr float FAN_TOE = 0.1f;
constexpr float DAM_SLOPE = 0.12f;
constexpr float WIDEST_FLOOR = 0.25f;
constexpr float FLOOR_GRADIENT = 0.008f;
constexpr float BLUFF_WIDTH = 0.35f; // in edges: ground this far outside a floodplain is free of it
constexpr float PLAIN_SLOPE = 0.0008f; // of a floodplain towards its river

constexpr float RAGGED_SHORE = 2.5f;
constexpr float LAKE_RIM = 1.2f; // in radii: no ground within this lies below the lake's shore

// A source's stream drains this many times as much by the time it meets an older one.
constexpr float GROWTH_TO_MOUTH = 2.5f;

static float3 metres_between(const valley_plan *plan, const node *from, const node *to) {
    return float3_scale(float3_from(pd_sub(to->at, from->at)), plan->radius);
}

static float3 heading_between(pd_vec3 from, pd_vec3 to) {
    return float3_unit(float3_from(pd_sub(to, from)));
}

// How far the level floor of a valley extends to each side of its stream.
static float floor_half_width(const valley_plan *plan, float area, float flow, float gradient,
                              float relief) {
    float confinement = fabsf(gradient) + relief * plan->octaves[1].slope_per_relief / 2;
    float width =
        FLOOR_PER_ROOT_AREA * sqrtf(area) * FLOOR_GRADIENT / (FLOOR_GRADIENT + confinement);
    float half_width = valley_half_width(plan, flow);
    float banks = 2 * half_width + pd_at_most(BANKS_IN_HALF_WIDTHS * half_width,
                                              plan->octaves[plan->last_octave].edge);
    return pd_at_least(width / (1 + width / (WIDEST_FLOOR * plan->octaves[0].edge)), banks);
}

static float trunk_floor(const valley_plan *plan, const trunk *t) {
    if (t->receiver == DRAINS_NOWHERE || t->lake != NO_LAKE || t->bed < plan->sea_level)
        return 0;
    float fall = t->bed - plan->trunks[t->receiver].bed;
    return floor_half_width(plan, t->area, t->flow, fall / plan->octaves[0].edge, t->relief);
}

node node_of_trunk(const valley_plan *plan, int region) {
    const trunk *t = &plan->trunks[region];
    return (node){.at = t->at,
                  .id = id_between(plan->seed, (uint64_t)region),
                  .bed = t->bed,
                  .rim = t->lake == NO_LAKE ? -INFINITY : plan->lakes[t->lake].rim,
                  .guide = plan->geo->height[region],
                  .relief = t->relief,
                  .texture = t->texture,
                  .stretch = t->stretch,
                  .area = t->area,
                  .flow = t->flow,
                  .plain = pd_at_least(t->plain, trunk_floor(plan, t)),
                  .plain_width = pd_at_least(t->plain, trunk_floor(plan, t)),
                  .lake = t->lake,
                  .region = region};
}

// A main stem passes smoothly through a region, and a tributary arrives straight.
static float3 heading_through(const valley_plan *plan, int region) {
    const trunk *t = &plan->trunks[region];
    pd_vec3 from = t->main_stem == DRAINS_NOWHERE ? t->at : plan->trunks[t->main_stem].at;
    pd_vec3 to = t->receiver == DRAINS_NOWHERE ? t->at : plan->trunks[t->receiver].at;
    return heading_between(from, to);
}

stream stream_of_trunk(const valley_plan *plan, const node *upper, const node *lower) {
    bool is_main = plan->trunks[lower->region].main_stem == upper->region;
    // Other tributaries join at the lower end, so only a little of the growth comes before it.
    float growth = 1 + plan->octaves[0].area / upper->area;
    return (stream){
        .upper = upper,
        .lower = lower,
        .stretch = upper->stretch,
        .wide_from = NEVER_WIDE,
        .heading = {heading_through(plan, upper->region),
                    is_main ? heading_through(plan, lower->region)
                            : heading_between(upper->at, lower->at)},
        .area = {upper->area, growth * upper->area},
        .flow = {upper->flow, pd_clamp(lower->flow, upper->flow, growth * upper->flow)}};
}

// The square of the distance from a lake's middle, in its radii.
static float lake_distance_squared(const valley_plan *plan, const node *n) {
    const lake *l = &plan->lakes[n->lake];
    float3 apart = float3_from(pd_sub(n->at, l->at));
    float scale = plan->radius / l->radius;
    return float3_dot(apart, apart) * scale * scale;
}

static float rim_at(const valley_plan *plan, const node *n) {
    bool is_near = n->lake != NO_LAKE && lake_distance_squared(plan, n) <= LAKE_RIM * LAKE_RIM;
    return is_near ? plan->lakes[n->lake].rim : -INFINITY;
}

// The lowest that a node may be: in a bowl under its lake, level with the rim around that, and on a
// slope down from the rim further out.
static float lowest_bed(const valley_plan *plan, const node *n) {
    if (n->lake == NO_LAKE)
        return -INFINITY;
    float squared = lake_distance_squared(plan, n);
    const lake *l = &plan->lakes[n->lake];
    if (squared > LAKE_RIM * LAKE_RIM)
        return l->rim - DAM_SLOPE * l->radius * (sqrtf(squared) - LAKE_RIM);
    return l->rim - l->depth * pd_clamp(1 - squared * (1 + RAGGED_SHORE * fabsf(n->wobble)), 0, 1);
}

static int nearer_lake(const valley_plan *plan, pd_vec3 at, int one, int other) {
    if (one == NO_LAKE || other == NO_LAKE)
        return max_int(one, other);
    return pd_dot(at, plan->lakes[one].at) > pd_dot(at, plan->lakes[other].at) ? one : other;
}

static float guide_at(const valley_plan *plan, pd_vec3 at) {
    probe p = probe_locate(plan->shape.mapping, at, plan->guide.depth, 0);
    const float *top = cube_raster_row(&plan->guide, probe_window(&p), 0);
    const float *bottom = cube_raster_row(&plan->guide, probe_window(&p), 1);
    return pd_mix(pd_mix(top[0], top[1], p.right), pd_mix(bottom[0], bottom[1], p.right), p.down);
}

// Weights the ends of an edge and the corners beside it as Loop's subdivision does.
static float smooth_middle(float a, float b, float left, float right) {
    return 0.375f * (a + b) + 0.125f * (left + right);
}

static float3 gradient_of(const valley_plan *plan, diamond d) {
    float3 along = metres_between(plan, d.a, d.b), across = metres_between(plan, d.right, d.left);
    float3 up = float3_from(d.a->at);
    float3 turned_along = float3_cross(up, along), turned_across = float3_cross(across, up);
    float3 sum = float3_add(float3_scale(turned_across, d.b->bed - d.a->bed),
                            float3_scale(turned_along, d.left->bed - d.right->bed));
    // A sliver of a diamond would give any gradient at all.
    float least = SLIVER * sqrtf(float3_dot(along, along) * float3_dot(across, across));
    return float3_scale(sum, 1 / pd_at_least(float3_dot(turned_along, across), least));
}

// The edges around a new node will be about half as long as those of its diamond.
static float stretch_of(const valley_plan *plan, int octave, diamond d) {
    float3 edges[] = {metres_between(plan, d.a, d.b), metres_between(plan, d.a, d.left),
                      metres_between(plan, d.b, d.left), metres_between(plan, d.a, d.right),
                      metres_between(plan, d.b, d.right)};
    float longest = 0;
    for (int k = 0; k < COUNT_OF(edges); k++)
        longest = pd_at_least(float3_dot(edges[k], edges[k]), longest);
    float limit = pd_at_most(STRETCH_GROWTH * pd_at_least(d.a->stretch, d.b->stretch), MAX_STRETCH);
    return pd_clamp(sqrtf(longest) / plan->octaves[octave - 1].edge, 1, limit);
}

// What all new nodes have in common. `offset` is from the middle of the edge, in metres.
static node node_near_middle(const valley_plan *plan, int octave, diamond d, uint64_t id,
                             float3 offset) {
    const valley_octave *o = &plan->octaves[octave];
    float longest = MAX_STRAY_IN_EDGES * o->edge, squared = float3_dot(offset, offset);
    float scale = (squared > longest * longest ? longest / sqrtf(squared) : 1) / plan->radius;
    pd_vec3 at = pd_unit(pd_along(pd_scale(pd_add(d.a->at, d.b->at), 0.5),
                                  (pd_vec3){offset.x, offset.y, offset.z}, scale));
    bool guide_has_more = 2 * o->edge > plan->guide_spacing;
    float hardness = HARDNESS_JITTER * o->edge / (o->edge + FINEST_HARDNESS);
    node n = {.at = at,
              .id = id,
              .guide = guide_has_more
                           ? guide_at(plan, at)
                           : smooth_middle(d.a->guide, d.b->guide, d.left->guide, d.right->guide),
              .relief = smooth_middle(d.a->relief, d.b->relief, d.left->relief, d.right->relief) *
                        (1 + hardness * random_field(id, HARDNESS)),
              .texture =
                  smooth_middle(d.a->texture, d.b->texture, d.left->texture, d.right->texture) *
                  (1 - hardness * random_field(id, RISE)),
              .stretch = stretch_of(plan, octave, d),
              .gradient = gradient_of(plan, d),
              .wobble = (d.a->wobble + d.b->wobble) / 2 + o->wobble * random_field(id, ALONG),
              .lake = nearer_lake(plan, at, d.a->lake, d.b->lake)};
    n.rim = rim_at(plan, &n);
    return n;
}

// The node of a diamond whose floodplain reaches furthest over `n`, and how far that is.
static const node *widest_plain(const valley_plan *plan, diamond d, const node *n, float *inside) {
    const node *corners[] = {d.a, d.b, d.left, d.right}, *widest = d.a;
    *inside = -INFINITY;
    for (int k = 0; k < COUNT_OF(corners); k++) {
        float here = corners[k]->plain - float3_length(metres_between(plan, corners[k], n));
        widest = here > *inside ? corners[k] : widest;
        *inside = here > *inside ? here : *inside;
    }
    return widest;
}

node node_between(const valley_plan *plan, int octave, diamond d) {
    const valley_octave *o = &plan->octaves[octave];
    uint64_t id = id_between(d.a->id, d.b->id);
    float3 chord = metres_between(plan, d.a, d.b), half = float3_scale(chord, -0.5f);
    float3 to_left = float3_add(metres_between(plan, d.a, d.left), half);
    float3 to_right = float3_add(metres_between(plan, d.a, d.right), half);
    float jitter = pd_mix(1, FINE_JITTER, o->fineness),
          sideways = jitter * JITTER_SIDEWAYS * random_field(id, SIDEWAYS);
    float3 offset = float3_add(
        float3_add(
            float3_scale(to_left, pd_clamp(EVENING / 2 + sideways, EVENING / 2, MAX_SIDEWAYS)),
            float3_scale(to_right, pd_clamp(EVENING / 2 - sideways, EVENING / 2, MAX_SIDEWAYS))),
        float3_scale(chord, jitter * JITTER_ALONG * random_field(id, ALONG)));
    node n = node_near_middle(plan, octave, d, id, offset);

    float half_length = float3_length(chord) / 2;
    float slope = valley_slope(
        plan, octave, node_relief(plan, octave, &n) * (1 + RISE_JITTER * random_field(id, RISE)));
    float ends[] = {node_height_from(&n, d.a), node_height_from(&n, d.b)};
    float around = (ends[0] + ends[1]) / 2, lower_end = pd_at_most(ends[0], ends[1]);
    slope *= pd_clamp((plan->highest - around) / (HEADROOM * n.relief + FLT_MIN), 0, 1);
    float cone = INFINITY;
    const node *corners[] = {d.a, d.b, d.left, d.right};
    for (int k = 0; k < COUNT_OF(corners); k++)
        cone = pd_at_most(node_height_from(&n, corners[k]) +
                              slope * float3_length(metres_between(plan, corners[k], &n)),
                          cone);
    float bed = pd_mix(around, cone, cone > around ? 1 : UNDERCUT * pd_at_most(2 * n.texture, 1));
    float gap = n.guide - n.relief * o->relief_to_come - bed;
    bed += gap * PULL_TO_GUIDE * o->edge / (o->edge + plan->guide_spacing / 4);

    const node *river = widest_plain(plan, d, &n, &n.plain);
    n.plain_width = river->plain_width;
    float freedom = pd_smoothstep(-n.plain / (BLUFF_WIDTH * 2 * half_length));
    float on_plain = river->bed + PLAIN_SLOPE * half_length * (1 + random_field(id, RISE) / 2);
    bed = pd_mix(pd_at_most(around + PLAIN_SLOPE / 2 * half_length, on_plain), bed, freedom);
    float least = lower_end + half_length * pd_mix(PLAIN_SLOPE / 4, LEAST_SLOPE * slope, freedom);
    n.bed = pd_at_least(pd_at_least(bed, least), lowest_bed(plan, &n));
    n.area = o->area;
    n.flow = o->area * pd_clamp(d.a->flow / d.a->area, 0, d.b->flow / d.b->area);
    return n;
}

float stream_curve(stream_chord c) {
    return c.length * (float3_dot(c.heading[0], c.left) - float3_dot(c.heading[1], c.left)) / 8;
}

float stream_wander(const valley_plan *plan, stream_chord c) {
    float in_widths = c.length / (c.half_width + 1e-6f);
    float free = pd_smoothstep((in_widths - STRAIGHT_HALF_WIDTHS) /
                               (MEANDER_HALF_WIDTHS - STRAIGHT_HALF_WIDTHS));
    float level = STEEP_GRADIENT / (STEEP_GRADIENT + c.gradient);
    float looping = level * level * (1 - pd_smoothstep(in_widths / LONGEST_LOOP * 2 - 1));
    float bend = pd_mix(pd_mix(STEEP_BEND, LOWLAND_BEND, level) * c.random,
                        LOOP_BEND * (c.turn + 0.7f * c.random), looping);
    return c.length * (float)plan->water.meander * free * bend;
}

// Keeps a bend within the triangle on its side.
static float confine(float bend, float3 left, float3 to_left, float3 to_right) {
    return pd_clamp(bend, MAX_SIDEWAYS * float3_dot(to_right, left),
                    MAX_SIDEWAYS * float3_dot(to_left, left));
}

void stream_split(const valley_plan *plan, int octave, const stream *whole, diamond d, node *middle,
                  stream halves[2]) {
    uint64_t id = id_between(d.a->id, d.b->id);
    float3 chord = metres_between(plan, d.a, d.b);
    float length = float3_length(chord);
    float3 along = float3_scale(chord, 1 / length),
           left = float3_cross(float3_from(d.a->at), along);
    float area = (whole->area[0] + whole->area[1]) / 2,
          flow = (whole->flow[0] + whole->flow[1]) / 2;
    float gradient = fabsf(d.a->bed - d.b->bed) / length;
    stream_chord bending = {.heading = whole->heading,
                            .left = left,
                            .length = length,
                            .half_width = valley_half_width(plan, flow),
                            .gradient = gradient,
                            .turn = whole->turn,
                            .random = random_field(id, SIDEWAYS)};
    float bend =
        stream_curve(bending) + (whole->wide_from == NEVER_WIDE ? stream_wander(plan, bending) : 0);
    bend =
        confine(bend, left, metres_between(plan, d.a, d.left), metres_between(plan, d.a, d.right));
    node n = node_near_middle(plan, octave, d, id, float3_scale(left, bend));

    n.area = area;
    n.flow = flow;
    n.plain_width = widest_plain(plan, d, &n, &n.plain)->plain_width;
    float own_plain = floor_half_width(plan, area, flow, gradient, n.relief) *
                      (1 + FLOOR_JITTER * random_field(id, ALONG));
    // A stream is steeper where it drains less. On the plain of a larger one, it spreads a fan that
    // flattens towards that river.
    float lower_share = 1 / (1 + sqrtf(sqrtf(whole->area[1] / whole->area[0]))) +
                        PROFILE_JITTER * random_field(id, RISE);
    if (n.plain > 0 && d.b->plain > n.plain && n.plain_width > LARGER_PLAIN * own_plain) {
        float up_the_fan = 1 - n.plain / n.plain_width;
        lower_share *= pd_mix(FAN_TOE, 1, up_the_fan * up_the_fan);
    }
    n.bed = pd_mix(node_height_from(&n, d.b), node_height_from(&n, d.a), lower_share);
    float top = pd_at_least(d.a->rim, d.a->bed);
    n.bed = pd_at_least(n.bed, pd_at_most(lowest_bed(plan, &n), top));
    if (n.bed > plan->sea_level && own_plain > n.plain)
        n.plain = n.plain_width = own_plain;
    *middle = n;

    float3 heading = stream_middle_heading(whole->heading, along);
    halves[0] = (stream){.upper = d.a,
                         .lower = middle,
                         .heading = {whole->heading[0], heading},
                         .area = {whole->area[0], area},
                         .flow = {whole->flow[0], flow}};
    halves[1] = (stream){.upper = middle,
                         .lower = d.b,
                         .heading = {heading, whole->heading[1]},
                         .area = {area, whole->area[1]},
                         .flow = {flow, whole->flow[1]}};
    for (int k = 0; k < 2; k++) {
        bool wide =
            valley_half_width(plan, halves[k].flow[1]) > WIDE_IN_EDGES * plan->octaves[octave].edge;
        halves[k].stretch = n.stretch;
        halves[k].turn = k ? -1.0f : 1.0f;
        halves[k].gradient = n.gradient;
        halves[k].wide_from = whole->wide_from == NEVER_WIDE && wide ? octave : whole->wide_from;
    }
}

stream stream_from_source(const node *source, const node *receiver) {
    float3 heading = heading_between(source->at, receiver->at);
    float growth = receiver->area > source->area ? GROWTH_TO_MOUTH : 1;
    float arriving = pd_clamp(growth * source->flow, 0, receiver->flow);
    return (stream){.upper = source,
                    .lower = receiver,
                    .gradient = source->gradient,
                    .stretch = source->stretch,
                    .wide_from = NEVER_WIDE,
                    .heading = {heading, heading},
                    .area = {source->area, growth * source->area},
                    .flow = {pd_clamp(source->flow, 0, arriving), arriving}};
}
