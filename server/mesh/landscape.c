#include "server/mesh/landscape.h"

#include <math.h>

static mesh mesh_take(landscape land, const char *name, float roughness, arena *scratch) {
    size_t count = (size_t)land.side * (size_t)land.side;
    return (mesh){name,
                  .positions = arena_take(scratch, count * sizeof(float[3])),
                  .normals = arena_take(scratch, count * sizeof(float[3])),
                  .uvs = arena_take(scratch, count * sizeof(float[2])),
                  .roughness = roughness,
                  .indices = ARENA_ARRAY(scratch, uint32_t, 6 * count)};
}

static int add_vertex(mesh *part, landscape land, int sample, double height, pd_vec3 normal) {
    int added = part->vertex_count++, column = sample % land.side, row = sample / land.side;
    double middle = (land.side - 1) / 2.0;
    vec3_to_floats(
        (pd_vec3){(column - middle) * land.spacing, (middle - row) * land.spacing, height},
        part->positions[added]);
    mesh_set_normal(part, added, normal);
    part->uvs[added][0] = ((float)column + 0.5f) / (float)land.side;
    part->uvs[added][1] = ((float)row + 0.5f) / (float)land.side;
    return added;
}

static double slope_at(landscape land, int sample, int place, int step) {
    int before = place > 0, after = place < land.side - 1;
    return (land.height[sample + after * step] - land.height[sample - before * step]) /
           ((before + after) * land.spacing);
}

static void add_water(mesh *part, landscape land, int cell, int *numbers) {
    int corners[] = {cell, cell + land.side, cell + land.side + 1, cell + 1};
    double level = -INFINITY;
    for (int k = 0; k < 4; k++)
        if (land.water[corners[k]] > land.height[corners[k]])
            level = fmax(level, land.water[corners[k]]);
    if (isinf(level))
        return;
    for (int *at = corners; at < corners + 4; at++) {
        if (numbers[*at] < 0)
            numbers[*at] =
                add_vertex(part, land, *at, isinf(land.water[*at]) ? level : land.water[*at],
                           (pd_vec3){0, 0, 1});
        *at = numbers[*at];
    }
    mesh_add_quad(part, corners[0], corners[1], corners[2], corners[3]);
}

model landscape_model(landscape land, arena *scratch) {
    int side = land.side, count = side * side;
    model m = {.grain = ldexp(1, ilogb(land.spacing / 256)),
               .ground = mesh_take(land, "ground", GROUND_ROUGHNESS, scratch),
               .water = mesh_take(land, "water", WATER_ROUGHNESS, scratch)};
    int *numbers = memset(ARENA_ARRAY(scratch, int, count), -1, (size_t)count * sizeof(int));
    for (int k = 0; k < count; k++) {
        add_vertex(
            &m.ground, land, k, land.height[k],
            (pd_vec3){-slope_at(land, k, k % side, 1), slope_at(land, k, k / side, side), 1});
        if (k % side == side - 1 || k / side == side - 1)
            continue;
        mesh_add_quad(&m.ground, k, k + side, k + side + 1, k + 1);
        if (land.water)
            add_water(&m.water, land, k, numbers);
    }
    return m;
}
