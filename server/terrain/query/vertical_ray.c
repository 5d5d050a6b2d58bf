// A ray straight down stays over the same few samples. So only their column is refined, and only
// from the first cell that may hold rock.
#include "server/terrain/caves/density_bounds.h"
#include "server/terrain/core/probe.h"
#include "server/terrain/query/raycast.h"

enum { RUN_CELLS = 6, MARGIN = 2 * FILTER_NARROW };

typedef struct {
    const caves *cave;
    window area; // on the finest lattice
    const double *heights;
    verticals over;
    ray down;
    ray_hit nearest;
    arena *scratch;
} vertical_ray;

// How far inside the ground the column can be between two planes. It changes by no more than the
// height does.
static interval ground_within(const vertical_ray *p, block cell) {
    double top = pd_plane_height(p->cave->ground->shape, cell.area.depth, cell.floor + 1);
    double rise = top - pd_plane_height(p->cave->ground->shape, cell.area.depth, cell.floor);
    double most = -INFINITY;
    for (int k = 0; k < window_samples(p->area); k++) {
        double under =
            depth_under_cut(p->cave->cut, p->heights[k] - top, verticals_point(p->over, k, top));
        most = under > most ? under : most;
    }
    return (interval){-INFINITY, (float)(most + rise)};
}

// Follows the ray from one plane of a depth down to another, or until it hits.
static void descend(vertical_ray *p, const cave_fields *coarse, int depth, int64_t bottom,
                    int64_t top) {
    const caves *cave = p->cave;
    size_t mark = p->scratch->used;
    block space = {.area = window_covering(p->area, depth),
                   .floor = bottom,
                   .planes = (int)(top - bottom) + 1};
    bool finest = depth == p->area.depth;
    cave_fields v = cave_fields_refine(cave, cave->ground->shape, coarse,
                                       block_grow(space, finest ? 0 : MARGIN), p->scratch);
    if (finest) {
        density_block r = density_block_of_fields(cave, cave_fields_complete(v, p->scratch),
                                                  p->heights, p->over, p->scratch);
        ray_hit_density_block(p->down, &r, false, &p->nearest, p->scratch);
        arena_rewind(p->scratch, mark);
        return;
    }
    while (top > bottom && isinf(p->nearest.distance)) {
        block cell = {.area = space.area, .floor = top - 1, .planes = 2};
        int64_t next = cell.floor;
        if (density_bounds_classify(cave, &v, cell, ground_within(p, cell), 0) != PD_EMPTY) {
            next = top - RUN_CELLS > bottom ? top - RUN_CELLS : bottom;
            descend(p, &v, depth + 1, 2 * next, 2 * top);
        }
        top = next;
    }
    arena_rewind(p->scratch, mark);
}

static ray_hit cast_down(const caves *cave, window area, ray down, arena *scratch) {
    size_t mark = scratch->used;
    vertical_ray p = {.cave = cave,
                      .area = area,
                      .heights = synthesise(cave->ground, area, WANT_HEIGHT, scratch).height,
                      .over = window_verticals(area, cave->ground->shape, scratch),
                      .down = down,
                      .nearest = {.distance = INFINITY},
                      .scratch = scratch};
    descend(&p, &(cave_fields){}, BASE_DEPTH,
            pd_shell_at(cave->ground->shape, BASE_DEPTH, cave->min_height),
            pd_shell_at(cave->ground->shape, BASE_DEPTH, cave->max_height) + 1);
    arena_rewind(scratch, mark);
    return p.nearest;
}

// The four cells around the nearest sample hold the ray, unless some are on the next face.
double raycast_top(const caves *cave, int level, pd_vec3 direction, arena *scratch) {
    double above = cave->max_height + 1;
    ray down = {.origin = pd_geodetic_to_position(cave->ground->shape, direction, above),
                .direction = pd_scale(direction, -1),
                .max_distance = INFINITY};
    probe p = probe_locate(cave->ground->shape.mapping, direction, chunk_depth_for(level), 0);
    pd_grid_point sample = probe_nearest_sample(&p);
    window nearest = {.face = sample.face,
                      .depth = sample.depth,
                      .i = sample.i,
                      .j = sample.j,
                      .columns = 1,
                      .rows = 1};
    bool on_edge = window_borders(nearest, (border[PD_SIDES]){}) > 0;
    return above - (on_edge ? raycast_caves(cave, level, down, scratch)
                            : cast_down(cave, window_grow(nearest, 1), down, scratch))
                       .distance;
}
