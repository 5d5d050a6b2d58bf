// Names, writes and tidies the files of an output folder.
#include "server/bake/output_folder.h"

#include "server/base/alloc.h"
#include "server/base/files.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { MAX_OPEN_FOLDERS = 8 }; // while walking the subfolder

file_path file_path_under(const char *folder, const char *path) {
    file_path joined;
    snprintf(joined.text, sizeof joined.text, "%s/%.*s", folder, (int)strcspn(path, "?"), path);
    return joined;
}

// Each set of options has its own subfolder, so that a resumed bake never mixes tiles of two sets.
bool folder_init(output_folder *folder, const char *top, const planet_definition *definition,
                 const char *query, problem *why) {
    *folder = (output_folder){.definition = definition, .top = top};
    char options[sizeof "-01234567"] = "";
    if (*query)
        snprintf(options, sizeof options, "-%08x", (unsigned)XXH3_64bits(query, strlen(query)));
    return snprintf(folder->subfolder, sizeof folder->subfolder, "%s/%s@%s%s", top, definition->id,
                    definition->version, options) < (int)sizeof folder->subfolder ||
           FAIL(why, "-o: the folder's name is too long");
}

bool folder_has(const output_folder *folder, const char *path) {
    struct stat file;
    return stat(file_path_under(folder->subfolder, path).text, &file) == 0 && file.st_size > 0;
}

bool folder_save(const output_folder *folder, const char *path, const void *bytes, size_t size,
                 problem *why) {
    return write_whole_file(file_path_under(folder->subfolder, path).text, bytes, size, why);
}

static int remove_if_partial(const char *path, const struct stat *file, int type, struct FTW *at) {
    if (type == FTW_F && partial_file_target(path))
        unlink(path);
    return 0;
}

static int is_partial_top_tileset(const struct dirent *entry) {
    return partial_file_target(entry->d_name) == strlen(TOP_TILESET) &&
           strncmp(entry->d_name, TOP_TILESET, strlen(TOP_TILESET)) == 0;
}

void folder_remove_partial_files(const output_folder *folder) {
    nftw(folder->subfolder, remove_if_partial, MAX_OPEN_FOLDERS, FTW_PHYS);
    struct dirent **entries = nullptr;
    int count = scandir(folder->top, &entries, is_partial_top_tileset, nullptr);
    for (int k = 0; k < count; k++) {
        unlink(file_path_under(folder->top, entries[k]->d_name).text);
        deallocate(entries[k]);
    }
    deallocate(entries);
}
