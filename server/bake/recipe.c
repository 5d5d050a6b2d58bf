#include "server/bake/recipe.h"

#include "server/api/producers.h"
#include "server/terrain/caves.h"
#include "server/terrain/sounding.h"

#include <stdio.h>
#include <stdlib.h>

bool recipe_is_tileset(const recipe *what) {
    return what->kind->produce == produce_tileset_root;
}

// A tileset is made of meshes, and then of chunks.
static const char *pattern_of(const recipe *what, const terrain *ground, int level) {
    if (!recipe_is_tileset(what))
        return what->kind->pattern;
    return route_named(level >= caves_first_level(ground->caves) ? "voxel" : "mesh")->pattern;
}

bool recipe_each_path(const recipe *what, const terrain *ground, pd_tile tile, arena *scratch,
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
    shell_list shells = sounding_shells(ground, tile, scratch);
    bool going = true;
    for (int k = 0; going && k < shells.count; k++) {
        snprintf(path + length, room, "/%d%s%s", shells.at[k], extension, what->query);
        going = visit(path, context);
    }
    deallocate(shells.at);
    return going;
}

double recipe_count(const recipe *what, int level) {
    if (!what->with_siblings)
        return area_count(&what->area, level, NULL, 0);
    return level == 0 ? PD_FACES : 4 * area_count(&what->area, level - 1, NULL, 0);
}

static bool add(const char *path, void *o) {
    return oven_add(o, path);
}

static bool bake_under(const recipe *what, const terrain *ground, pd_tile tile, oven *o,
                       arena *scratch) {
    bool meets = area_meets(&what->area, tile);
    if (!meets && !what->with_siblings)
        return true;
    bool going =
        tile.level < what->first_level || recipe_each_path(what, ground, tile, scratch, add, o);
    for (int child = 0; going && meets && child < 4 && tile.level < what->last_level; child++)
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
