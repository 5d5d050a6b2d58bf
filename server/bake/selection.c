// Lists the paths of the tiles and chunks that a selection covers.
#include "server/bake/selection.h"

#include "server/producers/route_handlers.h"
#include "server/terrain/planet/occupied_chunks.h"

#include <stdio.h>

bool selection_is_tileset(const bake_selection *what) {
    return what->kind->produce == produce_tileset_root;
}

// A tileset links to meshes on its coarse levels, and to chunks from where caves begin.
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
    size_t space = sizeof path - (size_t)length;
    // Without caves, a chunk's path is still visited, so that its route explains the failure.
    if (!chunks || !world->caves) {
        snprintf(path + length, space, "%s%s%s", chunks ? "/0" : "", extension, what->query);
        return visit(path, context);
    }
    shell_list shells = shells_of_tile(world, tile, scratch);
    int visited = 0;
    for (; visited < shells.count; visited++) {
        snprintf(path + length, space, "/%d%s%s", shells.at[visited], extension, what->query);
        if (!visit(path, context))
            break;
    }
    deallocate(shells.at);
    return visited == shells.count;
}

double selection_count(const bake_selection *what, int level) {
    if (!what->with_siblings)
        return lat_lon_box_count(&what->area, level, nullptr, 0);
    return level == 0 ? PD_FACES : 4 * lat_lon_box_count(&what->area, level - 1, nullptr, 0);
}

static bool add_to_queue(const char *path, void *queue) {
    return tile_queue_add(queue, path);
}

static bool bake_subtree(const bake_selection *what, const planet *world, pd_tile tile,
                         tile_queue *queue, arena *scratch) {
    bool meets = lat_lon_box_meets(&what->area, tile);
    if (!meets && !what->with_siblings)
        return true;
    if (tile.level >= what->first_level &&
        !selection_each_path(what, world, tile, scratch, add_to_queue, queue))
        return false;
    if (!meets || tile.level >= what->last_level)
        return true;
    for (int child = 0; child < 4; child++)
        if (!bake_subtree(what, world, pd_tile_child(tile, child), queue, scratch))
            return false;
    return true;
}

bool selection_bake_tiles(const bake_selection *what, const bake_context *bake, tile_queue *queue) {
    arena scratch = arena_create();
    int face = 0;
    while (face < PD_FACES &&
           bake_subtree(what, bake->served->world, (pd_tile){face}, queue, &scratch))
        face++;
    arena_destroy(&scratch);
    return face == PD_FACES;
}
