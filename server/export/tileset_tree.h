// The planet as OGC 3D Tiles 1.1: explicit tilesets of three levels each, chained down to the
// finest mesh. This builds one tileset as a tree, which tileset_json.h writes and a bake walks.
//
// A tile on a tileset's last level has one stub child, which links to the next tileset. The stub
// and that tileset's root have no mesh, and repeat the tile's box and error. With a smaller error,
// clients would show them as holes.
//
// On a planet with caves, chunks take over from meshes at the first level that shows any cave, and
// the tree goes on as an octree. That level always starts a tileset.
#ifndef TILESET_TREE_H
#define TILESET_TREE_H

#include "common/box.h"
#include "server/terrain/planet/planet.h"

typedef enum {
    CONTENT_NONE,
    CONTENT_MESH,
    CONTENT_CHUNK,
    CONTENT_PLANET_TILESET, // the one that a client opens first
    CONTENT_TILE_TILESET,   // of what lies below a tile
    CONTENT_CHUNK_TILESET,  // of what lies below a chunk
} content_kind;

// A file that a client can load.
typedef struct {
    content_kind kind;
    pd_chunk at; // its shell counts only for a chunk and a chunk's tileset
} tileset_content;

typedef struct {
    pd_box box;
    double error; // the geometric error, in metres
    tileset_content content;
    int descendants; // how many of the nodes that follow it lie below it
    bool pruned;     // set this to leave its descendants out of the JSON
} tileset_node;

typedef struct {
    const planet *world;
    content_kind kind;
    tileset_node *root; // the first of an array of all nodes, in depth-first order
} tileset_tree;

// The levels of the tiles or chunks that have a tileset below them. It is empty if first > last.
typedef struct {
    int first, last;
} tileset_level_range;

// `kind` is CONTENT_TILE_TILESET or CONTENT_CHUNK_TILESET.
tileset_level_range tileset_levels(const planet *world, content_kind kind);

// `which` is the planet's tileset, or one within tileset_levels. The tree is not in `scratch`.
tileset_tree tileset_build(const planet *world, tileset_content which, arena *scratch);
void tileset_destroy(tileset_tree *tree);

static inline bool content_is_tileset(tileset_content content) {
    return content.kind >= CONTENT_PLANET_TILESET;
}

// A node's first child is at `node + 1`. This gives the end of its children, and so also its next
// sibling.
static inline tileset_node *tileset_subtree_end(tileset_node *node) {
    return node + 1 + node->descendants;
}

#endif
