// The folder that `bake -o` writes to. It is the user's, and may hold anything. A bake owns only
// its own subfolder, and a `tileset.json` at the top that an earlier bake of the same planet wrote.
#ifndef OUTPUT_FOLDER_H
#define OUTPUT_FOLDER_H

#include "server/base/problem.h"
#include "server/terrain/planet/definition.h"

#include <limits.h>

#define TOP_TILESET "tileset.json"

typedef struct {
    const planet_definition *definition;
    const char *top;              // the folder that the user named
    char subfolder[PATH_MAX / 2]; // top/id@version, followed by a hash of any options
} output_folder;

typedef struct {
    char text[PATH_MAX];
} file_path;

// Joins a folder and a path, and leaves off any query.
file_path file_path_under(const char *folder, const char *path);

// This writes nothing. `query` is the canonical options of the tiles.
bool folder_init(output_folder *folder, const char *top, const planet_definition *definition,
                 const char *query, problem *why);

// These take a path under the planet's URL, whose file is in the subfolder.
bool folder_has(const output_folder *folder, const char *path);
bool folder_save(const output_folder *folder, const char *path, const void *bytes, size_t size,
                 problem *why);

// Removes the partial files of bakes that were killed.
void folder_remove_partial_files(const output_folder *folder);

#endif
