// Builds the ground and water of a patch from its grid of heights.
#include "server/mesh/patch_model.h"

#include "server/mesh/water_mesh.h"

// Compression may round positions to about this many steps between two samples.
enum { GRAINS_PER_CELL = 256 };

static void add_vertex(mesh *part, patch_grid grid, int sample, double height, pd_vec3 normal) {
    int added = part->vertex_count++, column = sample % grid.side, row = sample / grid.side;
    double middle = (grid.side - 1) / 2.0;
    vec3_to_floats(
        (pd_vec3){(column - middle) * grid.spacing, (middle - row) * grid.spacing, height},
        part->positions[added]);
    mesh_set_normal(part, added, normal);
    if (grid.colours)
        mesh_set_colour(part, added, grid.colours + 3 * sample);
    part->uvs[added][0] = ((float)column + 0.5f) / (float)grid.side;
    part->uvs[added][1] = ((float)row + 0.5f) / (float)grid.side;
}

// Takes a central difference along one axis, or a one-sided one at the border. `place` is the
// sample's column or row, and `step` the distance between indices along that axis.
static double slope_at(patch_grid grid, int sample, int place, int step) {
    int before = place > 0, after = place < grid.side - 1;
    return (grid.height[sample + after * step] - grid.height[sample - before * step]) /
           ((before + after) * grid.spacing);
}

static void add_water_vertex(mesh *part, const void *context, int sample, double beside) {
    const patch_grid *grid = context;
    add_vertex(part, *grid, sample, isinf(grid->water[sample]) ? beside : grid->water[sample],
               (pd_vec3){0, 0, 1});
}

static void add_water(mesh *part, patch_grid grid, arena *scratch) {
    double *levels = ARENA_ARRAY(scratch, double, grid.side *grid.side);
    for (int k = 0; k < grid.side * grid.side; k++)
        levels[k] = grid.water[k] > grid.height[k] ? grid.water[k] : -INFINITY;
    water_cover(
        part,
        (water_grid){
            .side = grid.side, .levels = levels, .add_vertex = add_water_vertex, .context = &grid},
        scratch);
}

model patch_model(patch_grid grid, arena *scratch) {
    int side = grid.side, count = side * side;
    mesh_capacity capacity = {
        .vertices = count, .indices = QUAD_INDICES * count, .uvs = true, .colours = grid.colours};
    model m = {.grain = ldexp(1, ilogb(grid.spacing / GRAINS_PER_CELL)),
               .ground = mesh_take(MESH_GROUND, capacity, scratch),
               .water = mesh_take(MESH_WATER, capacity, scratch)};
    for (int k = 0; k < count; k++) {
        add_vertex(
            &m.ground, grid, k, grid.height[k],
            (pd_vec3){-slope_at(grid, k, k % side, 1), slope_at(grid, k, k / side, side), 1});
        if (k % side < side - 1 && k / side < side - 1)
            mesh_add_quad(&m.ground, k, k + side, k + side + 1, k + 1);
    }
    if (grid.water)
        add_water(&m.water, grid, scratch);
    return m;
}
