// Tiles agree where they meet, and skirts cover the gaps where levels differ.
#include "tests/unit/support.h"

#include "server/mesh/tile_model.h"
#include "server/terrain/core/surface_normals.h"

#include <float.h>

static void assert_seamless(const terrain *ground, pd_tile tile, pd_side side, int detail) {
    arena *scratch = fresh_scratch();
    pd_neighbour next = pd_tile_neighbour(tile, side);
    surface here = surface_make(ground, window_of_tile(tile, detail), WANT_WATER, scratch);
    surface there = surface_make(ground, window_of_tile(next.tile, detail), WANT_WATER, scratch);
    int cells = 1 << detail;
    for (int along = 0; along <= cells; along++) {
        int column, row;
        side_sample(side, cells, along, &column, &row);
        int a = surface_index(&here, column, row);
        side_sample((side + next.rotation + 2) % PD_SIDES, cells, cells - along, &column, &row);
        int b = surface_index(&there, column, row);
        assert_near(here.samples.height[a], there.samples.height[b], 0);
        assert_true(here.samples.about.water[a] == there.samples.about.water[b]);
        float3 normals[] = {float_vectors_get(here.normal, a), float_vectors_get(there.normal, b)};
        assert_memory_equal(&normals[0], &normals[1], sizeof(float3));
        assert_near(sqrtf(float3_dot(normals[0], normals[0])), 1, 2 * FLT_EPSILON);
        assert_true(float3_dot(normals[0], float3_from(vectors_get(here.direction, a))) > 0);
    }
}

// The first tile along each side of each face covers every corner from all three of its faces.
static void cube_edges_and_corners_are_seamless(void **state) {
    for (int index = 0; index < SAMPLE_PLANETS; index++) {
        const terrain *ground = sample_ground(index);
        int finest_mesh = ground->max_level + PD_MESH_EXTRA_LEVELS;
        for (int k = 0; k < PD_FACES * PD_SIDES; k++) {
            int face = k / PD_SIDES, level = 1 + draw_below(finest_mesh);
            pd_side side = k % PD_SIDES;
            assert_seamless(ground, (pd_tile){face}, side, PD_MESH_DEPTH);
            assert_seamless(ground, (pd_tile){face}, side, PD_TILE_DEPTH);
            assert_seamless(ground, edge_tile(face, side, ground->max_level, 0), side,
                            PD_TILE_DEPTH);
            assert_seamless(ground,
                            edge_tile(face, side, finest_mesh, draw_below(1 << finest_mesh)), side,
                            PD_MESH_DEPTH);
            assert_seamless(ground, edge_tile(face, side, level, draw_below(1 << level)), side,
                            PD_MESH_DEPTH);
            assert_seamless(ground, draw_tile(level), side, PD_MESH_DEPTH);
        }
    }
}

static void a_sample_is_the_same_in_every_window(void **state) {
    for (int round = 0; round < 20 * SAMPLE_PLANETS; round++) {
        const terrain *ground = sample_ground(round % SAMPLE_PLANETS);
        arena *scratch = fresh_scratch();
        window whole = window_of_tile(
            draw_tile(draw_below(round % 3 && ground->max_level > 9 ? 10 : ground->max_level + 1)),
            PD_TILE_DEPTH);
        heightfield tile = synthesise(ground, whole, WANT_HEIGHT, scratch);
        for (int probe = 0; probe < 10; probe++) {
            window part = whole;
            part.columns = 1 + draw_below(probe % 2 ? 3 : 70);
            part.rows = 1 + draw_below(probe % 3 ? 3 : 70);
            part.i += draw_below(whole.columns - part.columns + 1);
            part.j += draw_below(whole.rows - part.rows + 1);
            heightfield small = synthesise(ground, part, WANT_HEIGHT, scratch);
            for (int64_t j = part.j; j < part.j + part.rows; j++)
                assert_memory_equal(&small.height[heightfield_index(&small, part.i, j)],
                                    &tile.height[heightfield_index(&tile, part.i, j)],
                                    (size_t)part.columns * sizeof(double));
        }
    }
}

static pd_vec3 top_edge(const model *m, double along) {
    int column = (int)fmin(along, PD_MESH_CELLS - 1);
    pd_vec3 a = floats_to_vec3(m->ground.positions[column]);
    pd_vec3 b = floats_to_vec3(m->ground.positions[column + 1]);
    return pd_add(m->origin, pd_along(a, pd_sub(b, a), along - column));
}

static double skirt_depth(const model *m) {
    return pd_distance(floats_to_vec3(m->ground.positions[0]),
                       floats_to_vec3(m->ground.positions[(ptrdiff_t)PD_MESH_SIDE * PD_MESH_SIDE]));
}

// A coarser neighbour's edge is also the edge of this tile's ancestor.
static void skirts_cover_the_gap_to_other_levels(void **state) {
    for (int round = 0; round < 150 * SAMPLE_PLANETS; round++) {
        const planet *world = sample_planet(round % SAMPLE_PLANETS);
        const terrain *ground = &world->ground;
        arena *scratch = fresh_scratch();
        int apart = 1 + draw_below(2), span = 1 << apart, offset = draw_below(span);
        pd_tile large = draw_tile(draw_below(ground->max_level + PD_MESH_EXTRA_LEVELS + 1 - apart));
        pd_tile small = {large.face, large.level + apart, large.x * span + offset, large.y * span};
        model coarse = tile_model(world, large, (mesh_options){true, true}, scratch);
        model fine = tile_model(world, small, (mesh_options){true, true}, scratch);
        for (int column = 0; column <= PD_MESH_CELLS; column++) {
            pd_geodetic a = pd_position_to_geodetic(ground->shape, top_edge(&fine, column));
            pd_geodetic b = pd_position_to_geodetic(
                ground->shape, top_edge(&coarse, (double)(offset * PD_MESH_CELLS + column) / span));
            assert_at_most(a.height - b.height, skirt_depth(&fine));
            assert_at_most(b.height - a.height, skirt_depth(&coarse));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cube_edges_and_corners_are_seamless),
        cmocka_unit_test(a_sample_is_the_same_in_every_window),
        cmocka_unit_test(skirts_cover_the_gap_to_other_levels),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
