// Each field's range over the samples, widened by its slack, holds all its finer values. Density is
// monotonic in each, so its own formula turns those ranges into bounds.
#include "server/terrain/caves/density_bounds.h"

#include "server/terrain/caves/density_block.h"

constexpr double CELL_DIAGONAL = 2.2; // in nominal spacings, at height 0

density_bounds density_bounds_sample(const caves *cave, block space, int coarser, want wanted,
                                     arena *scratch) {
    space = block_covering(space, max_int(BASE_DEPTH, space.area.depth - coarser));
    window area = space.area;
    density_bounds s = {
        .cave = cave,
        .surface = synthesise(cave->ground, window_grow(area, MAX_MARGIN), wanted, scratch),
        .fields = cave_fields_synthesise(cave, cave->ground->shape, space, scratch)};
    double *heights = ARENA_ARRAY(scratch, double, window_samples(area));
    for (int row = 0; row < area.rows; row++)
        memcpy(heights + row * area.columns,
               s.surface.height + heightfield_index(&s.surface, area.i, area.j + row),
               (size_t)area.columns * sizeof *heights);
    verticals over = window_verticals(area, cave->ground->shape, scratch);
    cave_fields_add_ground(cave, &s.fields, heights, &over);
    return s;
}

// The range of a field's samples in a part, widened by `slack`.
static interval range_of(const cave_fields *v, block part, cave_field field, float slack) {
    if (!v->fields[field])
        return (interval){-slack, slack};
    window whole = v->space.area;
    const float *first = v->fields[field] + (part.floor - v->space.floor) * v->stride +
                         (part.area.j - whole.j) * whole.columns + (part.area.i - whole.i);
    float low[PD_CHUNK_SIDE + 1], high[PD_CHUNK_SIDE + 1];
    int count = part.area.columns;
    for (int k = 0; k < count; k++)
        low[k] = high[k] = first[k];
    for (int plane = 0; plane < part.planes; plane++) {
        for (int row = 0; row < part.area.rows; row++) {
            const float *values = first + plane * v->stride + row * whole.columns;
            for (int k = 0; k < count; k++) {
                low[k] = values[k] < low[k] ? values[k] : low[k];
                high[k] = values[k] > high[k] ? values[k] : high[k];
            }
        }
    }
    interval range = {INFINITY, -INFINITY};
    for (int k = 0; k < count; k++)
        range = (interval){pd_clamp(low[k], -INFINITY, range.low),
                           pd_clamp(high[k], range.high, INFINITY)};
    return (interval){range.low - slack, range.high + slack};
}

// The range of the absolute value.
static interval magnitude(interval i) {
    return (interval){fmaxf(0, fmaxf(i.low, -i.high)), fmaxf(-i.low, i.high)};
}

static interval heights_of(const caves *cave, block part) {
    return (interval){
        (float)pd_plane_height(cave->ground->shape, part.area.depth, part.floor),
        (float)pd_plane_height(cave->ground->shape, part.area.depth, part.floor + part.planes - 1)};
}

pd_content density_bounds_classify(const caves *cave, const cave_fields *v, block part,
                                   interval more_body, double margin) {
    int depth = part.area.depth;
    interval f[CAVE_FIELDS], height = heights_of(cave, part);
    for (cave_field field = 0; field < CAVE_FIELDS; field++)
        f[field] = range_of(v, part, field, cave->slack[depth][field]);

    interval side = magnitude(f[CAVE_SIDE]), storey = magnitude(f[CAVE_STOREY]);
    double low =
        cave_density(cave->shape, f[CAVE_BODY].low + more_body.low, f[CAVE_ROUGH].low,
                     cave->tunnel_depth > MAX_DEPTH ? INFINITY : hypotf(side.low, storey.low),
                     f[CAVE_SWELL].high);
    double high = cave_density(
        cave->shape, f[CAVE_BODY].high + more_body.high, f[CAVE_ROUGH].high,
        depth < cave->tunnel_depth ? INFINITY : hypotf(side.high, storey.high), f[CAVE_SWELL].low);
    double core = terrain_core(cave->ground->shape),
           step = pd_height_step(cave->ground->shape, depth);
    if (fmax(high, core - height.low) < -step)
        return PD_EMPTY;
    return fmax(low, core - height.high) > margin + step ? PD_SOLID : PD_MIXED;
}

pd_content density_bounds_content(const density_bounds *s, block part, double margin) {
    const caves *cave = s->cave;
    int depth = s->fields.space.area.depth;
    part = block_covering(part, depth);
    float relief = (float)bounds_of_window_loosely(cave->ground, &s->surface, part.area).error;
    // Where a cutting plane meets the ground, the body can exceed its samples by a cell's diagonal.
    float crease = isnan(cave->given.plane_height)
                       ? 0
                       : (float)(CELL_DIAGONAL * pd_spacing(cave->ground->shape, depth) *
                                 (1 + fmaxf(heights_of(cave, part).high, 0) /
                                          cave->ground->shape.polar_radius));
    return density_bounds_classify(cave, &s->fields, part, (interval){-relief, relief + crease},
                                   margin);
}

// Whether a water level lies within the part's heights, and above the lowest that caves can reach.
static bool may_hold_water(const density_bounds *s, block part) {
    const caves *cave = s->cave;
    double bottom = pd_plane_height(cave->ground->shape, part.area.depth, part.floor);
    double top =
        pd_plane_height(cave->ground->shape, part.area.depth, part.floor + part.planes - 1);
    window area = window_covering(part.area, s->surface.area.depth);
    double lowest =
        bounds_of_window_loosely(cave->ground, &s->surface, area).min_height - cave->below;
    double step = pd_height_step(cave->ground->shape, area.depth);
    for (int k = 0; k < window_samples(area); k++) {
        double level = s->surface.about.water[heightfield_index(
            &s->surface, area.i + k % area.columns, area.j + k / area.columns)];
        if (level + step >= fmax(bottom, lowest) && level - step < top)
            return true;
    }
    return false;
}

bool density_bounds_may_show(const density_bounds *s, block part) {
    double skirt = cave_skirt_density(s->cave, part.area.depth - PD_CHUNK_DEPTH);
    return density_bounds_content(s, part, skirt) == PD_MIXED || may_hold_water(s, part);
}

bounds bounds_with_caves(const caves *cave, bounds heights) {
    bounds wider = {.min_height = fmin(heights.min_height - cave->below, cave->lowest),
                    .max_height = heights.max_height + cave->above,
                    .error = heights.error};
    return bounds_narrow((bounds){.min_height = cave->min_height, .max_height = cave->max_height},
                         wider);
}

// How far the density of a level can differ from a finer one's, tunnels aside.
static double chunk_error(const caves *cave, int level) {
    const float *slack = cave->slack[level + PD_CHUNK_DEPTH];
    return slack[CAVE_BODY] + slack[CAVE_ROUGH] +
           bounds_level_error(cave->ground, level + PD_CHUNK_DEPTH - PD_MESH_DEPTH,
                              cave->max_height);
}

// The last term, of one cell, allows for the creases and curves of tunnels. A level that is too
// coarse to have tunnels must close off those of its neighbours, however deep they run.
double cave_skirt_density(const caves *cave, int level) {
    bool hides_tunnels = cave->given.tunnels > 0 && level + PD_CHUNK_DEPTH < cave->tunnel_depth;
    return (hides_tunnels ? cave->given.depth : 0) + chunk_error(cave, max_int(level - 1, 0)) +
           pd_spacing(cave->ground->shape, level + PD_CHUNK_DEPTH);
}
