// An advisory lock on the subfolder guards its tilesets, which other processes may be extending.
#include "server/bake/site.h"

#include "server/base/alloc.h"
#include "server/base/files.h"
#include "server/base/folders.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define ROOT_TILESET "tileset.json"
#define SEED_KEY "planetd_seed" // in the root's `extras`; release 0.1.0 did not write it
enum { OPEN_FOLDERS = 8 };

typedef struct {
    char text[PATH_MAX];
} file_path;

static file_path join(const char *folder, const char *path) {
    file_path joined;
    snprintf(joined.text, sizeof joined.text, "%s/%.*s", folder, (int)strcspn(path, "?"), path);
    return joined;
}

// Other options get another folder, so that going on after an interrupt never mixes them.
bool site_init(bake_site *site, const char *root, const planet_definition *definition,
               const char *query, problem *why) {
    *site = (bake_site){.definition = definition, .root = root};
    char options[16] = "";
    if (*query)
        snprintf(options, sizeof options, "-%08x", (unsigned)XXH3_64bits(query, strlen(query)));
    return snprintf(site->folder, sizeof site->folder, "%s/%s@%s%s", root, definition->id,
                    definition->version, options) < (int)sizeof site->folder ||
           FAIL(why, "-o: the folder's name is too long");
}

bool site_has(const bake_site *site, const char *path) {
    struct stat file;
    return stat(join(site->folder, path).text, &file) == 0 && file.st_size > 0;
}

bool site_save(const bake_site *site, const char *path, const void *bytes, size_t size,
               problem *why) {
    return write_whole_file(join(site->folder, path).text, bytes, size, why);
}

static const char *link_of(const cJSON *node) {
    return cJSON_GetStringValue(reader_member(reader_member(node, "content"), "uri"));
}

static cJSON *first_child(const cJSON *node) {
    return cJSON_GetArrayItem(reader_member(node, "children"), 0);
}

// `keys` ends with NULL.
static bool has_only(const cJSON *object, const char *const *keys) {
    int known = 0;
    for (; *keys; keys++)
        known += reader_member(object, *keys) != NULL;
    return cJSON_IsObject(object) && known == cJSON_GetArraySize(object);
}

// Whether a tile and all below it have only the keys that a bake writes, and links that start so.
static bool is_baked_node(const cJSON *node, const char *prefix) {
    static const char *const keys[] = {"boundingVolume", "geometricError", "refine",
                                       "content",        "children",       NULL};
    const char *link = link_of(node);
    bool baked = has_only(node, keys) &&
                 (link ? strncmp(link, prefix, strlen(prefix)) == 0 : first_child(node) != NULL);
    for (const cJSON *child = first_child(node); baked && child; child = child->next)
        baked = is_baked_node(child, prefix);
    return baked;
}

typedef struct {
    char text[sizeof(uint64_t) * 2 + 1];
} seed_label;

static seed_label label_of(const planet_definition *definition) {
    seed_label label;
    snprintf(label.text, sizeof label.text, "%016" PRIx64, definition->ground.seed);
    return label;
}

// An edit or a new release changes a planet's version, so a planet is known by its id and seed.
static bool is_baked_root(const cJSON *tileset, const planet_definition *definition) {
    static const char *const keys[] = {
        "asset", "geometricError", "extensionsUsed", "extensions", "root", "extras", NULL};
    static const char *const extra_keys[] = {SEED_KEY, NULL};
    const cJSON *extras = reader_member(tileset, "extras");
    const cJSON *shape = reader_member(reader_member(tileset, "extensions"), "3DTILES_ellipsoid");
    const char *seed = cJSON_GetStringValue(reader_member(extras, SEED_KEY));
    char prefix[sizeof definition->id + 1];
    snprintf(prefix, sizeof prefix, "%s@", definition->id);
    return has_only(tileset, keys) && shape &&
           is_baked_node(reader_member(tileset, "root"), prefix) &&
           (!extras ||
            (has_only(extras, extra_keys) && seed && strcmp(seed, label_of(definition).text) == 0));
}

bool site_check_root(const bake_site *site, problem *why) {
    file_path path = join(site->root, ROOT_TILESET);
    struct stat file;
    if (lstat(path.text, &file) != 0)
        return true;
    cJSON *tileset = S_ISREG(file.st_mode) ? reader_parse_file(path.text, why) : NULL;
    bool ours = is_baked_root(tileset, site->definition);
    cJSON_Delete(tileset);
    return ours || FAIL(why,
                        "%s was not baked from %s with this seed, or has been edited; move it "
                        "away, or give -o another folder",
                        path.text, site->definition->id);
}

// Gives each tile that has no children those that it had before. Equal links mean the same version
// and options, and so the same tree.
static void graft(cJSON *node, cJSON *before) {
    const char *link = link_of(node), *old_link = link_of(before);
    if (link && (!old_link || strcmp(link, old_link) != 0))
        return;
    if (link && !first_child(node) && first_child(before)) {
        cJSON_AddItemToObject(node, "children", cJSON_DetachItemFromObject(before, "children"));
        return;
    }
    cJSON *child = first_child(node), *old_child = first_child(before);
    for (; child && old_child; child = child->next, old_child = old_child->next)
        graft(child, old_child);
}

// A file that is already right is left as it is.
static bool merge_into(const char *path, cJSON *tileset, problem *why) {
    cJSON *before = reader_parse_file(path, &(problem){0});
    char *old_text = cJSON_PrintUnformatted(before);
    graft(cJSON_GetObjectItem(tileset, "root"), cJSON_GetObjectItem(before, "root"));
    char *text = must(cJSON_PrintUnformatted(tileset));
    bool saved = (old_text && strcmp(text, old_text) == 0) ||
                 write_whole_file(path, text, strlen(text), why);
    deallocate(text);
    deallocate(old_text);
    cJSON_Delete(before);
    return saved;
}

static bool save_root(const bake_site *site, cJSON *tileset, problem *why) {
    cJSON_AddStringToObject(cJSON_AddObjectToObject(tileset, "extras"), SEED_KEY,
                            label_of(site->definition).text);
    return site_check_root(site, why) &&
           merge_into(join(site->root, ROOT_TILESET).text, tileset, why);
}

bool site_save_tileset(const bake_site *site, const char *path, cJSON *tileset, problem *why) {
    if (!make_folders(join(site->folder, "").text, why))
        return false;
    int lock = open(site->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    bool saved = path ? merge_into(join(site->folder, path).text, tileset, why)
                      : save_root(site, tileset, why);
    close(lock);
    return saved;
}

static int remove_if_partial(const char *path, const struct stat *file, int type, struct FTW *at) {
    if (type == FTW_F && partial_file_target(path))
        unlink(path);
    return 0;
}

static int is_partial_root(const struct dirent *entry) {
    return partial_file_target(entry->d_name) == strlen(ROOT_TILESET) &&
           strncmp(entry->d_name, ROOT_TILESET, strlen(ROOT_TILESET)) == 0;
}

void site_sweep(const bake_site *site) {
    nftw(site->folder, remove_if_partial, OPEN_FOLDERS, FTW_PHYS);
    struct dirent **entries = NULL;
    int count = scandir(site->root, &entries, is_partial_root, NULL);
    for (int k = 0; k < count; k++) {
        unlink(join(site->root, entries[k]->d_name).text);
        deallocate(entries[k]);
    }
    deallocate(entries);
}
