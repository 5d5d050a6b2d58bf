// Builds each tileset's tree once, queues the contents of its nodes, and stores its JSON.
#include "server/bake/tileset_walk.h"

#include "server/bake/folder_tilesets.h"
#include "server/export/tileset_json.h"

typedef struct {
    const bake_selection *what;
    const bake_job *job;
    bake_queue *queue;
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

// The cache gets the whole tileset, just as the daemon would make it. So it is written before the
// walk prunes the tree.
static bool bake_tree_into_cache(const walk *w, tileset_tree *tree, const char *path) {
    buffer json = {0};
    tileset_write_for_daemon(tree, w->what->query, &json);
    return bake_queue_add_bytes(w->queue, path, &json) && bake_node(w, tree->root);
}

// A tileset is saved after those below it, and the planet's only once the queue is empty. So an
// interrupted first bake leaves no `tileset.json` that links to missing files.
static bool bake_tree_into_folder(const walk *w, tileset_tree *tree, const char *path) {
    bool is_top = tree->kind == CONTENT_PLANET_TILESET;
    if (!bake_node(w, tree->root) || (is_top && !bake_queue_drain(w->queue)))
        return false;
    problem why;
    if (folder_save_tileset(w->job->folder, path, tree, &why))
        return true;
    bake_queue_fail(w->queue, &why);
    return false;
}

static bool bake_tree(const walk *w, tileset_content which, const char *path) {
    tileset_tree tree = tileset_build(w->job->served->world, which, w->scratch);
    bool baked = w->job->folder ? bake_tree_into_folder(w, &tree, path)
                                : bake_tree_into_cache(w, &tree, path);
    tileset_destroy(&tree);
    return baked;
}

static bool bake_content(const walk *w, tileset_content content) {
    buffer path = {0};
    tileset_content_path(content, w->what->query, &path);
    bool baked = content_is_tileset(content) ? bake_tree(w, content, (char *)path.bytes)
                                             : bake_queue_add(w->queue, (char *)path.bytes);
    deallocate(path.bytes);
    return baked;
}

bool bake_tileset(const bake_selection *what, const bake_job *job, bake_queue *queue) {
    arena scratch = arena_create();
    walk w = {.what = what, .job = job, .queue = queue, .scratch = &scratch};
    bool baked = bake_content(&w, (tileset_content){.kind = CONTENT_PLANET_TILESET});
    arena_destroy(&scratch);
    return baked;
}
