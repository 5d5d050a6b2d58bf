// Builds the ground and water of a patch from its grid of heights.
#include "server/mesh/patch_model.h"

#include "server/mesh/water_mesh.h"

// Compression may round positions to about this many steps between two samples.
enum { GRAINS_PER_CELL = 256 };

static void add_vertex(mesh *part, landscape land, int sample, double height, pd_vec3 normal) {
    int added = part->vertex_count++, column = sample % land.side, row = sample / land.side;
    double middle = (land.side - 1) / 2.0;
    vec3_to_floats(
        (pd_vec3){(column - middle) * land.spacing, (middle - row) * land.spacing, height},
        part->positions[added]);
    mesh_set_normal(part, added, normal);
    if (land.colours)
        mesh_set_colour(part, added, land.colours + 3 * sample);
    part->uvs[added][0] = ((float)column + 0.5f) / (float)land.side;
    part->uvs[added][1] = ((float)row + 0.5f) / (float)land.side;
}

// Takes a central difference along one axis, or a one-sided one at the border. `place` is the
// sample's column or row, and `step` the distance between indices along that axis.
static double slope_at(landscape land, int sample, int place, int step) {
    int before = place > 0, after = place < land.side - 1;
    return (land.height[sample + after * step] - land.height[sample - before * step]) /
           ((before + after) * land.spacing);
}

static void add_water_vertex(mesh *part, const void *context, int sample, double beside) {
    const landscape *land = context;
    add_vertex(part, *land, sample, isinf(land->water[sample]) ? beside : land->water[sample],
               (pd_vec3){0, 0, 1});
}

static void add_water(mesh *part, landscape land, arena *scratch) {
    double *levels = ARENA_ARRAY(scratch, double, land.side *land.side);
    for (int k = 0; k < land.side * land.side; k++)
        levels[k] = land.water[k] > land.height[k] ? land.water[k] : -INFINITY;
    water_cover(
        part,
        (water_grid){
            .side = land.side, .levels = levels, .add_vertex = add_water_vertex, .context = &land},
        scratch);
}

model landscape_model(landscape land, arena *scratch) {
    int side = land.side, count = side * side;
    mesh_capacity capacity = {
        .vertices = count, .indices = QUAD_INDICES * count, .uvs = true, .colours = land.colours};
    model m = {.grain = ldexp(1, ilogb(land.spacing / GRAINS_PER_CELL)),
               .ground = mesh_take(MESH_GROUND, capacity, scratch),
               .water = mesh_take(MESH_WATER, capacity, scratch)};
    for (int k = 0; k < count; k++) {
        add_vertex(
            &m.ground, land, k, land.height[k],
            (pd_vec3){-slope_at(land, k, k % side, 1), slope_at(land, k, k / side, side), 1});
        if (k % side < side - 1 && k / side < side - 1)
            mesh_add_quad(&m.ground, k, k + side, k + side + 1, k + 1);
    }
    if (land.water)
        add_water(&m.water, land, scratch);
    return m;
}
