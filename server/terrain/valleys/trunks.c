#include "server/terrain/valleys/trunks.h"

#include "server/base/alloc.h"
#include "server/base/random.h"
#include "server/terrain/core/noise.h"
#include "server/terrain/valleys/sea_cliffs.h"

enum { RELAXING_ROUNDS = 2, ROCK_OCTAVES = 2 };

// A planet with no shore drains to the basins in this share of its ground, which is the lowest.
constexpr double BASIN_SHARE = 0.04;

// Without plates, the relief is these shares of the range of the regions around, and of the height
// above the base level.
constexpr float RELIEF_PER_RANGE = 0.8f;
constexpr float RELIEF_PER_HEIGHT = 0.15f;
// Sediment buries a seabed whose relief is below about this share of the greatest.
constexpr float BURIED_RELIEF = 0.15f;

constexpr float PLAINS_SHARE = 0.12f; // of the relief that their ruggedness would give them
constexpr float SMOOTHEST = 0.15f;    // of the textures
static const spectrum rock_types = {.wavelength = 0.15, .amplitude = 0.7, .gain = 0.7}; // in radii

// The most that is added at random to the heights that drain.
constexpr float WANDER_IN_RELIEFS = 0.6f;

// A trunk lies this many times its relief below the ground, at its head and when it is huge.
constexpr float HEAD_DEPTH = 0.5f;
constexpr float HUGE_DEPTH = 1.05f;
constexpr float LOWEST_BED = 0.12f;       // as a share of the region's height above the base level
constexpr float LEAST_GRADIENT = 1.5e-5f; // of any trunk on land
constexpr float MAX_RELIEF_IN_DEPTHS = 1.5f; // where the base level keeps a trunk from cutting down
constexpr float LEAST_RELIEF_KEPT = 0.25f;   // even then

// A river of this many regions or more has a delta or an estuary, on a coast that is low and
// shallow enough.
constexpr float DELTA_REGIONS = 6;
constexpr float DELTA_DEPTH = 0.06f;  // the deepest water and greatest relief, over the most rugged
constexpr float DELTA_SHARE = 0.4f;   // of such rivers
constexpr float DELTA_HEIGHT = 4;     // metres above the sea, on a planet of Earth's size
constexpr float PLAIN_RADIUS = 0.16f; // in edges, of a delta or of a basin's floor

// In edges.
constexpr double SMALLEST_LAKE = 0.1;
constexpr double LARGEST_LAKE = 0.3;
constexpr float LAKE_DEPTH = 0.45f; // over the relief

// Every triangle gets the same number of valleys, so they must be of like size and shape.
static void relax_sites(valley_plan *plan) {
    const regions *graph = plan->geo->graph;
    pd_vec3 *before = ALLOCATE(pd_vec3, graph->count);
    for (int round = 0; round < RELAXING_ROUNDS; round++) {
        for (int r = 0; r < graph->count; r++)
            before[r] = round ? plan->trunks[r].at : graph->sites[r];
        for (int r = 0; r < graph->count; r++) {
            pd_vec3 sum = pd_scale(before[r], 2);
            for (int edge = graph->first[r]; edge < graph->first[r + 1]; edge++)
                sum = pd_add(sum, before[graph->around[edge]]);
            plan->trunks[r].at = pd_unit(sum);
        }
    }
    deallocate(before);
    for (int r = 0; r < graph->count; r++) {
        double least_cosine = 1;
        for (int edge = graph->first[r]; edge < graph->first[r + 1]; edge++) {
            double cosine = pd_dot(plan->trunks[r].at, plan->trunks[graph->around[edge]].at);
            least_cosine = cosine < least_cosine ? cosine : least_cosine;
        }
        float longest = (float)sqrt(2 - 2 * least_cosine) * plan->radius;
        plan->trunks[r].stretch = pd_clamp(longest / plan->octaves[0].edge, 1, MAX_STRETCH);
        plan->greatest_stretch = pd_at_least(plan->trunks[r].stretch, plan->greatest_stretch);
    }
}

