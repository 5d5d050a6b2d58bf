// Adds a quad for each wet cell of a grid, and shares the vertices between them.
#include "server/mesh/water_mesh.h"

static void cover_cell(mesh *part, const water_grid *grid, int first, int *numbers) {
    const int corners[] = {first, first + grid->side, first + grid->side + 1, first + 1};
    double level = -INFINITY;
    for (int k = 0; k < 4; k++)
        level = grid->levels[corners[k]] > level ? grid->levels[corners[k]] : level;
    if (isinf(level))
        return;
    for (int k = 0; k < 4; k++) {
        if (numbers[corners[k]] < 0) {
            numbers[corners[k]] = part->vertex_count;
            grid->add_vertex(part, grid->context, corners[k], level);
        }
    }
    mesh_add_quad(part, numbers[corners[0]], numbers[corners[1]], numbers[corners[2]],
                  numbers[corners[3]]);
}

const int *water_cover(mesh *part, water_grid grid, arena *scratch) {
    size_t size = (size_t)grid.side * (size_t)grid.side * sizeof(int);
    int *numbers = memset(arena_take(scratch, size), -1, size);
    for (int row = 0; row + 1 < grid.side; row++)
        for (int column = 0; column + 1 < grid.side; column++)
            cover_cell(part, &grid, row * grid.side + column, numbers);
    return numbers;
}
