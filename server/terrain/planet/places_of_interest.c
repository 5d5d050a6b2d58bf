#include "server/terrain/planet/places_of_interest.h"

#include "server/base/random.h"
#include "server/terrain/caves/density_block.h"
#include "server/terrain/climate/temperature.h"
#include "server/terrain/core/probe.h"
#include "server/terrain/planet/planet.h"

enum { SUMMIT_SEARCH = 24, ROCK_SUMMIT_DEPTHS = 5, BISECTIONS = 32, CAVE_SEARCH = 24 };

// A coast and a river are chosen for being as close as they can be to green, temperate hills.
constexpr double PLEASANT_TEMPERATURE = 14.0; // degrees Celsius
constexpr double PLEASANT_MOISTURE = 0.6;
constexpr double PLEASANT_RUGGEDNESS = 0.6;
constexpr double PLEASANT_RIVER_LEVEL = 600.0; // metres above the sea, on a planet of Earth's size
constexpr double PLEASANT_HALF_WIDTH = 0.002;  // of a river, in the spacing of the regions

// How much of each shortfall counts as one unit of a place's penalty.
constexpr int DEGREES_PER_PENALTY = 30;
constexpr int RIVER_LEVELS_PER_PENALTY = 3;
constexpr double NARROW_RIVER_PENALTY = 0.15;

static int64_t clamp_index(int64_t index, int64_t last) {
    index = index > last ? last : index;
    return index < 0 ? 0 : index;
}

// The samples within `margin` of a direction, moved if need be so that they lie on one face.
static window window_around(const terrain *ground, pd_vec3 middle, int depth, int margin) {
    pd_grid_point near = probe_locate(ground->shape.mapping, middle, depth, 0).cell;
    int64_t last = (INT64_C(1) << depth) - 2 * margin;
    return (window){.face = near.face,
                    .depth = depth,
                    .i = clamp_index(near.i - margin, last),
                    .j = clamp_index(near.j - margin, last),
                    .columns = 2 * margin + 1,
                    .rows = 2 * margin + 1};
}

// Each grid looks for its highest sample around that of the one before.
static pd_vec3 find_summit(const planet *world, arena *scratch) {
    const terrain *ground = &world->ground;
    pd_vec3 top = world->relief.summit;
    for (int depth = PD_TILE_DEPTH + 1; depth <= terrain_finest_depth(ground); depth++) {
        window area = window_around(ground, top, depth, SUMMIT_SEARCH);
        const double *height = synthesise(ground, area, WANT_HEIGHT, scratch).height;
        int best = 0;
        for (int k = 0; k < window_samples(area); k++)
            best = height[k] > height[best] ? k : best;
        top = pd_grid_to_direction(ground->shape.mapping,
                                   (pd_grid_point){area.face, depth, area.i + best % area.columns,
                                                   area.j + best / area.columns});
        arena_rewind(scratch, 0);
    }
    return top;
}

// Caves move the surface away from the heights, so the search goes on over the rock itself.
static pd_vec3 find_rock_summit(const planet *world, pd_vec3 top, arena *scratch) {
    const terrain *ground = &world->ground;
    double height = probe_ground(ground, top, terrain_finest_depth(ground), scratch).height;
    int first = world->caves->first_depth, finest = chunk_depth_for(ground->max_level);
    for (int depth = first; depth < first + ROCK_SUMMIT_DEPTHS && depth <= finest; depth++) {
        double spacing = pd_spacing(ground->shape, depth), highest = -INFINITY;
        window area = window_around(ground, top, depth, PD_CHUNK_CELLS / 2);
        block space = {.area = area,
                       .floor = (int64_t)(height / spacing) - PD_CHUNK_CELLS / 2,
                       .planes = PD_CHUNK_SIDE};
        density_block r = density_block_sample(world->caves, space, scratch);
        for (int k = 0; k < PD_CHUNK_CELLS * r.stride; k++) {
            float below = r.density[k], above = r.density[k + r.stride];
            if (k % r.stride >= window_samples(area) || below <= 0 || above > 0)
                continue;
            double crossing =
                r.heights[k / r.stride] + spacing * pd_crossing_fraction(below, above);
            if (crossing > highest) {
                height = highest = crossing;
                top = vectors_get(r.over.up, k % r.stride);
            }
        }
        arena_rewind(scratch, 0);
    }
    return top;
}

// How far a region is from the pleasant values, which is 0 at best.
static double penalty(const planet *world, int r) {
    const terrain *ground = &world->ground;
    const geography *geo = world->geography;
    float above = geo->height[r] - (float)ground->sea_level;
    return fabs(climate_temperature((float)geo->graph->sites[r].z, above) - PLEASANT_TEMPERATURE) /
               DEGREES_PER_PENALTY +
           fabs(geo->moisture[r] - PLEASANT_MOISTURE) +
           fabs(geo->ruggedness[r] - PLEASANT_RUGGEDNESS);
}

static bool is_dry(const terrain *ground, pd_vec3 direction, arena *scratch) {
    return probe_ground(ground, direction, terrain_finest_depth(ground), scratch).height >=
           ground->sea_level;
}

