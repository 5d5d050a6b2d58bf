// A finer surface is this one's interpolation plus the detail still to come. Second differences
// bound the first, and the layers' reach bounds the second.
#include "server/terrain/bounds.h"

#include "common/simd.h"
#include "server/terrain/caves.h"
#include "server/terrain/upsample.h"

enum { LOW, HIGH, BEND_ACROSS, BEND_DOWN, TWIST, MEASURES };

PD_INLINE double larger(double a, double b) {
    return a > b ? a : b;
}

// Keeps one running maximum for each column, which vectorises where a single one would not.
PD_KERNEL(measure, (const double *corner, ptrdiff_t stride, int columns, int rows, double *most),
          (corner, stride, columns, rows, most)) {
    for (int m = 0; m < MEASURES; m++) {
        int margin = m == BEND_ACROSS || m == BEND_DOWN ? MAX_MARGIN - 1 : m == TWIST ? 1 : 0;
        ptrdiff_t step = m == BEND_DOWN ? stride : 1;
        int width = columns + 2 * margin;
        double lanes[PD_TILE_SIDE + 2 * MAX_MARGIN];
        for (int k = 0; k < width; k++)
            lanes[k] = -INFINITY;
        for (int row = -margin; row < rows + margin; row++) {
            const double *at = corner + row * stride - margin;
            if (m == LOW || m == HIGH)
                for (int k = 0; k < width; k++)
                    lanes[k] = larger(lanes[k], m == LOW ? -at[k] : at[k]);
            else if (m == TWIST)
                for (int k = 0; k < width; k++)
                    lanes[k] = larger(
                        lanes[k], fabs(at[k] - at[k + 1] - at[k + stride] + at[k + stride + 1]));
            else
                for (int k = 0; k < width; k++)
                    lanes[k] = larger(lanes[k], fabs(at[k - step] - 2 * at[k] + at[k + step]));
        }
        most[m] = -INFINITY;
        for (int k = 0; k < width; k++)
            most[m] = larger(most[m], lanes[k]);
    }
}

// Rounding hides up to half a step of each sample here, and adds as much to a finer surface.
// Ground that no layer touches has neither.
static double rounding(const terrain *ground, int depth) {
    return ground->remaining[BASE_DEPTH - 1] > 0 ? 2 * pd_height_step(ground->shape, depth) : 0;
}

bounds bounds_of_window(const terrain *ground, const patch *samples, window area) {
    double most[MEASURES];
    measure(samples->height + patch_index(samples, area.i, area.j), samples->area.columns,
            area.columns, area.rows, most);
    double slack = UPSAMPLE_BULGE * (most[BEND_ACROSS] + most[BEND_DOWN]) +
                   ground->remaining[area.depth] + rounding(ground, area.depth);
    double facets = most[TWIST] / 4 + pd_sag(ground->shape, area.depth, most[HIGH]);
    return (bounds){-most[LOW] - slack, most[HIGH] + slack, slack + facets};
}

// Each surface rounds the level to its own step, which one step more allows for.
bounds bounds_with_water(const terrain *ground, bounds dry, const patch *samples, window area) {
    double highest = -INFINITY;
    for (int64_t j = area.j; j < area.j + area.rows; j++) {
        const double *water = samples->about.water + patch_index(samples, area.i, j);
        for (int k = 0; k < area.columns; k++)
            highest = larger(highest, water[k]);
    }
    double step = pd_height_step(ground->shape, area.depth - 1);
    dry.max_height = fmin(fmax(dry.max_height, highest + step), ground->max_height);
    return dry;
}

bounds bounds_with_caves(const terrain *ground, bounds heights) {
    const caves *c = ground->caves;
    if (!c)
        return heights;
    bounds wider = {fmin(heights.min_height - c->below, c->lowest), heights.max_height + c->above,
                    heights.error};
    return bounds_narrow((bounds){ground->min_height, ground->max_height}, wider);
}

bounds bounds_narrow(bounds outer, bounds inner) {
    return (bounds){fmax(outer.min_height, inner.min_height),
                    fmin(outer.max_height, inner.max_height), inner.error};
}

// Every depth on the way down gives valid bounds. A child meets all of its parent's over a smaller
// window, and one more, so their intersection nests.
bounds bounds_of_tile(const terrain *ground, pd_tile tile, arena *scratch) {
    size_t mark = scratch->used;
    window area = window_of_tile(tile, PD_MESH_DEPTH);
    int capacity = window_samples(window_grow(area, MAX_MARGIN));
    patch turns[] = {patch_take(ground, capacity, WANT_WATER, scratch),
                     patch_take(ground, capacity, WANT_WATER, scratch)};
    bounds extent = {ground->min_height, ground->max_height};
    for (int depth = BASE_DEPTH; depth <= area.depth; depth++) {
        window covering = window_covering(area, depth);
        patch *next = &turns[depth % 2];
        next->area = window_grow(covering, MAX_MARGIN);
        if (depth < area.depth)
            patch_refine(ground, &turns[!(depth % 2)], next, scratch);
        else
            patch_describe(ground, &turns[!(depth % 2)], next, true, scratch);
        extent = bounds_narrow(extent, bounds_of_window(ground, next, covering));
    }
    extent = bounds_with_water(ground, extent, &turns[area.depth % 2], area);
    arena_rewind(scratch, mark);
    if (area.depth == terrain_finest_depth(ground))
        extent.error = 0;
    return extent;
}

double bounds_level_error(const terrain *ground, int level) {
    int mesh_depth = level + PD_MESH_DEPTH;
    double bend = 0;
    for (int depth = BASE_DEPTH; depth <= mesh_depth; depth++)
        bend = UPSAMPLE_BEND_DECAY * bend +
               2 * (ground->remaining[depth - 1] - ground->remaining[depth]);
    return ground->remaining[mesh_depth] + UPSAMPLE_BULGE * bend + rounding(ground, mesh_depth) +
           pd_sag(ground->shape, mesh_depth, ground->max_height);
}

// How far the density of a level can differ from a finer one's, tunnels aside.
static double chunk_error(const terrain *ground, int level) {
    const float *slack = ground->caves->slack[level + PD_CHUNK_DEPTH];
    return slack[CAVE_BODY] + slack[CAVE_ROUGH] +
           bounds_level_error(ground, level + PD_CHUNK_DEPTH - PD_MESH_DEPTH);
}

// One cell more allows for the creases and the curves of tunnels. A level that is too coarse for
// them must close off those of its neighbours, however deep they run.
double bounds_skirt_density(const terrain *ground, int level) {
    const caves *c = ground->caves;
    double tunnels = c->tunnels > 0 && level + PD_CHUNK_DEPTH < c->tunnel_depth ? c->depth : 0;
    return tunnels + chunk_error(ground, level > 0 ? level - 1 : 0) +
           pd_spacing(ground->shape, level + PD_CHUNK_DEPTH);
}

double bounds_skirt_depth(const terrain *ground, int level) {
    return bounds_gap(ground, level) + (ground->caves ? bounds_skirt_density(ground, level) : 0);
}
