// Levels differ in height even where their samples coincide. So a vertex on a border takes its
// height from the coarsest leaf that touches it, on which all who share it agree. Beside a coarser
// leaf, every other vertex of the border is merged with the one before it.
#include "client-example/stitch.h"

static pd_grid_point sample_of(pd_tile tile, int column, int row) {
    return (pd_grid_point){.face = tile.face,
                           .depth = tile.level + PD_TILE_DEPTH,
                           .i = (int64_t)tile.x * PD_TILE_CELLS + column,
                           .j = (int64_t)tile.y * PD_TILE_CELLS + row};
}

// The coarsest leaf that touches a point of a tile. It is found from the centres of the four cells
// around the point, or of the three at a corner of the cube.
static pd_tile coarsest_leaf(const pd_cut *shown, pd_tile tile, pd_grid_point point) {
    int64_t edge = INT64_C(2) << point.depth;
    pd_tile coarsest = tile;
    for (int k = 0; k < 4; k++) {
        pd_grid_point centre = {.face = point.face,
                                .depth = point.depth + 1,
                                .i = 2 * point.i + (k & 1 ? 1 : -1),
                                .j = 2 * point.j + (k & 2 ? 1 : -1)};
        if ((centre.i < 0 || centre.i > edge) && (centre.j < 0 || centre.j > edge))
            continue;
        centre = pd_grid_fold(centre);
        pd_tile adjacent = {.face = centre.face,
                            .level = tile.level,
                            .x = (int)(centre.i >> (PD_TILE_DEPTH + 1)),
                            .y = (int)(centre.j >> (PD_TILE_DEPTH + 1))};
        pd_tile leaf = pd_cut_cover(shown, adjacent);
        coarsest = leaf.level < coarsest.level ? leaf : coarsest;
    }
    return coarsest;
}

static double border_height(const pd_cut *shown, const pd_resident *resident, pd_tile tile,
                            pd_grid_point point) {
    pd_tile owner = coarsest_leaf(shown, tile, point);
    pd_grid_point there = pd_grid_on_face(point, owner.face), corner = sample_of(owner, 0, 0);
    int level_gap = tile.level - owner.level;
    return pd_heights_at(pd_resident_find(resident, owner)->heights,
                         (int)((there.i >> level_gap) - corner.i),
                         (int)((there.j >> level_gap) - corner.j));
}

static uint32_t vertex_at(const bool coarser[PD_SIDES], int cells, int column, int row) {
    if ((row == 0 && coarser[PD_TOP]) || (row == cells && coarser[PD_BOTTOM]))
        column -= column % 2;
    if ((column == 0 && coarser[PD_LEFT]) || (column == cells && coarser[PD_RIGHT]))
        row -= row % 2;
    return (uint32_t)(row * (cells + 1) + column);
}

// Leaves out a triangle that has collapsed because two of its vertices were merged.
static void add_triangle(pd_mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    if (a == b || b == c || c == a)
        return;
    mesh->indices[mesh->index_count++] = a;
    mesh->indices[mesh->index_count++] = b;
    mesh->indices[mesh->index_count++] = c;
}

static void add_triangles(const pd_cut *shown, pd_tile tile, pd_mesh *mesh) {
    bool coarser[PD_SIDES];
    for (pd_side side = 0; side < PD_SIDES; side++)
        coarser[side] = pd_cut_cover(shown, pd_tile_neighbour(tile, side).tile).level < tile.level;
    mesh->index_count = 0;
    for (int row = 0; row < mesh->cells; row++) {
        for (int column = 0; column < mesh->cells; column++) {
            uint32_t first = vertex_at(coarser, mesh->cells, column, row);
            uint32_t last = vertex_at(coarser, mesh->cells, column + 1, row + 1);
            add_triangle(mesh, first, vertex_at(coarser, mesh->cells, column, row + 1), last);
            add_triangle(mesh, first, last, vertex_at(coarser, mesh->cells, column + 1, row));
        }
    }
}

void pd_stitch(pd_shape shape, const pd_cut *shown, const pd_resident *resident, pd_tile tile,
               pd_mesh *mesh) {
    const pd_heights *own = pd_resident_find(resident, tile)->heights;
    pd_vec3 *position = mesh->positions;
    int stride = PD_TILE_CELLS / mesh->cells;
    for (int row = 0; row <= PD_TILE_CELLS; row += stride) {
        for (int column = 0; column <= PD_TILE_CELLS; column += stride) {
            pd_grid_point point = sample_of(tile, column, row);
            double height = row % PD_TILE_CELLS && column % PD_TILE_CELLS
                                ? pd_heights_at(own, column, row)
                                : border_height(shown, resident, tile, point);
            *position++ =
                pd_geodetic_to_position(shape, pd_grid_to_direction(shape.mapping, point), height);
        }
    }
    add_triangles(shown, tile, mesh);
}

// Every adjacent leaf touches a corner of the tile or the middle of a side. At each such point the
// coarsest leaf is 0, 1 or 2 levels coarser, which makes one digit in base 3.
uint64_t pd_stitch_stamp(const pd_cut *shown, pd_tile tile) {
    uint64_t stamp = 0;
    for (int k = 0; k < 9; k++) {
        pd_grid_point point = sample_of(tile, k % 3 * PD_TILE_CELLS / 2, k / 3 * PD_TILE_CELLS / 2);
        stamp = stamp * 3 + (uint64_t)(tile.level - coarsest_leaf(shown, tile, point).level);
    }
    return stamp;
}
