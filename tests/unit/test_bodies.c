// Craters and islands have the shapes that their settings promise, wherever they lie.
#include "tests/unit/support.h"

#include "server/base/deterministic_trig.h"
#include "server/terrain/core/probe.h"
#include "server/terrain/query/sampler.h"

enum { POINTS = 200000 };

static pd_vec3 directions[POINTS];
static double heights[POINTS];

static void sample_heights(const planet *world, int depth) {
    for (int k = 0; k < POINTS; k++)
        directions[k] =
            pd_along((pd_vec3){0, 0, 1 - (2.0 * k + 1) / POINTS}, on_circle(0.381966011 * k),
                     sqrt(1 - pow(1 - (2.0 * k + 1) / POINTS, 2)));
    sampler_read(&(sampler){.world = world, .depth = depth}, directions, POINTS,
                 (readings){heights}, fresh_scratch());
}

// The walk is long enough to fill its range, so the island is a disc whatever the seed.
static void test_an_island_is_the_same_everywhere(void **state) {
    bool polar = false, on_edge = false;
    for (int seed = 0; seed < 30; seed++) {
        planet *world = make_planet("'seed':%d,'radius':1e4,'mapping':'normalized','max_level':0,'"
                                    "terrain':[{'type':'deposition',"
                                    "'islands':1,'range':3000,'step':200,'steps':200000,'deposit':"
                                    "0.25,'variety':0,'floor':0,'smoothing':1}]",
                                    seed);
        sample_heights(world, PD_TILE_DEPTH);
        pd_vec3 centre = {};
        double mass = 0, furthest = 0;
        int faces = 0;
        for (int k = 0; k < POINTS; k++) {
            mass += heights[k] * 4 * PD_PI * 1e8 / POINTS;
            centre = pd_along(centre, directions[k], heights[k] > 10);
        }
        centre = pd_unit(centre);
        for (int k = 0; k < POINTS; k++) {
            if (heights[k] > 10) {
                furthest = fmax(furthest, 1e4 * pd_distance(directions[k], centre));
                faces |= 1 << pd_direction_to_face(PD_NORMALIZED, directions[k]).face;
            }
        }
        assert_near(mass / (200000 * 0.25 * 200 * 200), 1.025, 0.01);
        assert_near(furthest, 3250, 130);
        polar |= fabs(centre.z) > 0.9;
        on_edge |= (faces & (faces - 1)) != 0;
        planet_destroy(world);
    }
    assert_true(polar && on_edge);
}

// One size of crater only, with a height of 0 between them.
static void test_craters_have_bowls_and_rims(void **state) {
    planet *world = make_planet(
        "'radius':1e4,'terrain':[{'type':'craters','largest':900,'smallest':800,'depth':0.2}]");
    sample_heights(world, PD_TILE_DEPTH + 2);
    double lowest = 0, highest = 0;
    int sunk = 0, raised = 0;
    for (int k = 0; k < POINTS; k++) {
        lowest = fmin(lowest, heights[k]);
        highest = fmax(highest, heights[k]);
        sunk += heights[k] < -1;
        raised += heights[k] > 1;
    }
    assert_near(highest - lowest, 0.2 * 900, 25);
    assert_near(highest / (highest - lowest), 0.2, 0.04);
    assert_near((double)sunk / POINTS, 0.06, 0.03);
    assert_true(raised > sunk && raised < 3 * sunk);
    planet_destroy(world);
}

// In a power law, each level adds as much relief for its spacing as the last.
static void test_craters_go_down_to_metres(void **state) {
    planet *world = make_planet("'radius':1737400,'terrain':[{'type':'craters'}]");
    const terrain *ground = &world->ground;
    for (int depth = 14; pd_spacing(ground->shape, depth) > 0.3; depth++) {
        double bends = 0;
        for (int round = 0; round < 8; round++) {
            window area = window_of_tile(draw_tile(depth - PD_TILE_DEPTH), PD_TILE_DEPTH);
            const double *h = synthesise(ground, area, WANT_HEIGHT, fresh_scratch()).height;
            for (int k = 0; k < PD_TILE_SAMPLES; k++)
                bends += k % PD_TILE_SIDE > 1 ? fabs(h[k] - 2 * h[k - 1] + h[k - 2]) : 0;
        }
        assert_near(bends / (8 * PD_TILE_SAMPLES) / pd_spacing(ground->shape, depth), 0.04, 0.025);
    }
    planet_destroy(world);
}

static void test_angles_need_no_libm(void **state) {
    for (int k = 0; k < 10000; k++) {
        double x = draw(-1, 1) * (k % 7 > 0), y = draw(-1, 1);
        assert_near(turns_of(x, y), atan2(y, x) / (2 * PD_PI), 1e-10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_island_is_the_same_everywhere),
        cmocka_unit_test(test_craters_have_bowls_and_rims),
        cmocka_unit_test(test_craters_go_down_to_metres),
        cmocka_unit_test(test_angles_need_no_libm),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
