// Every depth on the way down to a tile gives valid bounds, and the tile takes their intersection.
// A child has the same depths over a smaller window, and one more, so its bounds lie within its
// parent's.
#include "server/terrain/planet/tile_bounds.h"

#include "server/terrain/caves/density_bounds.h"

enum {
    BOUNDS_DETAIL = PD_MESH_DEPTH - 1, // of the finest grid that a tile's bounds come from
    COARSER_NEIGHBOUR = 2,             // the most levels that a skirt allows for
    LEAST_LOCAL_DETAIL = 4, // for smaller windows, asking the layers costs more than it saves
};

// A mesh strays from finer ones by less than a coarser grid does, and by at most this share of
// that.
constexpr double ERROR_DECAY = 0.9;

static int side_with_margin(int detail) {
    return (1 << detail) + 1 + 2 * MAX_MARGIN;
}

ancestor_cache *tile_bounds_cache(const planet *world, arena *scratch) {
    return ancestor_cache_create(&world->ground, side_with_margin(BOUNDS_DETAIL + 1), WANT_WATER,
                                 scratch);
}

static bounds bounds_of_planet(const planet *world) {
    return (bounds){.min_height = world->min_height, .max_height = world->max_height};
}

// With caves, a neighbour may be a chunk. Its surface is within one cell of the mesh that it
// replaces.
static double widest_gap(const planet *world, int level) {
    const terrain *ground = &world->ground;
    return bounds_level_error(ground, max_int(level - COARSER_NEIGHBOUR, 0), world->max_height) +
           (world->caves ? pd_spacing(ground->shape, level + PD_CHUNK_DEPTH) : 0);
}

double level_skirt_depth(const planet *world, int level) {
    return widest_gap(world, level) + (world->caves ? cave_skirt_density(world->caves, level) : 0);
}

typedef struct {
    bounds ground;
    double skirt, error;
} narrowed;

// Two surfaces that each lie within some error of a coarser one lie within twice that of each
// other. That bounds the gap to any neighbour, except where chunks may be the neighbours.
static narrowed narrow_down_to(const planet *world, pd_tile tile, int detail,
                               refinement_goal last_goal, ancestor_cache *cache) {
    window footprint = window_of_tile(tile, PD_MESH_DEPTH);
    int last = tile.level + detail, coarsest_neighbour = footprint.depth - COARSER_NEIGHBOUR;
    narrowed found = {.ground = bounds_of_planet(world),
                      .error = INFINITY,
                      .skirt = widest_gap(world, tile.level)};
    for (int depth = BASE_DEPTH; depth <= last; depth++) {
        window area = window_covering(footprint, depth);
        const heightfield *samples = ancestor_cache_cover(cache, window_grow(area, MAX_MARGIN),
                                                          depth == last ? last_goal : GOAL_REFINED);
        bounds here = bounds_of_window(&world->ground, samples, area);
        found.ground = bounds_narrow(found.ground, here);
        found.error = fmin(ERROR_DECAY * found.error, here.error);
        if (depth <= coarsest_neighbour && !world->caves)
            found.skirt = fmin(found.skirt, 2 * here.error);
    }
    return found;
}

// Each surface rounds the water's level to its own step, which one step more allows for.
static double highest_water(const terrain *ground, window area, ancestor_cache *cache) {
    const heightfield *samples = ancestor_cache_cover(cache, area, GOAL_DESCRIBED);
    double highest = -INFINITY;
    for (int64_t j = area.j; j < area.j + area.rows; j++) {
        const double *water = samples->about.water + heightfield_index(samples, area.i, j);
        for (int k = 0; k < area.columns; k++)
            highest = water[k] > highest ? water[k] : highest;
    }
    return highest + pd_height_step(ground->shape, area.depth - 1);
}

tile_bounds tile_bounds_of(const planet *world, pd_tile tile, ancestor_cache *cache) {
    narrowed found = narrow_down_to(world, tile, BOUNDS_DETAIL, GOAL_DESCRIBED, cache);
    bounds extent = found.ground;
    double water = highest_water(&world->ground, window_of_tile(tile, BOUNDS_DETAIL), cache);
    extent.max_height = fmin(fmax(extent.max_height, water), world->max_height);
    if (world->caves) {
        extent = bounds_with_caves(world->caves, extent);
        found.skirt = level_skirt_depth(world, tile.level);
    }
    pd_box box =
        pd_tile_box(world->ground.shape, tile, extent.min_height - found.skirt, extent.max_height);
    for (int axis = 0; axis < COUNT_OF(box.half); axis++)
        box.half[axis] += SKIRT_FLARE * found.skirt;
    return (tile_bounds){.min_height = extent.min_height,
                         .max_height = extent.max_height,
                         .box = box,
                         .loose_error = found.error};
}

tile_bounds tile_bounds_among_siblings(const planet *world, pd_tile tile, ancestor_cache *cache) {
    if (tile.level > 0) {
        window siblings = window_of_tile(pd_tile_parent(tile), BOUNDS_DETAIL + 1);
        ancestor_cache_cover(cache, window_grow(siblings, MAX_MARGIN), GOAL_DESCRIBED);
    }
    return tile_bounds_of(world, tile, cache);
}

double tile_error(const planet *world, pd_tile tile, ancestor_cache *cache) {
    if (tile.level == terrain_finest_mesh(&world->ground))
        return 0;
    window area = window_of_tile(tile, PD_MESH_DEPTH);
    heightfield samples = ancestor_cache_finish(cache, window_grow(area, MAX_MARGIN), GOAL_ROUNDED);
    return bounds_of_window(&world->ground, &samples, area).error;
}

// One walk down the depths serves both the skirt and the surface.
surface tile_surface(const planet *world, pd_tile tile, want wanted, double *skirt,
                     arena *scratch) {
    const terrain *ground = &world->ground;
    window area = window_of_tile(tile, PD_MESH_DEPTH);
    if (world->caves) {
        *skirt = widest_gap(world, tile.level);
        return surface_make(ground, area, wanted, scratch);
    }
    ancestor_cache *cache =
        ancestor_cache_create(ground, side_with_margin(BOUNDS_DETAIL), wanted, scratch);
    *skirt =
        narrow_down_to(world, tile, PD_MESH_DEPTH - COARSER_NEIGHBOUR, GOAL_REFINED, cache).skirt;
    heightfield samples =
        ancestor_cache_finish(cache, window_grow(area, 1), GOAL_ROUNDED_WITHOUT_CHANNELS);
    return surface_from_samples(ground, samples, scratch);
}

bounds tile_ground_estimate(const planet *world, pd_tile tile, int detail, ancestor_cache *cache) {
    window area = window_of_tile(tile, detail - 1);
    if (area.depth < BASE_DEPTH)
        return bounds_of_planet(world);
    window shared = window_grow(window_of_tile(pd_tile_parent(tile), detail), MAX_MARGIN);
    const heightfield *samples = ancestor_cache_cover(cache, shared, GOAL_REFINED);
    bounds found = detail < LEAST_LOCAL_DETAIL
                       ? bounds_of_window_loosely(&world->ground, samples, area)
                       : bounds_of_window(&world->ground, samples, area);
    return bounds_narrow(bounds_of_planet(world), found);
}
