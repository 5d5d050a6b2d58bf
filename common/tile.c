#include "common/tile.h"

bool pd_tile_equal(pd_tile a, pd_tile b) {
    return a.face == b.face && a.level == b.level && a.x == b.x && a.y == b.y;
}

// The face, two bits for each step down the tree, then a single 1 that marks the level.
uint64_t pd_tile_id(pd_tile tile) {
    uint64_t path = (uint64_t)tile.face;
    for (int bit = tile.level - 1; bit >= 0; bit--)
        path = path << 2 | (uint64_t)((tile.y >> bit & 1) << 1 | (tile.x >> bit & 1));
    return (path << 1 | 1) << 2 * (PD_MAX_LEVEL + PD_MESH_EXTRA_LEVELS - tile.level);
}

uint32_t pd_tile_hash(pd_tile tile) {
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = ((uint64_t)tile.x << 32 | (uint64_t)tile.y) * odd;
    return (uint32_t)((hash ^ hash >> 32 ^ (uint64_t)(tile.level * PD_FACES + tile.face)) * odd >>
                      32);
}

pd_tile pd_tile_parent(pd_tile tile) {
    return pd_tile_ancestor(tile, tile.level - 1);
}

pd_tile pd_tile_child(pd_tile tile, int child) {
    return (pd_tile){tile.face, tile.level + 1, 2 * tile.x + child % 2, 2 * tile.y + child / 2};
}

// Tile centres are the odd points of the next finer grid.
static pd_tile step(pd_tile tile, pd_side side) {
    int right = (side == PD_RIGHT) - (side == PD_LEFT);
    int down = (side == PD_BOTTOM) - (side == PD_TOP);
    pd_grid_point centre = pd_grid_fold((pd_grid_point){
        tile.face, tile.level + 1, 2 * (tile.x + right) + 1, 2 * (tile.y + down) + 1});
    return (pd_tile){centre.face, tile.level, (int)(centre.i / 2), (int)(centre.j / 2)};
}

pd_neighbour pd_tile_neighbour(pd_tile tile, pd_side side) {
    pd_neighbour neighbour = {step(tile, side), 0};
    while (neighbour.tile.face != tile.face &&
           !pd_tile_equal(step(neighbour.tile, (side + neighbour.rotation + 2) % PD_SIDES), tile))
        neighbour.rotation++;
    return neighbour;
}

pd_face_point pd_tile_to_face(pd_tile tile, double right, double down) {
    return (pd_face_point){tile.face, pd_grid_to_coordinate(tile.level, tile.x + right),
                           -pd_grid_to_coordinate(tile.level, tile.y + down)};
}

pd_tile pd_face_to_tile(pd_face_point point, int level) {
    double tiles = ldexp(1, level);
    return (pd_tile){point.face, level, (int)fmin((1 + point.u) / 2 * tiles, tiles - 1),
                     (int)fmin((1 - point.v) / 2 * tiles, tiles - 1)};
}
