// Mappings, spheroids and tile addresses.
#include "tests/unit/support.h"

enum { ROUNDS = 3000, MAPPINGS = 3 };

// The documented formulas, written out without the tricks of common/cube.h.
static pd_vec3 documented_direction(pd_mapping mapping, pd_face_point p) {
    double u = p.u, v = p.v;
    if (mapping == PD_S2) {
        u = copysign((pow(1 + fabs(u), 2) - 1) / 3, u);
        v = copysign((pow(1 + fabs(v), 2) - 1) / 3, v);
    }
    pd_vec3 c = (pd_vec3[]){{1, u, v},    {-u, 1, v},  {-u, -v, 1},
                            {-1, -v, -u}, {v, -1, -u}, {v, u, -1}}[p.face];
    if (mapping != PD_SPHERIFIED)
        return pd_unit(c);
    double x = c.x * c.x, y = c.y * c.y, z = c.z * c.z;
    return (pd_vec3){c.x * sqrt(1 - y / 2 - z / 2 + y * z / 3),
                     c.y * sqrt(1 - z / 2 - x / 2 + z * x / 3),
                     c.z * sqrt(1 - x / 2 - y / 2 + x * y / 3)};
}

// Often on or beside an edge, an axis or a corner.
static double draw_coordinate(void) {
    double special = (double[]){-1, 0, 1}[draw_below(3)];
    return (double[]){draw(-1, 1), special, special * (1 - 1e-9) + 1e-10}[draw_below(3)];
}

static void mappings_follow_the_formulas_and_invert(void **state) {
    for (int round = 0; round < ROUNDS; round++) {
        pd_mapping mapping = round % MAPPINGS;
        pd_face_point point = {draw_below(PD_FACES), draw_coordinate(), draw_coordinate()};
        pd_vec3 direction = pd_face_to_direction(mapping, point);
        assert_at_most(pd_distance(direction, documented_direction(mapping, point)), 1e-15);
        pd_face_point back = pd_direction_to_face(mapping, direction);
        assert_at_most(pd_distance(pd_face_to_direction(mapping, back), direction), 4e-15);
        if (fmax(fabs(point.u), fabs(point.v)) < 1) {
            assert_int_equal(back.face, point.face);
            assert_near(back.u, point.u, 1e-14);
            assert_near(back.v, point.v, 1e-14);
        }
    }
}

static void positions_lie_on_the_spheroid_and_invert(void **state) {
    for (int round = 0; round < ROUNDS; round++) {
        double a = pow(10, draw(2, 8)), b = round % 4 ? a * draw(0.5, 1) : a;
        pd_shape shape = {a, b};
        pd_vec3 direction =
            round % 50 > 1 ? draw_direction() : (pd_vec3){round % 50, 0, !(round % 50)};
        pd_vec3 p = pd_geodetic_to_position(shape, direction, 0);
        pd_vec3 outward = {p.x / (a * a), p.y / (a * a), p.z / (b * b)};
        assert_near(pd_dot(p, outward), 1, 1e-14);
        assert_at_most(pd_distance(pd_unit(outward), direction), 1e-14);

        double height = draw(-0.9 * b * b / a, 5 * a);
        pd_geodetic back =
            pd_position_to_geodetic(shape, pd_geodetic_to_position(shape, direction, height));
        assert_near(back.height, height, 1e-14 * a);
        assert_at_most(pd_distance(back.direction, direction), 1e-13);
    }
    assert_near(pd_position_to_geodetic((pd_shape){10, 8}, (pd_vec3){}).height, -8, 1e-12);
}

