// The folder that `bake -o` writes to. It is the user's, and may hold anything. A bake owns only
// its own subfolder, and a `tileset.json` at the top that an earlier bake of the same planet wrote.
#ifndef SITE_H
#define SITE_H

#include "server/definition/definition_reader.h"

#include <limits.h>

typedef struct {
    const planet_definition *definition;
    const char *root;
    char folder[PATH_MAX / 2]; // root/id@version, with a hash of any options
} bake_site;

// This writes nothing. `query` is the canonical options of the tiles.
bool site_init(bake_site *site, const char *root, const planet_definition *definition,
               const char *query, problem *why);

// Paths are under the planet's URL, and any query is left off.
bool site_has(const bake_site *site, const char *path);
bool site_save(const bake_site *site, const char *path, const void *bytes, size_t size,
               problem *why);

// Fails if the top of the folder has a `tileset.json` that this bake must not replace.
bool site_check_root(const bake_site *site, problem *why);

// Adds the tiles that earlier bakes listed in the same tileset to `tileset`, and saves it. A NULL
// path stands for the root.
bool site_save_tileset(const bake_site *site, const char *path, cJSON *tileset, problem *why);

// Removes the partial files of bakes that were killed.
void site_sweep(const bake_site *site);

#endif