static bool find_coast(const planet *world, pd_vec3 *land, arena *scratch) {
    const terrain *ground = &world->ground;
    const geography *geo = world->geography;
    const regions *graph = geo->graph;
    double best = INFINITY;
    pd_vec3 sea = {};
    for (int r = 0; r < graph->count; r++) {
        if (!(geo->height[r] >= ground->sea_level))
            continue;
        for (int edge = graph->first[r]; edge < graph->first[r + 1]; edge++) {
            int beside = graph->around[edge];
            if (geo->height[beside] < ground->sea_level && penalty(world, r) < best &&
                is_dry(ground, graph->sites[r], scratch) &&
                !is_dry(ground, graph->sites[beside], scratch)) {
                best = penalty(world, r);
                *land = graph->sites[r];
                sea = graph->sites[beside];
            }
        }
    }
    if (best == INFINITY)
        return false;
    for (int k = 0; k < BISECTIONS; k++) {
        pd_vec3 middle = pd_unit(pd_add(*land, sea));
        *(is_dry(ground, middle, scratch) ? land : &sea) = middle;
    }
    return true;
}

// The wider the better, up to a point, and well above the sea.
static bool find_river(const planet *world, pd_vec3 *water, arena *scratch) {
    const terrain *ground = &world->ground;
    const river_network *network = world->rivers;
    double best = INFINITY, fine_width = PLEASANT_HALF_WIDTH * world->geography->graph->spacing *
                                         ground->shape.radius;
    double pleasant_level = PLEASANT_RIVER_LEVEL * relief_scale(ground->shape);
    for (int k = 0; k < network->count; k++) {
        const reach *r = &network->reaches[k];
        int region = regions_locate(world->geography->graph, r->middle, -1);
        double score =
            penalty(world, region) +
            NARROW_RIVER_PENALTY * fmax(0, 1 - r->half_width[0] / fine_width) +
            fabs((r->level[1] - ground->sea_level) / pleasant_level - 1) / RIVER_LEVELS_PER_PENALTY;
        pd_vec3 found;
        if (!r->lake && score < best && network->locate(ground, r, 0.5, &found, scratch)) {
            best = score;
            *water = found;
        }
    }
    return best < INFINITY;
}

static bool has_roof(const density_block *r, int sample) {
    for (; sample < r->space.planes * r->stride; sample += r->stride)
        if (r->density[sample] > r->heights[1] - r->heights[0])
            return true;
    return false;
}

// The roomiest dry spot under a good roof, among a few blocks near the summit.
static bool find_cave(const planet *world, pd_vec3 summit, struct place *cave, arena *scratch) {
    const terrain *ground = &world->ground;
    const caves *c = world->caves;
    int depth = min_int(c->tunnel_depth + 2, chunk_depth_for(ground->max_level));
    double spacing = pd_spacing(ground->shape, depth), roomiest = -spacing / 4;
    uint64_t seed = ground->seed;
    for (int round = 0; round < CAVE_SEARCH; round++) {
        double wander = round * PD_CHUNK_CELLS * spacing / ground->shape.radius;
        pd_vec3 near = pd_unit(pd_along(summit, random_direction(&seed), wander));
        pd_tile tile = pd_face_to_tile(pd_direction_to_face(ground->shape.mapping, near),
                                       depth - PD_CHUNK_DEPTH);
        double top = probe_ground(ground, near, terrain_finest_depth(ground), scratch).height;
        block space = {.area = window_of_tile(tile, PD_CHUNK_DEPTH),
                       .floor = (int64_t)(top / spacing) - PD_CHUNK_CELLS,
                       .planes = PD_CHUNK_SIDE};
        density_block r = density_block_sample(world->caves, space, scratch);
        for (int k = 0; k < space.planes * r.stride; k++) {
            double height = r.heights[k / r.stride];
            if (k % r.stride < window_samples(space.area) && r.density[k] < roomiest &&
                r.cover[k] > c->given.tunnels * c->given.chambers &&
                !(height < ground->sea_level) && has_roof(&r, k)) {
                roomiest = r.density[k];
                *cave = (struct place){.name = "cave",
                                       .direction = vectors_get(r.over.up, k % r.stride),
                                       .underground = true,
                                       .height = height};
            }
        }
        arena_rewind(scratch, 0);
    }
    return cave->underground;
}

places places_find(const planet *world) {
    arena scratch = arena_create();
    pd_vec3 peak = find_summit(world, &scratch);
    places found = {1, {{"summit", world->caves ? find_rock_summit(world, peak, &scratch) : peak}}};
    pd_vec3 direction;
    if (world->geography && find_coast(world, &direction, &scratch))
        found.at[found.count++] = (struct place){"coast", direction};
    if (world->geography && world->rivers && find_river(world, &direction, &scratch))
        found.at[found.count++] = (struct place){"river", direction};
    if (world->caves)
        found.count += find_cave(world, peak, &found.at[found.count], &scratch);
    arena_destroy(&scratch);
    return found;
}
