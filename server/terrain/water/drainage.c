// Routes rain over the regions to the sea, and makes reaches where enough of it gathers.
#include "server/terrain/water/drainage.h"

#include "server/base/alloc.h"
#include "server/base/random.h"
#include "server/terrain/water/drainage_tree.h"

// Limits of a river's width, in the regions' spacing.
constexpr double MAX_WIDTH_IN_SPACINGS = 0.04;
constexpr double MIN_WIDTH_IN_SPACINGS = 0.0004;
// A channel spans at least this many spacings of the finest grid, so that its water has no gaps.
constexpr double CARVED_WIDTH = 4.0;
constexpr double LOWEST_BED = 0.3; // as a share of the region's height above the sea

// Near each end of a reach, the water is level for the longer of the first two distances.
constexpr double LEVEL_WIDTHS = 4.0; // half widths of the river
constexpr double LEVEL_LAKE_RADII = 1.4;
constexpr double MAX_LEVEL_SHARE = 0.49; // of the reach's length, which leaves it some room to fall

constexpr double LOOP_HALF_WIDTHS = 26.0;   // a loop's length, in half widths of the river
constexpr double LOOP_WIDTH = 0.24;         // to each side, as a share of that length
constexpr double STRAIGHT_GRADIENT = 0.008; // at which loops are half as wide

constexpr double LAKE_CLEARANCE = 0.42;   // the largest lake's radius, over the room that it has
constexpr double SMALLEST_LAKE = 0.4;     // as a share of the largest
constexpr float LAKE_VALLEY_SHARE = 0.5f; // the depth of a lake's valley, over that of a river's

// The water of one region.
typedef struct {
    int receiver;  // the region that it drains to, or DRAINS_NOWHERE
    int reach;     // that leaves it, or NO_REACH
    int main_stem; // the reach that brings it the most water, or NO_REACH
    bool hollow;   // lower than its receiver
    float flow, half_width, lake_radius;
    double level;
} node;

typedef struct {
    const terrain *ground;
    const geography *geo;
    node *nodes;
    int *order, count; // the land's regions, each after its receiver
} drainage;

static bool is_sea(const drainage *b, int r) {
    return b->geo->height[r] < b->ground->sea_level;
}

// A river lies below the ground around it, and cuts through whatever is higher than its own level.
// Its last reach is at the level of the sea. Levels are whole steps of the coarsest tiles, so that
// still water is the same height on every level.
static void set_levels(drainage *b, const drainage_tree *tree, double relief) {
    const geography *geo = b->geo;
    double sea = b->ground->sea_level;
    double step = pd_height_step(b->ground->shape, PD_TILE_DEPTH);
    for (int r = 0; r < geo->graph->count; r++) {
        double above = geo->height[r] - sea;
        double bed = fmax(above - relief * geo->ruggedness[r], LOWEST_BED * above);
        int to = tree->receiver[r];
        bool mouth = is_sea(b, r) || (to != DRAINS_NOWHERE && is_sea(b, to));
        b->nodes[r] = (node){.receiver = to,
                             .reach = NO_REACH,
                             .main_stem = NO_REACH,
                             .hollow = to != DRAINS_NOWHERE && geo->height[r] < geo->height[to],
                             .flow = tree->flow[r],
                             .level = mouth ? sea : sea + floor(bed / step) * step};
    }
    for (int k = b->count - 1; k >= 0; k--) {
        const node *n = &b->nodes[b->order[k]];
        node *below = &b->nodes[n->receiver];
        below->level = fmin(below->level, n->level);
    }
}

// The angle to the nearest edge between two of a region's neighbours.
static double room_around(const regions *graph, int r) {
    double room = graph->spacing;
    for (int edge = graph->first[r]; edge < graph->first[r + 1]; edge++) {
        pd_vec3 pole =
            pd_cross(graph->sites[graph->around[edge]], graph->sites[regions_next(graph, r, edge)]);
        room = fmin(room, fabs(pd_dot(pd_unit(pole), graph->sites[r])));
    }
    return room;
}

// Sets the width of a region's river, and may give it a lake.
static void size_water(drainage *b, int r, drainage_options options, uint64_t *seed) {
    const regions *graph = b->geo->graph;
    node *n = &b->nodes[r];
    double radius = b->ground->shape.radius, side = graph->spacing * radius;
    double width = options.width *
                   fmax(WIDTH_PER_ROOT_FLOW * sqrt((double)n->flow), MIN_WIDTH_IN_SPACINGS * side);
    width =
        fmax(width, CARVED_WIDTH * pd_spacing(b->ground->shape, terrain_finest_depth(b->ground)));
    n->half_width = (float)(fmin(width, MAX_WIDTH_IN_SPACINGS * side) / 2);
    if (n->hollow && n->level > b->ground->sea_level && random_between(seed, 0, 1) < options.lakes)
        n->lake_radius = (float)(random_between(seed, SMALLEST_LAKE, 1) * LAKE_CLEARANCE *
                                 room_around(graph, r) * radius);
}

static float valley_depth_of(const drainage *b, int r) {
    return (float)fmax(0, b->geo->height[r] - b->nodes[r].level);
}

