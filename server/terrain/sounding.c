// Each field's range over the samples, widened by its slack, holds all its finer values. Density is
// monotonic in each, so its own formula turns those ranges into bounds.
#include "server/terrain/sounding.h"

#include "server/base/attempt.h"
#include "server/terrain/rock.h"

enum { SHELL_DETAIL = 3 };

#define CELL_DIAGONAL 2.2 // in nominal spacings, at height 0

sounding sounding_take(const terrain *ground, block space, int coarser, want wanted,
                       arena *scratch) {
    space = block_covering(space, (int)fmax(BASE_DEPTH, space.area.depth - coarser));
    window area = space.area;
    sounding s = {ground, synthesise(ground, window_grow(area, MAX_MARGIN), wanted, scratch),
                  volume_synthesise(ground->caves, ground->shape, space, scratch)};
    double *heights = ARENA_ARRAY(scratch, double, window_samples(area));
    for (int row = 0; row < area.rows; row++)
        memcpy(heights + row * area.columns,
               s.surface.height + patch_index(&s.surface, area.i, area.j + row),
               (size_t)area.columns * sizeof *heights);
    verticals over = window_verticals(area, ground->shape, scratch);
    rock_add_ground(ground, &s.fields, heights, &over);
    return s;
}

static interval range_of(const volume *v, block part, cave_field field, float slack) {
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

static interval magnitude(interval i) {
    return (interval){fmaxf(0, fmaxf(i.low, -i.high)), fmaxf(-i.low, i.high)};
}

static interval heights_of(const terrain *ground, block part) {
    return (interval){
        (float)pd_plane_height(ground->shape, part.area.depth, part.floor),
        (float)pd_plane_height(ground->shape, part.area.depth, part.floor + part.planes - 1)};
}

pd_content sounding_judge(const terrain *ground, const volume *v, block part, interval more_body,
                          double margin) {
    const caves *c = ground->caves;
    int depth = part.area.depth;
    interval f[CAVE_FIELDS], height = heights_of(ground, part);
    for (cave_field field = 0; field < CAVE_FIELDS; field++)
        f[field] = range_of(v, part, field, c->slack[depth][field]);

    interval side = magnitude(f[CAVE_SIDE]), storey = magnitude(f[CAVE_STOREY]);
    double low = cave_density(c->shape, f[CAVE_BODY].low + more_body.low, f[CAVE_ROUGH].low,
                              c->tunnel_depth > MAX_DEPTH ? INFINITY : hypotf(side.low, storey.low),
                              f[CAVE_SWELL].high);
    double high = cave_density(c->shape, f[CAVE_BODY].high + more_body.high, f[CAVE_ROUGH].high,
                               depth < c->tunnel_depth ? INFINITY : hypotf(side.high, storey.high),
                               f[CAVE_SWELL].low);
    double core = terrain_core(ground->shape), step = pd_height_step(ground->shape, depth);
    return fmax(high, core - height.low) < -step           ? PD_EMPTY
           : fmax(low, core - height.high) > margin + step ? PD_SOLID
                                                           : PD_MIXED;
}

pd_content sounding_content(const sounding *s, block part, double margin) {
    const terrain *ground = s->ground;
    int depth = s->fields.space.area.depth;
    part = block_covering(part, depth);
    float relief = (float)bounds_of_window(ground, &s->surface, part.area).error;
    float crease =
        isnan(ground->caves->plane_height)
            ? 0
            : (float)(CELL_DIAGONAL * pd_spacing(ground->shape, depth) *
                      (1 + fmaxf(heights_of(ground, part).high, 0) / ground->shape.polar_radius));
    return sounding_judge(ground, &s->fields, part, (interval){-relief, relief + crease}, margin);
}

static bool may_hold_water(const sounding *s, block part) {
    const terrain *ground = s->ground;
    double bottom = pd_plane_height(ground->shape, part.area.depth, part.floor);
    double top = pd_plane_height(ground->shape, part.area.depth, part.floor + part.planes - 1);
    window area = window_covering(part.area, s->surface.area.depth);
    double lowest = bounds_of_window(ground, &s->surface, area).min_height - ground->caves->below;
    double step = pd_height_step(ground->shape, area.depth);
    for (int k = 0; k < window_samples(area); k++) {
        double level = s->surface.about.water[patch_index(&s->surface, area.i + k % area.columns,
                                                          area.j + k / area.columns)];
        if (level + step >= fmax(bottom, lowest) && level - step < top)
            return true;
    }
    return false;
}

bool sounding_may_show(const sounding *s, block part) {
    return sounding_content(s, part,
                            bounds_skirt_density(s->ground, part.area.depth - PD_CHUNK_DEPTH)) ==
               PD_MIXED ||
           may_hold_water(s, part);
}

// Halves a stack of shells for as long as it may show, looking at each through about as many
// planes.
static void search_stack(const terrain *ground, pd_chunk lowest, int count, int from, int most,
                         buffer *shells, arena *scratch) {
    if (shells->size / sizeof(int) >= (size_t)most || lowest.shell + count <= from)
        return;
    attempt_checkpoint();
    size_t mark = scratch->used;
    block stack = block_of_chunk(lowest, PD_CHUNK_DEPTH);
    stack.planes = count * PD_CHUNK_CELLS + 1;
    sounding s = sounding_take(ground, stack, PD_CHUNK_DEPTH - SHELL_DETAIL + ilogb(count),
                               WANT_WATER, scratch);
    bool shows = sounding_may_show(&s, stack);
    arena_rewind(scratch, mark);
    if (shows && count == 1) {
        buffer_append(shells, &lowest.shell, sizeof lowest.shell);
    } else if (shows) {
        search_stack(ground, lowest, count / 2, from, most, shells, scratch);
        lowest.shell += count / 2;
        search_stack(ground, lowest, count - count / 2, from, most, shells, scratch);
    }
}

shell_list sounding_some_shells(const terrain *ground, pd_tile tile, int from, int most,
                                arena *scratch) {
    bounds extent = bounds_with_caves(ground, bounds_of_tile(ground, tile, scratch));
    int lowest = pd_shell_at(ground->shape, tile.level,
                             fmax(extent.min_height - bounds_skirt_depth(ground, tile.level),
                                  terrain_core(ground->shape)));
    int highest = pd_shell_at(ground->shape, tile.level, extent.max_height);
    buffer shells = {0};
    search_stack(ground, (pd_chunk){tile, lowest}, highest - lowest + 1, from, most, &shells,
                 scratch);
    return (shell_list){(int *)shells.bytes, (int)(shells.size / sizeof(int))};
}

shell_list sounding_shells(const terrain *ground, pd_tile tile, arena *scratch) {
    return sounding_some_shells(ground, tile, INT32_MIN, INT32_MAX, scratch);
}
