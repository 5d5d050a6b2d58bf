// Merges a bake's tilesets with those that earlier bakes left on disk. An advisory lock on the
// subfolder guards those files, because other processes may be extending them too.
#include "server/bake/folder_tilesets.h"

#include "server/base/files.h"
#include "server/base/folders.h"
#include "server/definition/json_reader.h"
#include "server/export/tileset_json.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEED_KEY "planetd_seed" // in the top tileset's `extras`; release 0.1.0 did not write it

static const char *link_of(const cJSON *node) {
    return cJSON_GetStringValue(reader_member(reader_member(node, "content"), "uri"));
}

static cJSON *first_child(const cJSON *node) {
    return cJSON_GetArrayItem(reader_member(node, "children"), 0);
}

// `keys` ends with null.
static bool has_only(const cJSON *object, const char *const *keys) {
    int known = 0;
    for (; *keys; keys++)
        known += reader_member(object, *keys) != nullptr;
    return cJSON_IsObject(object) && known == cJSON_GetArraySize(object);
}

// Whether a node and its descendants have only the keys that a bake writes, and only links that
// start with `prefix`.
static bool is_baked_node(const cJSON *node, const char *prefix) {
    static const char *const keys[] = {"boundingVolume", "geometricError", "refine",
                                       "content",        "children",       nullptr};
    const char *link = link_of(node);
    bool linked = link ? strncmp(link, prefix, strlen(prefix)) == 0 : first_child(node) != nullptr;
    if (!linked || !has_only(node, keys))
        return false;
    for (const cJSON *child = first_child(node); child; child = child->next)
        if (!is_baked_node(child, prefix))
            return false;
    return true;
}

typedef struct {
    char text[sizeof(uint64_t) * 2 + 1];
} seed_text;

static seed_text seed_text_of(const planet_definition *definition) {
    seed_text seed;
    snprintf(seed.text, sizeof seed.text, "%016" PRIx64, definition->ground.seed);
    return seed;
}

// An edit or a new release changes a planet's version, so a planet is known by its id and seed.
static bool is_baked_top_tileset(const cJSON *tileset, const planet_definition *definition) {
    static const char *const keys[] = {"asset", "geometricError", "extensionsUsed", "extensions",
                                       "root",  "extras",         nullptr};
    static const char *const extra_keys[] = {SEED_KEY, nullptr};
    const cJSON *extras = reader_member(tileset, "extras");
    const cJSON *shape = reader_member(reader_member(tileset, "extensions"), "3DTILES_ellipsoid");
    const char *seed = cJSON_GetStringValue(reader_member(extras, SEED_KEY));
    char prefix[sizeof definition->id + 1];
    snprintf(prefix, sizeof prefix, "%s@", definition->id);
    return has_only(tileset, keys) && shape &&
           is_baked_node(reader_member(tileset, "root"), prefix) &&
           (!extras || (has_only(extras, extra_keys) && seed &&
                        strcmp(seed, seed_text_of(definition).text) == 0));
}

bool folder_check_top_tileset(const output_folder *folder, problem *why) {
    file_path path = file_path_under(folder->top, TOP_TILESET);
    struct stat file;
    if (lstat(path.text, &file) != 0)
        return true;
    cJSON *tileset = S_ISREG(file.st_mode) ? reader_parse_file(path.text, why) : nullptr;
    bool ours = is_baked_top_tileset(tileset, folder->definition);
    cJSON_Delete(tileset);
    return ours || FAIL(why,
                        "%s was not baked from %s with this seed, or has been edited; move it "
                        "away, or give -o another folder",
                        path.text, folder->definition->id);
}

// Gives each node that has no children those that it had in the earlier file. Equal links mean the
// same version and options, and so the same tree.
static void restore_children(cJSON *node, cJSON *before) {
    const char *link = link_of(node), *old_link = link_of(before);
    if (link && (!old_link || strcmp(link, old_link) != 0))
        return;
    if (link && !first_child(node) && first_child(before)) {
        cJSON_AddItemToObject(node, "children", cJSON_DetachItemFromObject(before, "children"));
        return;
    }
    cJSON *child = first_child(node), *old_child = first_child(before);
    for (; child && old_child; child = child->next, old_child = old_child->next)
        restore_children(child, old_child);
}

// The file is not rewritten if it would stay the same.
static bool merge_into(const char *path, cJSON *tileset, problem *why) {
    cJSON *before = reader_parse_file(path, &(problem){});
    char *old_text = cJSON_PrintUnformatted(before);
    restore_children(cJSON_GetObjectItem(tileset, "root"), cJSON_GetObjectItem(before, "root"));
    char *text = must(cJSON_PrintUnformatted(tileset));
    bool saved = (old_text && strcmp(text, old_text) == 0) ||
                 write_whole_file(path, text, strlen(text), why);
    deallocate(text);
    deallocate(old_text);
    cJSON_Delete(before);
    return saved;
}

static bool save_top_tileset(const output_folder *folder, cJSON *tileset, problem *why) {
    cJSON_AddStringToObject(cJSON_AddObjectToObject(tileset, "extras"), SEED_KEY,
                            seed_text_of(folder->definition).text);
    return folder_check_top_tileset(folder, why) &&
           merge_into(file_path_under(folder->top, TOP_TILESET).text, tileset, why);
}

// The merge and the file's format are cJSON's, so the tree is converted to that first.
static cJSON *tree_to_cjson(const output_folder *folder, const tileset_tree *tree) {
    buffer text = {};
    tileset_write_for_folder(tree, strrchr(folder->subfolder, '/') + 1, &text);
    cJSON *tileset = must(cJSON_ParseWithLength((char *)text.bytes, text.size));
    deallocate(text.bytes);
    return tileset;
}

bool folder_save_tileset(const output_folder *folder, const char *path, const tileset_tree *tree,
                         problem *why) {
    if (!make_folders(file_path_under(folder->subfolder, "").text, why))
        return false;
    cJSON *tileset = tree_to_cjson(folder, tree);
    int lock = open(folder->subfolder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    bool saved = tree->kind == CONTENT_PLANET_TILESET
                     ? save_top_tileset(folder, tileset, why)
                     : merge_into(file_path_under(folder->subfolder, path).text, tileset, why);
    close(lock);
    cJSON_Delete(tileset);
    return saved;
}
