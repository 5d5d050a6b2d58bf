#include "server/terrain/core/synthesis.h"

#include "server/base/attempt.h"

#include <assert.h>

// Coarser and coarser windows, each with its margin, end up no wider than this.
enum { SETTLED_SIDE = 4 * FILTER_WIDE + 4 };

// The window of the next coarser grid that this one is refined from.
static window parent_window(window area, int margin) {
    return window_grow(window_covering(area, area.depth - 1), margin);
}

static bool is_ready(const heightfield *kept, window area, refinement_goal goal) {
    return window_contains(kept->area, area) && kept->goal >= goal;
}

// The one walk down the depths. It starts below the finest depth that already has the samples, and
// refines each depth into its slot. Slots two depths apart may be the same.
static void refine_down_to(const terrain *ground, heightfield *const *slots, window area,
                           refinement_goal goal, int margin, arena *scratch) {
    heightfield *slot = slots[area.depth];
    if (is_ready(slot, area, goal))
        return;
    if (area.depth > BASE_DEPTH)
        refine_down_to(ground, slots, parent_window(area, margin), GOAL_REFINED, margin, scratch);
    slot->area = area;
    slot->goal = goal;
    heightfield_refine(ground, slots[area.depth - 1], slot, scratch);
}

// Two heightfields take turns as the coarse and the fine one, so that the last lands in the first.
static heightfield refine_from_top(const terrain *ground, window area, want wanted,
                                   refinement_goal goal, arena *scratch) {
    assert(area.depth >= BASE_DEPTH && area.depth <= MAX_DEPTH);
    attempt_checkpoint();
    heightfield turns[2], *slots[MAX_DEPTH + 1];
    int capacity[2] = {0, 0};
    slots[BASE_DEPTH - 1] = nullptr;
    for (window w = area; w.depth >= BASE_DEPTH; w = parent_window(w, (int)ground->filter)) {
        int turn = (area.depth - w.depth) % 2;
        slots[w.depth] = &turns[turn];
        capacity[turn] = max_int(capacity[turn], window_samples(w));
    }
    turns[0] = heightfield_take(ground, capacity[0], wanted, scratch);
    size_t mark = scratch->used;
    turns[1] = heightfield_take(ground, capacity[1], wanted, scratch);
    refine_down_to(ground, slots, area, goal, (int)ground->filter, scratch);
    arena_rewind(scratch, mark);
    return turns[0];
}

heightfield synthesise(const terrain *ground, window area, want wanted, arena *scratch) {
    return refine_from_top(ground, area, wanted, GOAL_ROUNDED_WITHOUT_CHANNELS, scratch);
}

heightfield synthesise_with_channels(const terrain *ground, window area, want wanted,
                                     arena *scratch) {
    return refine_from_top(ground, area, wanted, GOAL_ROUNDED, scratch);
}

heightfield synthesise_unrounded(const terrain *ground, window area, arena *scratch) {
    return refine_from_top(ground, area, WANT_HEIGHT, GOAL_REFINED, scratch);
}

struct ancestor_cache {
    const terrain *ground;
    arena *scratch;
    want wanted;
    int margin; // by which each parent window is grown
    heightfield *slots[MAX_DEPTH + 1];
};

ancestor_cache *ancestor_cache_create(const terrain *ground, int side, want wanted,
                                      arena *scratch) {
    ancestor_cache *cache = arena_take(scratch, sizeof *cache);
    *cache = (ancestor_cache){
        .ground = ground, .scratch = scratch, .wanted = wanted, .margin = FILTER_WIDE};
    side = max_int(side, SETTLED_SIDE);
    for (int depth = BASE_DEPTH; depth <= terrain_finest_depth(ground); depth++) {
        cache->slots[depth] = ARENA_ARRAY(scratch, heightfield, 1);
        *cache->slots[depth] = heightfield_take(ground, side * side, wanted, scratch);
    }
    return cache;
}

ancestor_cache *ancestor_cache_for_points(const terrain *ground, int side, want wanted,
                                          arena *scratch) {
    ancestor_cache *cache = ancestor_cache_create(ground, side, wanted, scratch);
    cache->margin = (int)ground->filter;
    return cache;
}

// Bounds need MAX_MARGIN at every depth. Growing each parent window by the wide filter's margin
// keeps that much, so the windows that this leaves in the cache serve for the ancestors' bounds
// too.
const heightfield *ancestor_cache_cover(ancestor_cache *cache, window area, refinement_goal goal) {
    refine_down_to(cache->ground, cache->slots, area, goal, cache->margin, cache->scratch);
    return cache->slots[area.depth];
}

heightfield ancestor_cache_finish(ancestor_cache *cache, window area, refinement_goal goal) {
    heightfield finished =
        heightfield_take(cache->ground, window_samples(area), cache->wanted, cache->scratch);
    heightfield *kept = cache->slots[area.depth];
    cache->slots[area.depth] = &finished;
    refine_down_to(cache->ground, cache->slots, area, goal, cache->margin, cache->scratch);
    cache->slots[area.depth] = kept;
    return finished;
}
