#include "common/tile.h"

bool pd_tile_equal(pd_tile a, pd_tile b) {
    return a.face == b.face && a.level == b.level && a.x == b.x && a.y == b.y;
}

// From the top, an id holds the face, two bits for each step down the tree, then a single 1 that
// marks the level.
uint64_t pd_tile_id(pd_tile tile) {
    uint64_t path = (uint64_t)tile.face;
    for (int bit = tile.level - 1; bit >= 0; bit--)
        path = path << 2 | (uint64_t)((tile.y >> bit & 1) << 1 | (tile.x >> bit & 1));
    return (path << 1 | 1) << 2 * (PD_MAX_LEVEL + PD_MESH_EXTRA_LEVELS - tile.level);
}

uint32_t pd_tile_hash(pd_tile tile) {
    const uint64_t multiplier = 0x9e3779b97f4a7c15; // 2^64 over the golden ratio
    uint64_t hash = ((uint64_t)tile.x << 32 | (uint64_t)tile.y) * multiplier;
    return (uint32_t)((hash ^ hash >> 32 ^ (uint64_t)(tile.level * PD_FACES + tile.face)) *
                          multiplier >>
                      32);
}

pd_tile pd_tile_parent(pd_tile tile) {
    return pd_tile_ancestor(tile, tile.level - 1);
}

pd_tile pd_tile_child(pd_tile tile, int child) {
    return (pd_tile){.face = tile.face,
                     .level = tile.level + 1,
                     .x = 2 * tile.x + child % 2,
                     .y = 2 * tile.y + child / 2};
}

// Moves the tile's centre by one tile, and wraps it onto the face where it lands. Tile centres are
// the odd points of the next finer grid.
static pd_tile adjacent_tile(pd_tile tile, pd_side side) {
    int right = (side == PD_RIGHT) - (side == PD_LEFT);
    int down = (side == PD_BOTTOM) - (side == PD_TOP);
    pd_grid_point centre = pd_grid_fold((pd_grid_point){.face = tile.face,
                                                        .depth = tile.level + 1,
                                                        .i = 2 * (tile.x + right) + 1,
                                                        .j = 2 * (tile.y + down) + 1});
    return (pd_tile){.face = centre.face,
                     .level = tile.level,
                     .x = (int)(centre.i / 2),
                     .y = (int)(centre.j / 2)};
}

pd_neighbour pd_tile_neighbour(pd_tile tile, pd_side side) {
    pd_neighbour neighbour = {.tile = adjacent_tile(tile, side)};
    if (neighbour.tile.face == tile.face)
        return neighbour;
    // The right rotation is the one under which a step back returns to the tile.
    while (!pd_tile_equal(adjacent_tile(neighbour.tile, (side + neighbour.rotation + 2) % PD_SIDES),
                          tile))
        neighbour.rotation++;
    return neighbour;
}

pd_face_point pd_tile_to_face(pd_tile tile, double right, double down) {
    return (pd_face_point){.face = tile.face,
                           .u = pd_grid_to_coordinate(tile.level, tile.x + right),
                           .v = -pd_grid_to_coordinate(tile.level, tile.y + down)};
}

pd_tile pd_face_to_tile(pd_face_point point, int level) {
    double tiles = ldexp(1, level);
    return (pd_tile){.face = point.face,
                     .level = level,
                     .x = (int)fmin((1 + point.u) / 2 * tiles, tiles - 1),
                     .y = (int)fmin((1 - point.v) / 2 * tiles, tiles - 1)};
}
