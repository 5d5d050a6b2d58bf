// Builds each tileset's tree once, queues the contents of its nodes, and stores its JSON.
#include "server/bake/tileset_walk.h"

#include "server/bake/folder_tilesets.h"
#include "server/export/tileset_json.h"

typedef struct {
    const bake_selection *what;
    int count; // of the selections at `what`
    const bake_context *bake;
    tile_queue *queue;
    arena *scratch;
} walk;

static bool bake_content(const walk *w, tileset_content content);

// Children replace their parent, so a node keeps all of them or none.
static bool needs_children(const bake_selection *what, tileset_content content) {
    pd_tile tile = content.at.tile;
    return content.kind == CONTENT_NONE ||
           (tile.level < what->last_level && lat_lon_box_meets(&what->area, tile));
}

static bool bake_node(const walk *w, tileset_node *node) {
    if (node->content.kind != CONTENT_NONE && !bake_content(w, node->content))
        return false;
    node->pruned = !needs_children(w->what, node->content);
    if (node->pruned)
        return true;
    for (tileset_node *child = node + 1; child < tileset_subtree_end(node);
         child = tileset_subtree_end(child))
        if (!bake_node(w, child))
            return false;
    return true;
}

// Queues a file once for each selection's query. `tree` is that of a tileset, or null for a mesh or
// a chunk. The cache gets a whole tileset, so its tree must not have been pruned yet.
static bool queue_file(const walk *w, tileset_content content, const tileset_tree *tree) {
    for (int k = 0; k < w->count; k++) {
        buffer path = {0}, json = {};
        tileset_content_path(content, w->what[k].query, &path);
        if (tree)
            tileset_write_for_daemon(tree, w->what[k].query, &json);
        bool queued = tree ? tile_queue_add_bytes(w->queue, (char *)path.bytes, &json)
                           : tile_queue_add(w->queue, (char *)path.bytes);
        deallocate(path.bytes);
        if (!queued)
            return false;
    }
    return true;
}

// A tileset is saved after those below it, and the planet's only once the queue is empty. So an
// interrupted first bake leaves no `tileset.json` that links to missing files.
static bool save_in_folder(const walk *w, tileset_content content, const tileset_tree *tree) {
    if (content.kind == CONTENT_PLANET_TILESET && !tile_queue_drain(w->queue))
        return false;
    buffer path = {};
    tileset_content_path(content, "", &path);
    problem why;
    bool saved = folder_save_tileset(w->bake->folder, (char *)path.bytes, tree, &why);
    if (!saved)
        tile_queue_fail(w->queue, &why);
    deallocate(path.bytes);
    return saved;
}

static bool bake_content(const walk *w, tileset_content content) {
    if (!content_is_tileset(content))
        return queue_file(w, content, nullptr);
    tileset_tree tree = tileset_build(w->bake->served->world, content, w->scratch);
    bool baked = w->bake->folder ? bake_node(w, tree.root) && save_in_folder(w, content, &tree)
                                 : queue_file(w, content, &tree) && bake_node(w, tree.root);
    tileset_destroy(&tree);
    return baked;
}

bool bake_tileset(const bake_selection *what, int count, const bake_context *bake,
                  tile_queue *queue) {
    arena scratch = arena_create();
    walk w = {.what = what, .count = count, .bake = bake, .queue = queue, .scratch = &scratch};
    bool baked = bake_content(&w, (tileset_content){.kind = CONTENT_PLANET_TILESET});
    arena_destroy(&scratch);
    return baked;
}
