// Tile addresses: six quadtrees, one on each face of the cube.
#ifndef PD_TILE_H
#define PD_TILE_H

#include "cube.h"

#include <stdbool.h>

PD_BEGIN_C

enum {
    PD_TILE_DEPTH = 8, // a level-L tile is a window on the grid of depth L + 8
    PD_TILE_CELLS = 1 << PD_TILE_DEPTH,
    PD_TILE_SIDE = PD_TILE_CELLS + 1,
    PD_TILE_SAMPLES = PD_TILE_SIDE * PD_TILE_SIDE,
    PD_MESH_DEPTH = 6, // and its mesh is a window on the grid of depth L + 6
    PD_MESH_CELLS = 1 << PD_MESH_DEPTH,
    PD_MESH_SIDE = PD_MESH_CELLS + 1,
    PD_MESH_EXTRA_LEVELS = PD_TILE_DEPTH - PD_MESH_DEPTH,
    PD_MAX_LEVEL = 22, // of heights; meshes go PD_MESH_EXTRA_LEVELS further
};

typedef struct {
    int face, level;
    int x, y; // x grows right and y grows down
} pd_tile;

// For printf: "face/level/x/y".
#define PD_TILE_FORMAT "%d/%d/%d/%d"
#define PD_TILE_FIELDS(tile) (tile).face, (tile).level, (tile).x, (tile).y

// The sides of a tile's raster, clockwise.
typedef enum { PD_TOP, PD_RIGHT, PD_BOTTOM, PD_LEFT, PD_SIDES } pd_side;

typedef struct {
    pd_tile tile;
    // Clockwise quarter turns, 0 within a face. A line that leaves the tile through side s runs
    // towards the neighbour's side (s + rotation) % 4, and enters through the opposite one.
    int rotation;
} pd_neighbour;

bool pd_tile_equal(pd_tile a, pd_tile b);

// One integer for a tile, never 0. The ids of its descendants form one range around it.
uint64_t pd_tile_id(pd_tile tile);

// For hash tables: every bit is well mixed.
uint32_t pd_tile_hash(pd_tile tile);

// The tile's level must be 1 or more.
pd_tile pd_tile_parent(pd_tile tile);

// The tile at `level` that contains this one. `level` must not exceed the tile's own.
static inline pd_tile pd_tile_ancestor(pd_tile tile, int level) {
    return (pd_tile){.face = tile.face,
                     .level = level,
                     .x = tile.x >> (tile.level - level),
                     .y = tile.y >> (tile.level - level)};
}

// Children 0..3 are the top left, top right, bottom left and bottom right.
pd_tile pd_tile_child(pd_tile tile, int child);

// The tile of the same level across one side, which may be on another face.
pd_neighbour pd_tile_neighbour(pd_tile tile, pd_side side);

// The point that lies the fractions `right` and `down` of the way across a tile.
pd_face_point pd_tile_to_face(pd_tile tile, double right, double down);

// The tile of a level that holds a point.
pd_tile pd_face_to_tile(pd_face_point point, int level);

PD_END_C

#endif
