#include "server/bake/plan.h"

#include "server/base/alloc.h"
#include "server/terrain/caves/caves_layer.h"

#include <stdio.h>

enum { SIZE_SAMPLES = 16, PRESENCE_SAMPLES = 256 };

typedef struct {
    const bake_queue_options *with;
    estimate sum;
    problem *why;
} size_sample;

static bool measure(const char *path, void *context) {
    size_sample *sample = context;
    blob *body = bake_queue_fetch(sample->with, path, !sample->with->site, sample->why);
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

bool plan_add(bake_plan *plan, bake_selection what, const bake_queue_options *with, problem *why) {
    pd_tile tiles[SIZE_SAMPLES];
    area_count(&what.area, what.last_level, tiles, SIZE_SAMPLES);
    arena scratch = arena_create();
    size_sample sample = {.with = with, .why = why};
    bool going = true;
    for (int k = 0; going && k < SIZE_SAMPLES; k++)
        going =
            selection_each_path(&what, with->served->world, tiles[k], &scratch, measure, &sample);
    arena_destroy(&scratch);
    double share = count_tiles(&what) / SIZE_SAMPLES / with->shards;
    estimate size = {.tiles = sample.sum.tiles * share, .bytes = sample.sum.bytes * share};
    plan->selections[plan->count] = what;
    plan->sizes[plan->count++] = size;
    plan->size.tiles += size.tiles;
    plan->size.bytes += size.bytes;
    return going;
}

bool plan_add_for_own_clients(bake_plan *plan, bake_selection tileset,
                              const bake_queue_options *with, problem *why) {
    const terrain *ground = &with->served->world->ground;
    const struct {
        const char *name, *query;
        int deepest;
    } kinds[] = {
        {.name = "tileset", .query = "?compression=meshopt", .deepest = tileset.last_level},
        {.name = "normal",
         .query = "",
         .deepest = caves_first_level(with->served->world->caves) - 1},
        {.name = "height", .query = "", .deepest = ground->max_level},
    };
    for (int k = 0; k < COUNT_OF(kinds); k++) {
        bake_selection what = tileset;
        what.kind = route_named(kinds[k].name);
        snprintf(what.query, sizeof what.query, "%s", kinds[k].query);
        if (what.last_level > kinds[k].deepest)
            what.last_level = kinds[k].deepest;
        if (what.last_level >= 0 && !plan_add(plan, what, with, why))
            return false;
    }
    return true;
}

typedef struct {
    const bake_queue_options *with;
    path_test *is_baked;
    void *context;
    int seen, baked;
} presence_sample;

static bool look_up(const char *path, void *context) {
    presence_sample *sample = context;
    if (bake_queue_is_in_shard(sample->with, path)) {
        sample->seen++;
        sample->baked += sample->is_baked(path, sample->with, sample->context);
    }
    return true;
}

static double share_missing(const bake_selection *what, int level, presence_sample sample,
                            arena *scratch) {
    pd_tile tiles[PRESENCE_SAMPLES];
    area_count(&what->area, level, tiles, PRESENCE_SAMPLES);
    for (int k = 0; k < PRESENCE_SAMPLES; k++)
        if (area_meets(&what->area, tiles[k]))
            selection_each_path(what, sample.with->served->world, tiles[k], scratch, look_up,
                                &sample);
    return sample.seen ? 1 - (double)sample.baked / sample.seen : 1;
}

estimate plan_remainder(const bake_plan *plan, const bake_queue_options *with, path_test *is_baked,
                        void *context) {
    presence_sample sample = {.with = with, .is_baked = is_baked, .context = context};
    arena scratch = arena_create();
    estimate left = {0};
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

bool plan_run(const bake_plan *plan, bake_queue_options with, problem *why) {
    with.expected = plan->size.tiles;
    bake_queue *o = bake_queue_open(with);
    problem walk = {STATUS_OK};
    bool going = true;
    for (int k = 0; going && k < plan->count; k++) {
        const bake_selection *what = &plan->selections[k];
        going = selection_is_tileset(what) ? selection_bake_tileset(what, &with, o, &walk)
                                           : selection_bake_tiles(what, &with, o);
    }
    if (!going && walk.status != STATUS_OK)
        bake_queue_fail(o, &walk);
    return bake_queue_close(o, why);
}