// How far from a region the water of a reach stays level. This and `length` are in radii.
static double level_length(const drainage *b, const node *n, double length) {
    double metres = fmax(LEVEL_WIDTHS * n->half_width, LEVEL_LAKE_RADII * n->lake_radius);
    return fmin(metres / b->ground->shape.radius, MAX_LEVEL_SHARE * length);
}

static reach river_from(const drainage *b, int r, double meander) {
    int to = b->nodes[r].receiver;
    const node *top = &b->nodes[r], *bottom = &b->nodes[to];
    pd_vec3 start = b->geo->graph->sites[r], end = b->geo->graph->sites[to];
    pd_vec3 middle = pd_unit(pd_add(start, end)), along = pd_unit(pd_sub(end, start));
    double half = pd_distance(start, end) / 2;
    double above = level_length(b, top, 2 * half), below = level_length(b, bottom, 2 * half);
    double radius = b->ground->shape.radius;
    double gradient = (top->level - bottom->level) / (2 * half * radius);
    double loop_length = LOOP_HALF_WIDTHS * top->half_width;
    return (reach){.middle = middle,
                   .along = along,
                   .across = pd_cross(middle, along),
                   .half_length = half,
                   .fall_start = above - half,
                   .fall_scale = 1 / (2 * half - above - below),
                   .level = {top->level, bottom->level},
                   .half_width = {top->half_width, top->half_width},
                   .valley_depth = {valley_depth_of(b, r), valley_depth_of(b, to)},
                   .bank_strength = is_sea(b, to) ? 0 : 1,
                   .loop_length = (float)loop_length,
                   .loop_width = (float)(meander * LOOP_WIDTH * loop_length /
                                         (1 + gradient / STRAIGHT_GRADIENT)),
                   .loop_span = (float)((half - fmax(above, below)) * radius),
                   .flow = top->flow,
                   .downstream = NO_REACH};
}

static reach lake_at(const drainage *b, int r) {
    const node *n = &b->nodes[r];
    pd_vec3 site = b->geo->graph->sites[r];
    pd_vec3 along = pd_unit(
        pd_cross(site, b->geo->graph->sites[b->geo->graph->around[b->geo->graph->first[r]]]));
    float valley_depth = LAKE_VALLEY_SHARE * valley_depth_of(b, r);
    return (reach){.middle = site,
                   .along = along,
                   .across = pd_cross(site, along),
                   .level = {n->level, n->level},
                   .half_width = {n->lake_radius, n->lake_radius},
                   .valley_depth = {valley_depth, valley_depth},
                   .bank_strength = 1,
                   .loop_length = n->lake_radius,
                   .flow = n->flow,
                   .downstream = NO_REACH,
                   .source = NO_REACH,
                   .lake = true};
}

// A main stem widens smoothly into the reach below it, and a tributary keeps its own width.
static void join_reaches(const drainage *b, reach *reaches) {
    for (int k = b->count - 1; k >= 0; k--) {
        const node *n = &b->nodes[b->order[k]], *below = &b->nodes[n->receiver];
        if (n->reach == NO_REACH)
            continue;
        reach *r = &reaches[n->reach];
        r->source = n->main_stem == NO_REACH ? n->reach : reaches[n->main_stem].source;
        r->downstream = below->reach;
        if (below->reach != NO_REACH && below->main_stem == n->reach)
            r->half_width[1] = below->half_width;
    }
}

river_network drainage_trace(const terrain *ground, const geography *geo, drainage_options options,
                             double relief, uint64_t seed) {
    int count = geo->graph->count;
    drainage_tree tree = drainage_tree_trace(geo, ground->shape.radius, ground->sea_level);
    drainage b = {.ground = ground,
                  .geo = geo,
                  .nodes = ALLOCATE(node, count),
                  .order = tree.order,
                  .count = tree.count};
    set_levels(&b, &tree, relief);
    float threshold = drainage_tree_threshold(&tree, options.density);
    int capacity = 0;
    for (int r = 0; r < count; r++) {
        if (b.nodes[r].flow > threshold && !is_sea(&b, r)) {
            size_water(&b, r, options, &seed);
            capacity += 2; // its river, and perhaps a lake
        }
    }

    river_network network = {.reaches = ALLOCATE(reach, capacity)};
    for (int k = b.count - 1; k >= 0; k--) {
        node *n = &b.nodes[b.order[k]], *below = &b.nodes[n->receiver];
        if (n->half_width == 0)
            continue;
        n->reach = network.count++;
        network.reaches[n->reach] = river_from(&b, b.order[k], options.meander);
        if (below->main_stem == NO_REACH || n->flow > network.reaches[below->main_stem].flow)
            below->main_stem = n->reach;
    }
    join_reaches(&b, network.reaches);
    for (int r = 0; r < count; r++)
        if (b.nodes[r].lake_radius > 0)
            network.reaches[network.count++] = lake_at(&b, r);
    deallocate(b.nodes);
    drainage_tree_destroy(&tree);
    return network;
}

pd_vec3 reach_point(const reach *r, double fraction) {
    double along = (2 * fraction - 1) * r->half_length;
    return pd_along(pd_scale(r->middle, sqrt(1 - along * along)), r->along, along);
}
