// Writes a tileset's tree as 3D Tiles JSON.
#ifndef TILESET_JSON_H
#define TILESET_JSON_H

#include "server/base/buffer.h"
#include "server/export/tileset_tree.h"

// Appends a file's path under the planet's URL, followed by `query`. A NUL follows, outside `size`.
void tileset_content_path(tileset_content content, const char *query, buffer *out);

// As the daemon serves it. Links lead to the planet's versioned URL and end with `query`, which is
// "" or canonical.
void tileset_write_for_daemon(const tileset_tree *tree, const char *query, buffer *out);

// As a static file. Links lead into the folder with this name. The planet's tileset lies beside
// that folder, and every other one inside it.
void tileset_write_for_folder(const tileset_tree *tree, const char *folder, buffer *out);

#endif
