// The tileset files of an output folder, which each further bake into that folder extends.
#ifndef FOLDER_TILESETS_H
#define FOLDER_TILESETS_H

#include "server/bake/output_folder.h"
#include "server/export/tileset_tree.h"

// Fails if the top of the folder has a `tileset.json` that this bake must not replace.
bool folder_check_top_tileset(const output_folder *folder, problem *why);

// Saves a tree, together with the tiles that earlier bakes listed in the same file. `path` is under
// the planet's URL. The planet's own tileset goes at the top, and any other in the subfolder.
bool folder_save_tileset(const output_folder *folder, const char *path, const tileset_tree *tree,
                         problem *why);

#endif
