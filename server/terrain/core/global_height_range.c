#include "server/terrain/core/global_height_range.h"

#include "server/terrain/core/bounds.h"

// Each depth's relief over its spacing, summed. Below this, a tile spans under 2^31 height steps,
// which is what .ptile can hold.
constexpr double MAX_STEEPNESS = 2500.0;

static bool check_steepness(const terrain *ground, problem *why) {
    double steepness = 0;
    for (int depth = terrain_finest_depth(ground); depth >= BASE_DEPTH; depth--)
        steepness += terrain_max_displacement(ground, depth) / pd_spacing(ground->shape, depth);
    return steepness <= MAX_STEEPNESS ||
           FAIL(why,
                "terrain: too steep, with slopes of up to %.0f to 1 (at most %.0f to 1); lower "
                "a gain, an amplitude, a depth, a scale or max_level",
                steepness, MAX_STEEPNESS);
}

// The part of what remains below level 0 that cannot widen the planet's range.
static double levelling_displacement(const terrain *ground) {
    double sum = 0;
    for (const terrain_layer *l = ground->layers; l < ground->layers + ground->layer_count; l++)
        if (l->type->levelling)
            for (int depth = PD_TILE_DEPTH + 1; depth <= terrain_finest_depth(ground); depth++)
                sum += l->type->max_displacement(l->state, depth);
    return sum;
}

// Level 0 bounds all that is finer. The coarser grids of the first meshes count by themselves.
static void measure_face(const terrain *ground, int face, int depth, height_range *range,
                         arena *scratch) {
    window area = window_of_tile((pd_tile){.face = face}, depth);
    heightfield samples = synthesise(ground, window_grow(area, MAX_MARGIN), WANT_HEIGHT, scratch);
    if (depth == PD_TILE_DEPTH) {
        bounds extent = bounds_of_window_loosely(ground, &samples, area);
        double spare = levelling_displacement(ground);
        range->min_height = fmin(range->min_height, extent.min_height + spare);
        range->max_height = fmax(range->max_height, extent.max_height - spare);
    }
    for (int j = 0; j < area.rows; j++) {
        for (int i = 0; i < area.columns; i++) {
            double height = samples.height[heightfield_index(&samples, i, j)];
            if (height < range->lowest)
                range->lowest = height;
            if (height > range->highest) {
                range->highest = height;
                range->summit = pd_grid_to_direction(ground->shape.mapping,
                                                     window_point(area, j * area.columns + i));
            }
        }
    }
    arena_rewind(scratch, 0);
}

// A layer that takes over knows its own range better than the sum of its displacements does.
static void narrow_by_own_range(const terrain *ground, height_range *range) {
    double later = 2 * pd_height_step(ground->shape, BASE_DEPTH);
    for (const terrain_layer *l = ground->layers + ground->layer_count; l-- > ground->layers;) {
        if (l->type->height_range) {
            interval own = l->type->height_range(l->state);
            range->min_height = fmax(range->min_height, own.low - later);
            range->max_height = fmin(range->max_height, own.high + later);
        }
        later += l->remaining[BASE_DEPTH - 1];
    }
}

bool height_range_measure(const terrain *ground, height_range *out, problem *why) {
    if (!check_steepness(ground, why))
        return false;
    *out = (height_range){
        .min_height = INFINITY, .max_height = -INFINITY, .lowest = INFINITY, .highest = -INFINITY};
    arena scratch = arena_create();
    for (int depth = PD_MESH_DEPTH; depth <= PD_TILE_DEPTH; depth++)
        for (int face = 0; face < PD_FACES; face++)
            measure_face(ground, face, depth, out, &scratch);
    arena_destroy(&scratch);
    narrow_by_own_range(ground, out);
    out->min_height = fmin(out->min_height, out->lowest);
    out->max_height = fmax(fmax(out->max_height, out->highest), ceil(ground->sea_level));

    double core = terrain_core(ground->shape);
    return out->min_height >= core ||
           FAIL(why,
                "terrain: may sink %.6g m, and this planet has room for %.6g m; lower an "
                "amplitude or raise the radius",
                -out->min_height, -core);
}
