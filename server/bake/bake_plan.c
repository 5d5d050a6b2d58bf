// Estimates the size of a bake from samples of its tiles, and runs its selections in turn.
#include "server/bake/bake_plan.h"

#include "server/bake/tileset_walk.h"
#include "server/base/integers.h"
#include "server/terrain/caves/caves_layer.h"

#include <stdio.h>

// How many tiles are made to estimate a size, and looked up on each level to see what is baked.
enum { SIZE_SAMPLES = 16, PRESENCE_SAMPLES = 256 };

typedef struct {
    const bake_context *bake;
    size_estimate sum;
    problem *why;
} size_sample;

static bool add_size(const char *path, void *context) {
    size_sample *sample = context;
    blob *body = bake_context_fetch(sample->bake, path, sample->why);
    sample->sum.tiles++;
    sample->sum.bytes += body ? (double)body->size : 0;
    blob_release(body);
    return body;
}

static double count_tiles(const bake_selection *what) {
    double count = 0;
    for (int level = what->first_level; level <= what->last_level; level++)
        count += selection_count(what, level);
    return count;
}

bool plan_add(bake_plan *plan, bake_selection what, const bake_context *bake, problem *why) {
    pd_tile tiles[SIZE_SAMPLES];
    lat_lon_box_count(&what.area, what.last_level, tiles, SIZE_SAMPLES);
    arena scratch = arena_create();
    size_sample sample = {.bake = bake, .why = why};
    int sampled = 0;
    while (sampled < SIZE_SAMPLES && selection_each_path(&what, bake->served->world, tiles[sampled],
                                                         &scratch, add_size, &sample))
        sampled++;
    arena_destroy(&scratch);
    if (sampled < SIZE_SAMPLES)
        return false;
    double share = count_tiles(&what) / SIZE_SAMPLES / bake->shards;
    size_estimate size = {.tiles = sample.sum.tiles * share, .bytes = sample.sum.bytes * share};
    plan->selections[plan->count] = what;
    plan->sizes[plan->count++] = size;
    plan->total.tiles += size.tiles;
    plan->total.bytes += size.bytes;
    return true;
}

bool plan_add_for_own_clients(bake_plan *plan, bake_selection tileset, const bake_context *bake,
                              problem *why) {
    const terrain *ground = &bake->served->world->ground;
    const struct {
        const char *name, *query;
        int deepest;
    } kinds[] = {
        {.name = "tileset", .query = "?compression=meshopt", .deepest = tileset.last_level},
        {.name = "normal",
         .query = "",
         .deepest = caves_first_level(bake->served->world->caves) - 1},
        {.name = "height", .query = "", .deepest = ground->max_level},
    };
    for (int k = 0; k < COUNT_OF(kinds); k++) {
        bake_selection what = tileset;
        what.kind = route_named(kinds[k].name);
        snprintf(what.query, sizeof what.query, "%s", kinds[k].query);
        what.last_level = min_int(what.last_level, kinds[k].deepest);
        if (what.last_level >= 0 && !plan_add(plan, what, bake, why))
            return false;
    }
    return true;
}

typedef struct {
    const bake_context *bake;
    path_test *is_baked;
    void *context;
    int seen, baked;
} presence_sample;

static bool count_if_baked(const char *path, void *context) {
    presence_sample *sample = context;
    if (bake_context_is_in_shard(sample->bake, path)) {
        sample->seen++;
        sample->baked += sample->is_baked(path, sample->bake, sample->context);
    }
    return true;
}

static double share_missing(const bake_selection *what, int level, presence_sample sample,
                            arena *scratch) {
    pd_tile tiles[PRESENCE_SAMPLES];
    lat_lon_box_count(&what->area, level, tiles, PRESENCE_SAMPLES);
    for (int k = 0; k < PRESENCE_SAMPLES; k++)
        if (lat_lon_box_meets(&what->area, tiles[k]))
            selection_each_path(what, sample.bake->served->world, tiles[k], scratch, count_if_baked,
                                &sample);
    return sample.seen ? 1 - (double)sample.baked / sample.seen : 1;
}

size_estimate plan_remainder(const bake_plan *plan, const bake_context *bake, path_test *is_baked,
                             void *context) {
    presence_sample sample = {.bake = bake, .is_baked = is_baked, .context = context};
    arena scratch = arena_create();
    size_estimate left = {};
    for (int k = 0; k < plan->count; k++) {
        const bake_selection *what = &plan->selections[k];
        double missing = 0;
        for (int level = what->first_level; level <= what->last_level; level++)
            missing += selection_count(what, level) * share_missing(what, level, sample, &scratch);
        double share = missing / count_tiles(what);
        left.tiles += plan->sizes[k].tiles * share;
        left.bytes += plan->sizes[k].bytes * share;
    }
    arena_destroy(&scratch);
    return left;
}

static void queue_selections(const bake_plan *plan, const bake_context *bake, tile_queue *queue) {
    int tilesets = 0;
    while (tilesets < plan->count && selection_is_tileset(&plan->selections[tilesets]))
        tilesets++;
    if (tilesets > 0 && !bake_tileset(plan->selections, tilesets, bake, queue))
        return;
    for (int k = tilesets; k < plan->count; k++)
        if (!selection_bake_tiles(&plan->selections[k], bake, queue))
            return;
}

bool plan_run(const bake_plan *plan, const bake_context *bake, problem *why) {
    tile_queue *queue = tile_queue_open(bake, plan->total.tiles);
    queue_selections(plan, bake, queue);
    return tile_queue_close(queue, why);
}
