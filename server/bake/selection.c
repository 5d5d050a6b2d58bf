#include "server/bake/selection.h"

#include "server/producers/producers.h"
#include "server/terrain/planet/shells.h"

#include <stdio.h>
#include <stdlib.h>

bool selection_is_tileset(const bake_selection *what) {
    return what->kind->produce == produce_tileset_root;
}

// A tileset is made of meshes, and then of chunks.
static const route *route_of(const bake_selection *what, const planet *world, int level) {
    if (!selection_is_tileset(what))
        return what->kind;
    return route_named(level >= caves_first_level(world->caves) ? "voxel" : "mesh");
}

bool selection_each_path(const bake_selection *what, const planet *world, pd_tile tile,
                         arena *scratch, path_visitor *visit, void *context) {
    const route *kind = route_of(what, world, tile.level);
    bool chunks = kind->address == ADDRESS_CHUNK;
    const char *pattern = kind->pattern, *extension = strrchr(pattern, '.');
    char path[MAX_KEY];
    int length = snprintf(path, sizeof path, "%.*s" PD_TILE_FORMAT, (int)strcspn(pattern, "{"),
                          pattern, PD_TILE_FIELDS(tile));
    size_t room = sizeof path - (size_t)length;
    if (!chunks || !world->caves) {
        snprintf(path + length, room, "%s%s%s", chunks ? "/0" : "", extension, what->query);
        return visit(path, context);
    }
    shell_list shells = shells_of_tile(world, tile, scratch);
    bool going = true;
    for (int k = 0; going && k < shells.count; k++) {
        snprintf(path + length, room, "/%d%s%s", shells.at[k], extension, what->query);
        going = visit(path, context);
    }
    deallocate(shells.at);
    return going;
}

double selection_count(const bake_selection *what, int level) {
    if (!what->with_siblings)
        return area_count(&what->area, level, NULL, 0);
    return level == 0 ? PD_FACES : 4 * area_count(&what->area, level - 1, NULL, 0);
}

static bool add(const char *path, void *o) {
    return bake_queue_add(o, path);
}

static bool bake_under(const bake_selection *what, const planet *world, pd_tile tile, bake_queue *o,
                       arena *scratch) {
    bool meets = area_meets(&what->area, tile);
    if (!meets && !what->with_siblings)
        return true;
    bool going =
        tile.level < what->first_level || selection_each_path(what, world, tile, scratch, add, o);
    for (int child = 0; going && meets && child < 4 && tile.level < what->last_level; child++)
        going = bake_under(what, world, pd_tile_child(tile, child), o, scratch);
    return going;
}

bool selection_bake_tiles(const bake_selection *what, const bake_queue_options *with,
                          bake_queue *o) {
    arena scratch = arena_create();
    bool going = true;
    for (int face = 0; going && face < PD_FACES; face++)
        going = bake_under(what, with->served->world, (pd_tile){face}, o, &scratch);
    arena_destroy(&scratch);
    return going;
}