static int by_height(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// The sea's level if any region is under it, and else the rim of the lowest basins.
static double base_level_of(const valley_plan *plan) {
    const geography *geo = plan->geo;
    int count = geo->graph->count;
    for (int r = 0; r < count; r++)
        if (geo->height[r] < plan->sea_level)
            return plan->sea_level;
    float *sorted = memcpy(ALLOCATE(float, count), geo->height, (size_t)count * sizeof *sorted);
    qsort(sorted, (size_t)count, sizeof *sorted, by_height);
    double level = nextafterf(sorted[(int)(BASIN_SHARE * count)], INFINITY);
    deallocate(sorted);
    return level;
}

static float relief_of_slopes(const geography *geo, int r, float base_level) {
    float low = geo->height[r], high = low;
    for (int edge = geo->graph->first[r]; edge < geo->graph->first[r + 1]; edge++) {
        low = pd_at_most(geo->height[geo->graph->around[edge]], low);
        high = pd_at_least(geo->height[geo->graph->around[edge]], high);
    }
    return RELIEF_PER_RANGE * (high - low) +
           RELIEF_PER_HEIGHT * pd_at_least(geo->height[r] - base_level, 0);
}

static const float *ruggedness_of(const terrain *below) {
    for (const terrain_layer *l = below->layers; l < below->layers + below->layer_count; l++)
        if (l->type->ruggedness)
            return l->type->ruggedness(l->state);
    return nullptr;
}

// Soft rock and dry or steep land are cut into fine gullies, and the rest is rounded.
static float texture_of(float softness, float moisture, float share_of_greatest_relief) {
    const float mean = 0.7f, per_softness = 0.9f, per_moisture = -0.5f, per_relief = 0.5f;
    return pd_clamp(mean + per_softness * softness + per_moisture * moisture +
                        per_relief * share_of_greatest_relief,
                    SMOOTHEST, SHARPEST_TEXTURE);
}

static void measure_relief(valley_plan *plan, const terrain *below, float depth, float base_level) {
    const geography *geo = plan->geo;
    const float *ruggedness = ruggedness_of(below);
    uint64_t seed = random_branch(plan->seed, "rock");
    float *softness =
        noise_field(geo->graph->sites, geo->graph->count, rock_types, ROCK_OCTAVES, &seed);
    for (int r = 0; r < geo->graph->count; r++) {
        float relief = ruggedness
                           ? depth * ruggedness[r] * pd_mix(PLAINS_SHARE, 1, sqrtf(ruggedness[r]))
                           : relief_of_slopes(geo, r, base_level);
        relief = pd_clamp(relief, 0, depth);
        bool is_seabed = geo->height[r] < plan->sea_level;
        if (is_seabed && relief > 0)
            relief *= relief / (relief + BURIED_RELIEF * depth);
        plan->trunks[r].relief = relief;
        plan->trunks[r].texture =
            is_seabed ? SMOOTHEST
                      : texture_of(softness[r], geo->moisture[r], relief / (depth + FLT_MIN));
    }
    deallocate(softness);
}

// On a smooth slope all trunks would run side by side, so they drain over slightly random heights.
static drainage_tree trace_wandering(const valley_plan *plan, float base_level) {
    geography uneven = *plan->geo;
    uneven.height = ALLOCATE(float, uneven.graph->count);
    uint64_t seed = random_branch(plan->seed, "wandering");
    for (int r = 0; r < uneven.graph->count; r++) {
        float height = plan->geo->height[r];
        float stray = pd_clamp(height - base_level, 0, WANDER_IN_RELIEFS * plan->trunks[r].relief);
        uneven.height[r] = height + stray * (float)random_between(&seed, 0, 1);
    }
    drainage_tree tree = drainage_tree_trace(&uneven, plan->radius, base_level);
    deallocate(uneven.height);
    return tree;
}

// A trunk cuts through whatever is higher than its own bed, and then is given some fall.
static void cut_beds(valley_plan *plan, const drainage_tree *tree, float base_level) {
    const geography *geo = plan->geo;
    float rain = plan->rain, own_area = plan->octaves[0].area,
          fall = LEAST_GRADIENT * plan->octaves[0].edge;
    for (int r = 0; r < geo->graph->count; r++) {
        trunk *t = &plan->trunks[r];
        t->receiver = tree->receiver[r];
        t->main_stem = DRAINS_NOWHERE;
        t->lake = NO_LAKE;
        t->area = own_area;
        t->flow = rain * tree->flow[r];
        t->bed = t->receiver == DRAINS_NOWHERE ? geo->height[r] - t->relief : INFINITY;
    }
    for (int k = tree->count - 1; k >= 0; k--) {
        int r = tree->order[k];
        trunk *t = &plan->trunks[r], *below = &plan->trunks[t->receiver];
        float depth = t->relief * pd_mix(HUGE_DEPTH, HEAD_DEPTH, sqrtf(sqrtf(own_area / t->area)));
        float lowest = pd_mix(base_level, geo->height[r], LOWEST_BED);
        t->bed = pd_at_most(t->bed, pd_at_least(geo->height[r] - depth, lowest));
        below->bed = pd_at_most(below->bed, pd_at_least(t->bed - fall, base_level));
        below->area += t->area;
        if (below->main_stem == DRAINS_NOWHERE || t->flow > plan->trunks[below->main_stem].flow)
            below->main_stem = r;
    }
}

// Among the regions that are below the base level.
static int lowest_neighbour(const valley_plan *plan, const drainage_tree *tree, int r) {
    const regions *graph = plan->geo->graph;
    int lowest = r;
    for (const int *n = graph->around + graph->first[r]; n < graph->around + graph->first[r + 1];
         n++)
        if (tree->receiver[*n] == DRAINS_NOWHERE && plan->trunks[*n].bed < plan->trunks[lowest].bed)
            lowest = *n;
    return lowest == r ? DRAINS_NOWHERE : lowest;
}

// On a low and shallow coast, a river either builds a delta in the first region of the sea that it
// reaches, or is drowned in its last region of land, which makes an estuary.
static void shape_mouths(valley_plan *plan, float depth, uint64_t seed) {
    const geography *geo = plan->geo;
    float height = DELTA_HEIGHT * (float)relief_scale(plan->shape);
    for (int r = 0; r < geo->graph->count; r++) {
        trunk *t = &plan->trunks[r];
        float water = plan->sea_level - geo->height[r];
        if (water <= 0 || t->area < DELTA_REGIONS * plan->octaves[0].area ||
            pd_at_least(water, plan->trunks[t->main_stem].relief) > DELTA_DEPTH * depth)
            continue;
        if (random_between(&seed, 0, 1) < DELTA_SHARE) {
            t->bed = plan->sea_level + height;
            t->plain = PLAIN_RADIUS * plan->octaves[0].edge;
        } else {
            plan->trunks[t->main_stem].bed = plan->sea_level - height;
            t->bed = pd_at_most(t->bed, plan->sea_level - 2 * height);
        }
    }
}

// Below the base level, each region drains to its lowest neighbour, or is the floor of a basin.
static void drain_the_lowest(valley_plan *plan, const drainage_tree *tree) {
    for (int r = 0; r < plan->geo->graph->count; r++) {
        trunk *t = &plan->trunks[r];
        if (tree->receiver[r] != DRAINS_NOWHERE)
            continue;
        t->receiver = lowest_neighbour(plan, tree, r);
        // A delta needs deeper water beyond it.
        if (t->receiver == DRAINS_NOWHERE && plan->geo->height[r] < plan->sea_level)
            t->bed = pd_at_most(t->bed, plan->geo->height[r]);
        else if (t->receiver == DRAINS_NOWHERE)
            t->plain = PLAIN_RADIUS * plan->octaves[0].edge;
    }
}

static void raise_above_receivers(valley_plan *plan, const drainage_tree *tree) {
    float fall = LEAST_GRADIENT * plan->octaves[0].edge;
    for (int k = 0; k < tree->count; k++) {
        trunk *t = &plan->trunks[tree->order[k]];
        t->bed = pd_at_least(t->bed, plan->trunks[t->receiver].bed + fall);
        float cut = pd_at_least(plan->geo->height[tree->order[k]] - t->bed, 0);
        t->relief =
            pd_at_most(t->relief, MAX_RELIEF_IN_DEPTHS * cut + LEAST_RELIEF_KEPT * t->relief);
    }
}

// Each basin takes the cliffs of the land at its mouth. A delta has none.
static void set_cliff_tops(valley_plan *plan, const drainage_tree *tree) {
    for (trunk *t = plan->trunks; t < plan->trunks + plan->geo->graph->count; t++)
        t->cliff_top = sea_cliff_top(t->plain > 0 ? 0 : t->relief);
    for (int k = 0; k < tree->count; k++) {
        trunk *t = &plan->trunks[tree->order[k]];
        if (plan->trunks[t->receiver].bed >= plan->sea_level)
            t->cliff_top = plan->trunks[t->receiver].cliff_top;
    }
}

// A lake's level is a whole step of the coarsest tiles, so it is the same height on every level.
static void flood_hollows(valley_plan *plan, const drainage_tree *tree, uint64_t seed) {
    const float *height = plan->geo->height;
    double step = pd_height_step(plan->shape, PD_TILE_DEPTH);
    plan->lakes = ALLOCATE(lake, tree->count + 1);
    for (int k = 0; k < tree->count; k++) {
        int r = tree->order[k];
        trunk *t = &plan->trunks[r];
        float freeboard = valley_freeboard(valley_half_width(plan, t->flow));
        float level = (float)(floor((t->bed - freeboard) / step) * step);
        if (height[r] >= height[t->receiver] || freeboard == 0 ||
            level <= pd_at_least(plan->sea_level, plan->trunks[t->receiver].bed) ||
            random_between(&seed, 0, 1) >= plan->water.lakes)
            continue;
        float radius = (float)random_between(&seed, SMALLEST_LAKE, LARGEST_LAKE);
        t->lake = plan->lake_count++;
        plan->lakes[t->lake] = (lake){.at = t->at,
                                      .radius = radius * plan->octaves[0].edge,
                                      .level = level,
                                      .rim = level + freeboard,
                                      .depth = LAKE_DEPTH * t->relief};
    }
    for (int k = 0; k < tree->count; k++) {
        trunk *t = &plan->trunks[tree->order[k]];
        if (t->lake != NO_LAKE)
            t->bed = plan->lakes[t->lake].rim - plan->lakes[t->lake].depth;
    }
}

void trunks_trace(valley_plan *plan, const terrain *below, double depth) {
    plan->trunks = ALLOCATE(trunk, plan->geo->graph->count);
    relax_sites(plan);
    double base_level = base_level_of(plan);
    measure_relief(plan, below, (float)depth, (float)base_level);
    drainage_tree tree = trace_wandering(plan, (float)base_level);
    cut_beds(plan, &tree, (float)base_level);
    shape_mouths(plan, (float)depth, random_branch(plan->seed, "deltas"));
    raise_above_receivers(plan, &tree);
    drain_the_lowest(plan, &tree);
    set_cliff_tops(plan, &tree);
    flood_hollows(plan, &tree, random_branch(plan->seed, "lakes"));
    plan->river_flow = fmaxf(2 * plan->least_flow,
                             plan->rain * drainage_tree_threshold(&tree, plan->water.density));
    drainage_tree_destroy(&tree);
}

static bool is_river(const valley_plan *plan, const trunk *t) {
    return t->flow > plan->river_flow && t->receiver != DRAINS_NOWHERE &&
           (t->bed >= plan->sea_level || t->lake != NO_LAKE);
}

static reach reach_of(const valley_plan *plan, int region) {
    const trunk *t = &plan->trunks[region], *below = &plan->trunks[t->receiver];
    float half_width = valley_half_width(plan, t->flow);
    return (reach){.middle = pd_unit(pd_add(t->at, below->at)),
                   .level = {t->bed, below->bed},
                   .half_width = {half_width, half_width},
                   .flow = t->flow,
                   .region = region};
}

river_network trunks_list_rivers(const valley_plan *plan) {
    int count = plan->geo->graph->count, rivers = 0;
    int *reach_at = ALLOCATE(int, count);
    for (int r = 0; r < count; r++)
        reach_at[r] = is_river(plan, &plan->trunks[r]) ? rivers++ : NO_REACH;
    river_network network = {.reaches = ALLOCATE(reach, rivers + 1), .count = rivers};
    for (int r = 0; r < count; r++) {
        if (reach_at[r] == NO_REACH)
            continue;
        int head = r;
        while (plan->trunks[head].main_stem != DRAINS_NOWHERE &&
               reach_at[plan->trunks[head].main_stem] != NO_REACH)
            head = plan->trunks[head].main_stem;
        reach *listed = &network.reaches[reach_at[r]];
        *listed = reach_of(plan, r);
        listed->source = reach_at[head];
        listed->downstream = reach_at[plan->trunks[r].receiver];
    }
    deallocate(reach_at);
    return network;
}
