// Bounds, boxes and errors hold for everything below a tile.
#include "tests/unit/support.h"

#include "server/mesh/grid.h"
#include "server/terrain/course.h"
#include "server/terrain/descent.h"

enum { MAX_PATH = PD_MAX_LEVEL + PD_MESH_EXTRA_LEVELS + 1 };

typedef struct {
    bounds extent;
    double level_error;
    pd_box boxes[2]; // as in a tile's metadata, and as in a tileset
    patch samples;
} ancestor;

static void assert_in_box(const pd_box *box, const model *m, const mesh *part) {
    for (int k = 0; k < part->vertex_count; k += 2)
        assert_near(pd_box_distance(box, pd_add(m->origin, floats_to_vec3(part->positions[k]))), 0,
                    0);
}

// The height of an ancestor's triangles under a sample of a finer grid.
static double height_on_mesh(const patch *coarse, int depth, int64_t i, int64_t j) {
    double x = ldexp((double)i, coarse->area.depth - depth) - (double)coarse->area.i;
    double y = ldexp((double)j, coarse->area.depth - depth) - (double)coarse->area.j;
    int column = (int)fmin(x, PD_MESH_CELLS - 1), row = (int)fmin(y, PD_MESH_CELLS - 1);
    const double *h = &coarse->height[row * PD_MESH_SIDE + column];
    double u = x - column, v = y - row, side = u > v ? h[1] : h[PD_MESH_SIDE];
    return h[0] + fmax(u, v) * (side - h[0]) + fmin(u, v) * (h[PD_MESH_SIDE + 1] - side);
}

static void assert_below(const ancestor *above, const ancestor *below, const model *m) {
    assert_at_most(above->extent.min_height, below->extent.min_height);
    assert_at_most(below->extent.max_height, above->extent.max_height);
    window area = below->samples.area;
    for (int k = 0; k < window_samples(area); k += 3) {
        double coarse = height_on_mesh(&above->samples, area.depth, area.i + k % area.columns,
                                       area.j + k / area.columns);
        assert_near(below->samples.height[k], coarse,
                    fmin(above->extent.error, above->level_error));
    }
    for (int k = 0; k < COUNT_OF(above->boxes); k++) {
        assert_in_box(&above->boxes[k], m, &m->ground);
        assert_in_box(&above->boxes[k], m, &m->water);
    }
}

// Follows the highest or the lowest sample down the tree, which is where bounds would break.
// Given a `goal`, it heads there instead.
static void descend(const terrain *ground, pd_tile tile, double sign, const pd_vec3 *goal) {
    arena *scratch = fresh_scratch();
    descent *tree = descent_begin(ground, PD_MESH_DEPTH, WANT_WATER, scratch);
    ancestor path[MAX_PATH];
    for (int count = 0; tile.level <= ground->max_level + PD_MESH_EXTRA_LEVELS; count++) {
        ancestor *here = &path[count];
        here->extent = bounds_of_tile(ground, tile, scratch);
        here->level_error = bounds_level_error(ground, tile.level);
        here->boxes[0] = bounds_box(ground, tile, here->extent);
        here->boxes[1] = bounds_box(ground, tile, descent_bounds(tree, tile));
        here->samples =
            synthesise(ground, window_of_tile(tile, PD_MESH_DEPTH), WANT_HEIGHT, scratch);
        const double *heights = here->samples.height;
        int extreme = 0;
        for (int k = 0; k < PD_MESH_SIDE * PD_MESH_SIDE; k++) {
            assert_at_most(fmax(here->extent.min_height, ground->min_height), heights[k]);
            assert_at_most(heights[k], fmin(here->extent.max_height, ground->max_height));
            extreme = sign * heights[k] > sign * heights[extreme] ? k : extreme;
        }
        size_t mark = scratch->used;
        model m = grid_model(ground, tile, (grid_options){true, true}, scratch);
        for (int k = 0; k <= count; k++)
            assert_below(&path[k], here, &m);
        arena_rewind(scratch, mark);
        tile = pd_tile_child(tile, (extreme % PD_MESH_SIDE > PD_MESH_CELLS / 2) +
                                       2 * (extreme / PD_MESH_SIDE > PD_MESH_CELLS / 2));
        if (goal)
            tile = pd_face_to_tile(pd_direction_to_face(ground->shape.mapping, *goal), tile.level);
    }
}

static void bounds_hold_for_all_descendants(void **state) {
    for (int index = 0; index < SAMPLE_PLANETS; index++) {
        const terrain *ground = sample_ground(index);
        for (int k = 0; k < 2 * PD_FACES; k++) {
            descend(ground, (pd_tile){k / 2}, k % 2 ? 1 : -1, NULL);
            descend(ground, draw_tile(draw_below(ground->max_level)), k % 2 ? 1 : -1, NULL);
        }
    }
}

// Reaches are tried in order, and each that has a deeper valley than all before it is visited.
static void bounds_hold_in_the_deepest_valleys_and_in_lakes(void **state) {
    for (int index = 0; index < SAMPLE_PLANETS; index++) {
        const terrain *ground = sample_ground(index);
        const river_network *rivers = ground->geography ? ground->geography->rivers : NULL;
        float deepest = 0;
        for (int k = 0; rivers && k < rivers->count; k++) {
            const reach *r = &rivers->reaches[k];
            pd_vec3 goal;
            if ((r->valley[0] <= deepest && k % 1500 && k < rivers->count - 2) ||
                !course_locate(ground, r, draw(0, 0.5), &goal, fresh_scratch()))
                continue;
            deepest = fmaxf(deepest, r->valley[0]);
            goal = pd_unit(
                pd_along(goal, r->across, draw(0, 1.2) * r->half_width[0] / ground->shape.radius));
            descend(ground, (pd_tile){pd_direction_to_face(ground->shape.mapping, goal).face}, 1,
                    &goal);
        }
    }
}

static void bounds_are_close_to_the_real_range(void **state) {
    const terrain *ground = sample_ground(1);
    double claimed = 0, real = 0;
    for (int round = 0; round < 50; round++) {
        arena *scratch = fresh_scratch();
        pd_tile tile = draw_tile(10);
        bounds extent = bounds_of_tile(ground, tile, scratch);
        const double *h =
            synthesise(ground, window_of_tile(tile, PD_TILE_DEPTH), WANT_HEIGHT, scratch).height;
        double low = INFINITY, high = -INFINITY;
        for (int k = 0; k < PD_TILE_SAMPLES; k++) {
            low = fmin(low, h[k]);
            high = fmax(high, h[k]);
        }
        claimed += extent.max_height - extent.min_height;
        real += high - low;
    }
    assert_at_most(claimed / real, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_hold_for_all_descendants),
        cmocka_unit_test(bounds_hold_in_the_deepest_valleys_and_in_lakes),
        cmocka_unit_test(bounds_are_close_to_the_real_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
