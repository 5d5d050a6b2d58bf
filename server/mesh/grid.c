#include "server/mesh/grid.h"

#include "common/simd.h"
#include "server/mesh/volume.h"
#include "server/terrain/surface.h"

enum {
    SIDE = PD_MESH_SIDE,
    CELLS = PD_MESH_CELLS,
    RIM = PD_SIDES * CELLS,
    MAX_VERTICES = SIDE * SIDE + RIM,
    MAX_INDICES = 6 * (CELLS * CELLS + RIM),
};

// Normals are rounded to multiples of this, about 0.03 degrees, which saves a seventh after gzip.
#define NORMAL_GRAIN 0x1p-11

static void add_vertex(model *m, const surface *s, int column, int row, double drop) {
    mesh *part = &m->ground;
    int from = surface_index(s, column, row), to = part->vertex_count++;
    pd_vec3 position = pd_sub(vectors_get(s->position, from), m->origin);
    vec3_to_floats(pd_along(position, vectors_get(s->direction, from), -drop), part->positions[to]);
    pd_vec3 grain = pd_scale((pd_vec3){1, 1, 1}, pd_rounder(NORMAL_GRAIN));
    vec3_to_floats(pd_sub(pd_add(vectors_get(s->normal, from), grain), grain), part->normals[to]);
    const float texels_per_cell = (float)PD_TILE_CELLS / CELLS;
    part->uvs[to][0] = (0.5f + texels_per_cell * (float)column) / PD_TILE_SIDE;
    part->uvs[to][1] = (0.5f + texels_per_cell * (float)row) / PD_TILE_SIDE;
}

// The corners run counter-clockwise, and the split is from the first to the third.
static void add_quad(mesh *part, int a, int b, int c, int d) {
    const int corners[] = {a, b, c, a, c, d};
    for (int k = 0; k < 6; k++)
        part->indices[part->index_count++] = (uint32_t)corners[k];
}

// The border's vertices, counter-clockwise from the top left.
static int rim_vertex(int along) {
    static const int starts[] = {0, CELLS * SIDE, SIDE * SIDE - 1, CELLS};
    static const int steps[] = {SIDE, 1, -SIDE, -1};
    int side = along / CELLS % PD_SIDES;
    return starts[side] + along % CELLS * steps[side];
}

static void add_skirt(model *m, const surface *s, double drop) {
    int first = m->ground.vertex_count;
    for (int along = 0; along < RIM; along++) {
        int top = rim_vertex(along);
        add_vertex(m, s, top % SIDE, top / SIDE, drop);
        add_quad(&m->ground, top, first + along, first + (along + 1) % RIM, rim_vertex(along + 1));
    }
}

model grid_model(const terrain *ground, pd_tile tile, bool skirts, arena *scratch) {
    surface s = surface_make(ground, window_of_tile(tile, PD_MESH_DEPTH), scratch);
    model m = {volume_origin(ground, tile, scratch),
               {.name = "ground",
                .positions = arena_take(scratch, MAX_VERTICES * sizeof(float[3])),
                .normals = arena_take(scratch, MAX_VERTICES * sizeof(float[3])),
                .uvs = arena_take(scratch, MAX_VERTICES * sizeof(float[2])),
                .indices = ARENA_ARRAY(scratch, uint32_t, MAX_INDICES)}};
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            int vertex = row * SIDE + column;
            add_vertex(&m, &s, column, row, 0);
            if (row < CELLS && column < CELLS)
                add_quad(&m.ground, vertex, vertex + SIDE, vertex + SIDE + 1, vertex + 1);
        }
    }
    if (skirts)
        add_skirt(&m, &s, bounds_gap(ground, tile.level));
    return m;
}