static void every_spelling_of_a_place_gives_one_direction(void **state) {
    const pd_lat_lon pairs[][2] = {
        {{10, 180}, {10, -180}}, {{18.5, 226.25}, {18.5, -133.75}}, {{90, 0}, {90, 77}}};
    for (int k = 0; k < COUNT_OF(pairs); k++)
        assert_at_most(
            pd_distance(pd_lat_lon_to_direction(pairs[k][0]), pd_lat_lon_to_direction(pairs[k][1])),
            0);
    assert_near(pd_lat_lon_to_direction((pd_lat_lon){0, 90}).y, 1, 0);
    pd_lat_lon back = pd_direction_to_lat_lon(pd_lat_lon_to_direction((pd_lat_lon){-33, 151}));
    assert_near(back.lat, -33, 1e-12);
    assert_near(back.lon, 151, 1e-12);
}

static void height_steps_are_the_documented_powers_of_two(void **state) {
    pd_shape earth = {6371000, 6371000};
    assert_near(pd_height_step(earth, PD_TILE_DEPTH + 7), 1, 0);
    assert_near(pd_height_step(earth, PD_TILE_DEPTH + 8), 0.5, 0);
    assert_near(pd_height_step(earth, PD_TILE_DEPTH + 20), 0x1p-13, 0);
    assert_near(pd_spacing(earth, PD_TILE_DEPTH + 20), 0.0372810, 1e-7);
}

static void children_tile_their_parent(void **state) {
    for (int round = 0; round < ROUNDS; round++) {
        pd_tile tile = draw_tile(draw_below(PD_MAX_LEVEL + PD_MESH_EXTRA_LEVELS));
        uint64_t id = pd_tile_id(tile), extent = id & -id, previous = id - extent;
        for (int k = 0; k < 4; k++) {
            pd_tile child = pd_tile_child(tile, k);
            assert_true(pd_tile_equal(pd_tile_parent(child), tile));
            pd_face_point inside = pd_tile_to_face(tile, k & 1 ? 0.7 : 0.2, k & 2 ? 0.7 : 0.2);
            assert_true(pd_tile_equal(pd_face_to_tile(inside, child.level), child));
            assert_in_range(pd_tile_id(child), previous + 1, id + extent - 1);
            previous = pd_tile_id(child);
        }
    }
    assert_true(
        pd_tile_equal(pd_face_to_tile((pd_face_point){3, 1, -1}, 2), (pd_tile){3, 2, 3, 3}));
}

static pd_vec3 side_direction(pd_mapping mapping, pd_tile tile, pd_side side, int along) {
    int column, row;
    side_sample(side, 4, along, &column, &row);
    return pd_face_to_direction(mapping, pd_tile_to_face(tile, column / 4.0, row / 4.0));
}

static void neighbours_share_a_side_to_the_bit(void **state) {
    for (int round = 0; round < ROUNDS; round++) {
        int level = draw_below(PD_MAX_LEVEL + PD_MESH_EXTRA_LEVELS + 1);
        pd_side side = round % PD_SIDES;
        pd_tile tile = round % 5
                           ? edge_tile(draw_below(PD_FACES), side, level, draw_below(1 << level))
                           : draw_tile(level);
        pd_neighbour next = pd_tile_neighbour(tile, side);
        pd_side facing = (side + next.rotation + 2) % PD_SIDES;
        pd_neighbour back = pd_tile_neighbour(next.tile, facing);
        assert_false(pd_tile_equal(next.tile, tile));
        assert_true(pd_tile_equal(back.tile, tile));
        assert_int_equal((back.rotation + next.rotation) % PD_SIDES, 0);
        for (int along = 0; along <= 4; along++)
            assert_at_most(
                pd_distance(side_direction(round % MAPPINGS, tile, side, along),
                            side_direction(round % MAPPINGS, next.tile, facing, 4 - along)),
                0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mappings_follow_the_formulas_and_invert),
        cmocka_unit_test(positions_lie_on_the_spheroid_and_invert),
        cmocka_unit_test(every_spelling_of_a_place_gives_one_direction),
        cmocka_unit_test(height_steps_are_the_documented_powers_of_two),
        cmocka_unit_test(children_tile_their_parent),
        cmocka_unit_test(neighbours_share_a_side_to_the_bit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
