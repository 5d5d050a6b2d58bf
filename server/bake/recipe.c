#include "server/bake/recipe.h"

#include "server/api/producers.h"
#include "server/terrain/caves.h"
#include "server/terrain/sounding.h"

#include <stdio.h>
#include <stdlib.h>

typedef bool path_visitor(const char *path, void *context);

bool recipe_is_tileset(const recipe *what) {
    return what->kind->produce == produce_tileset_root;
}

// A tileset is made of meshes, and then of chunks.
static const char *pattern_of(const recipe *what, const terrain *ground, int level) {
    if (!recipe_is_tileset(what))
        return what->kind->pattern;
    return route_named(level >= caves_first_level(ground->caves) ? "voxel" : "mesh")->pattern;
}

// The one path of a tile, or that of each chunk over it.
static bool each_path(const recipe *what, const terrain *ground, pd_tile tile, arena *scratch,
                      path_visitor *visit, void *context) {
    const char *pattern = pattern_of(what, ground, tile.level), *extension = strrchr(pattern, '.');
    char path[MAX_KEY];
    int length = snprintf(path, sizeof path, "%.*s" PD_TILE_FORMAT, (int)strcspn(pattern, "{"),
                          pattern, PD_TILE_FIELDS(tile));
    size_t room = sizeof path - (size_t)length;
    if (!strstr(pattern, "{shell}") || !ground->caves) {
        snprintf(path + length, room, "%s%s%s", strstr(pattern, "{shell}") ? "/0" : "", extension,
                 what->query);
        return visit(path, context);
    }
    shell_list shells = sounding_shells(ground, tile, INT32_MAX, scratch);
    bool going = true;
    for (int k = 0; going && k < shells.count; k++) {
        snprintf(path + length, room, "/%d%s%s", shells.at[k], extension, what->query);
        going = visit(path, context);
    }
    free(shells.at);
    return going;
}

typedef struct {
    const oven_options *with;
    estimate sum;
    problem *why;
} tasting;

static bool taste(const char *path, void *context) {
    tasting *t = context;
    blob *body = oven_fetch(t->with, path, !t->with->folder, t->why);
    t->sum.tiles++;
    t->sum.bytes += body ? (double)body->size : 0;
    blob_release(body);
    return body;
}

bool recipe_estimate(const recipe *what, const oven_options *with, estimate *out, problem *why) {
    pd_tile samples[AREA_SAMPLES];
    double count = 0;
    for (int level = recipe_is_tileset(what) ? 0 : what->first_level; level <= what->last_level;
         level++)
        count += recipe_is_tileset(what) && level > 0
                     ? 4 * area_count(&what->area, level - 1, samples)
                     : area_count(&what->area, level, samples);
    area_count(&what->area, what->last_level, samples);
    arena scratch = arena_create();
    tasting t = {with, .why = why};
    bool going = true;
    for (int k = 0; going && k < AREA_SAMPLES; k++)
        going = each_path(what, &with->world->ground, samples[k], &scratch, taste, &t);
    arena_destroy(&scratch);
    double share = count / AREA_SAMPLES / with->shards;
    *out = (estimate){t.sum.tiles * share, t.sum.bytes * share};
    return going;
}

static bool add(const char *path, void *o) {
    return oven_add(o, path);
}

static bool bake_under(const recipe *what, const terrain *ground, pd_tile tile, oven *o,
                       arena *scratch) {
    if (!area_meets(&what->area, tile))
        return true;
    bool going = tile.level < what->first_level || each_path(what, ground, tile, scratch, add, o);
    for (int child = 0; going && child < 4 && tile.level < what->last_level; child++)
        going = bake_under(what, ground, pd_tile_child(tile, child), o, scratch);
    return going;
}

bool recipe_bake_tiles(const recipe *what, const oven_options *with, oven *o) {
    arena scratch = arena_create();
    bool going = true;
    for (int face = 0; going && face < PD_FACES; face++)
        going = bake_under(what, &with->world->ground, (pd_tile){face}, o, &scratch);
    arena_destroy(&scratch);
    return going;
}
