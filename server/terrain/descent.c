#include "server/terrain/descent.h"

struct descent {
    const terrain *ground;
    arena *scratch;
    int detail;
    want wanted;
    patch path[MAX_DEPTH + 1]; // by depth; each is taken when it is first needed
    patch finished;
};

descent *descent_begin(const terrain *ground, int detail, want wanted, arena *scratch) {
    descent *d = arena_take(scratch, sizeof *d);
    *d = (descent){ground, scratch, detail, wanted};
    d->finished =
        patch_take(ground, window_samples(window_of_tile((pd_tile){0}, detail)), wanted, scratch);
    return d;
}

static const patch *ancestor_patch(descent *d, pd_tile tile, int depth) {
    if (depth < BASE_DEPTH)
        return NULL;
    int level = depth > d->detail ? depth - d->detail : 0;
    window area =
        window_grow(window_of_tile(pd_tile_ancestor(tile, level), depth - level), MAX_MARGIN);
    patch *kept = &d->path[depth];
    if (!kept->height)
        *kept = patch_take(d->ground, window_samples(area), d->wanted, d->scratch);
    else if (kept->area.face == area.face && kept->area.i == area.i && kept->area.j == area.j)
        return kept;
    kept->area = area;
    patch_describe(d->ground, ancestor_patch(d, tile, depth - 1), kept, false, d->scratch);
    return kept;
}

bounds descent_bounds(descent *d, pd_tile tile) {
    bounds planet = {d->ground->min_height, d->ground->max_height};
    int depth = tile.level + d->detail - 1;
    const patch *samples = ancestor_patch(d, tile, depth);
    if (!samples)
        return planet;
    window area = window_of_tile(tile, d->detail - 1);
    bounds dry = bounds_narrow(planet, bounds_of_window(d->ground, samples, area));
    return d->wanted == WANT_HEIGHT ? dry : bounds_with_water(d->ground, dry, samples, area);
}

const patch *descent_surface(descent *d, pd_tile tile) {
    d->finished.area = window_of_tile(tile, d->detail);
    patch_describe(d->ground, ancestor_patch(d, tile, d->finished.area.depth - 1), &d->finished,
                   true, d->scratch);
    return &d->finished;
}
