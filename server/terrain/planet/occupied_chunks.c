#include "server/terrain/planet/occupied_chunks.h"

#include "server/base/attempt.h"
#include "server/terrain/caves/density_bounds.h"
#include "server/terrain/planet/tile_bounds.h"

enum { SHELL_DETAIL = 3 };

// Bisects a stack of shells, and skips any part whose density bounds rule out a surface. A taller
// stack is sampled more coarsely, so that each test costs about the same.
static void search_stack(const caves *cave, pd_chunk lowest, int count, int from, int most,
                         buffer *shells, arena *scratch) {
    if (shells->size / sizeof(int) >= (size_t)most || lowest.shell + count <= from)
        return;
    attempt_checkpoint();
    size_t mark = scratch->used;
    block stack = block_of_chunk(lowest, PD_CHUNK_DEPTH);
    stack.planes = count * PD_CHUNK_CELLS + 1;
    density_bounds s = density_bounds_sample(
        cave, stack, PD_CHUNK_DEPTH - SHELL_DETAIL + ilogb(count), WANT_WATER, scratch);
    bool shows = density_bounds_may_show(&s, stack);
    arena_rewind(scratch, mark);
    if (shows && count == 1) {
        buffer_append(shells, &lowest.shell, sizeof lowest.shell);
    } else if (shows) {
        search_stack(cave, lowest, count / 2, from, most, shells, scratch);
        lowest.shell += count / 2;
        search_stack(cave, lowest, count - count / 2, from, most, shells, scratch);
    }
}

shell_list shells_of_tile_from(const planet *world, pd_tile tile, int from, int most,
                               arena *scratch) {
    const caves *cave = world->caves;
    size_t mark = scratch->used;
    tile_bounds extent = tile_bounds_of(world, tile, tile_bounds_cache(world, scratch));
    arena_rewind(scratch, mark);
    int lowest = pd_shell_at(cave->ground->shape, tile.level,
                             fmax(extent.min_height - level_skirt_depth(world, tile.level),
                                  terrain_core(cave->ground->shape)));
    int highest = pd_shell_at(cave->ground->shape, tile.level, extent.max_height);
    buffer shells = {};
    search_stack(cave, (pd_chunk){tile, lowest}, highest - lowest + 1, from, most, &shells,
                 scratch);
    return (shell_list){(int *)shells.bytes, (int)(shells.size / sizeof(int))};
}

shell_list shells_of_tile(const planet *world, pd_tile tile, arena *scratch) {
    return shells_of_tile_from(world, tile, INT32_MIN, INT32_MAX, scratch);
}
