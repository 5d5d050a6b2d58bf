// Walks the daemon's own tilesets as a client would. A tile keeps all its children or none, because
// they replace it.
#include "server/bake/selection.h"
#include "server/base/alloc.h"

#include <stdio.h>

typedef struct {
    const bake_selection *what;
    const bake_queue_options *with;
    bake_queue *bake_queue;
    problem *why;
} walk;

static bool bake_file(const walk *w, const char *path, bool root);

// Links keep their way up to the planet's folder, whose name has more than the version in it.
static void relink(const walk *w, cJSON *content, const char *path, bool root) {
    const char *uri = reader_member(content, "uri")->valuestring;
    buffer link = {0};
    buffer_format(&link, "%.*s%s/%.*s", root ? 0 : (int)strspn(uri, "./"), uri,
                  strrchr(w->with->site->folder, '/') + 1, (int)strcspn(path, "?"), path);
    cJSON_ReplaceItemInObject(content, "uri", must(cJSON_CreateString((char *)link.bytes)));
    deallocate(link.bytes);
}

static pd_tile tile_of(char *path) {
    int numbers[4];
    char *slash = strchr(path, '/');
    for (int k = 0; k < COUNT_OF(numbers); k++)
        numbers[k] = (int)strtol(slash + 1, &slash, 10);
    return (pd_tile){numbers[0], numbers[1], numbers[2], numbers[3]};
}

static bool bake_node(const walk *w, cJSON *node, bool root) {
    cJSON *content = cJSON_GetObjectItem(node, "content");
    if (content) {
        char path[MAX_KEY];
        snprintf(path, sizeof path, "%s",
                 strchr(strchr(reader_member(content, "uri")->valuestring, '@'), '/') + 1);
        if (w->with->site)
            relink(w, content, path, root);
        if (strstr(path, ".json"))
            return bake_file(w, path, false);
        if (!bake_queue_add(w->bake_queue, path))
            return false;
        pd_tile tile = tile_of(path);
        if (tile.level >= w->what->last_level || !area_meets(&w->what->area, tile))
            cJSON_DeleteItemFromObject(node, "children");
    }
    const cJSON *children = reader_member(node, "children");
    for (cJSON *child = children ? children->child : NULL; child; child = child->next)
        if (!bake_node(w, child, root))
            return false;
    return true;
}

// A tileset is saved after all below it, and the root only once every tile is there.
static bool bake_file(const walk *w, const char *path, bool root) {
    blob *body = bake_queue_fetch(w->with, path, false, w->why);
    if (!body)
        return false;
    cJSON *tileset = must(cJSON_ParseWithLength((char *)body->bytes, body->size));
    blob_release(body);
    bool baked = bake_node(w, cJSON_GetObjectItem(tileset, "root"), root);
    if (baked && w->with->site)
        baked = (!root || bake_queue_drain(w->bake_queue)) &&
                site_save_tileset(w->with->site, root ? NULL : path, tileset, w->why);
    cJSON_Delete(tileset);
    return baked;
}

bool selection_bake_tileset(const bake_selection *what, const bake_queue_options *with,
                            bake_queue *o, problem *why) {
    char path[MAX_KEY];
    snprintf(path, sizeof path, "%s%s", what->kind->pattern, what->query);
    return bake_file(&(walk){what, with, o, why}, path, true);
}
