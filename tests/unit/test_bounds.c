// Bounds, boxes and errors hold for everything below a tile.
#include "tests/unit/support.h"

#include "server/mesh/tile_model.h"
#include "server/terrain/planet/tile_bounds.h"

#include <stdio.h>

enum { MAX_PATH = PD_MAX_LEVEL + PD_MESH_EXTRA_LEVELS + 1 };

typedef struct {
    tile_bounds extent;
    double error, level_error, skirt;
    heightfield samples;
} ancestor;

static double skirt_of(const planet *world, pd_tile tile, arena *scratch) {
    size_t mark = scratch->used;
    double skirt;
    tile_surface(world, tile, WANT_HEIGHT, &skirt, scratch);
    arena_rewind(scratch, mark);
    return skirt;
}

static void assert_in_box(const pd_box *box, const model *m, const mesh *part) {
    for (int k = 0; k < part->vertex_count; k += 2)
        assert_near(pd_box_distance(box, pd_add(m->origin, floats_to_vec3(part->positions[k]))), 0,
                    0);
}

// The height of an ancestor's triangles under a sample of a finer grid.
static double height_on_mesh(const heightfield *coarse, int depth, int64_t i, int64_t j) {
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
                    fmin(fmin(above->error, above->level_error), above->extent.loose_error));
    }
    assert_at_most(below->skirt, above->skirt);
    assert_in_box(&above->extent.box, m, &m->ground);
    assert_in_box(&above->extent.box, m, &m->water);
}

// Follows the highest or the lowest sample down the tree, which is where bounds would break.
// Given a `goal`, it heads there instead.
static void descend(const planet *world, pd_tile tile, double sign, const pd_vec3 *goal) {
    const terrain *ground = &world->ground;
    arena *scratch = fresh_scratch();
    ancestor_cache *cache = tile_bounds_cache(world, scratch);
    ancestor path[MAX_PATH];
    for (int count = 0; tile.level <= ground->max_level + PD_MESH_EXTRA_LEVELS; count++) {
        ancestor *here = &path[count];
        here->extent = tile_bounds_of(world, tile, cache);
        here->error = tile_error(world, tile, cache);
        here->level_error = bounds_level_error(ground, tile.level, world->max_height);
        here->skirt = skirt_of(world, tile, scratch);
        assert_at_most(here->skirt, level_skirt_depth(world, tile.level));
        here->samples =
            synthesise(ground, window_of_tile(tile, PD_MESH_DEPTH), WANT_HEIGHT, scratch);
        const double *heights = here->samples.height;
        int extreme = 0;
        for (int k = 0; k < PD_MESH_SIDE * PD_MESH_SIDE; k++) {
            assert_at_most(fmax(here->extent.min_height, world->min_height), heights[k]);
            assert_at_most(heights[k], fmin(here->extent.max_height, world->max_height));
            extreme = sign * heights[k] > sign * heights[extreme] ? k : extreme;
        }
        size_t mark = scratch->used;
        model m = tile_model(world, tile, (mesh_options){true, true}, scratch);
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
            descend(sample_planet(index), (pd_tile){k / 2}, k % 2 ? 1 : -1, nullptr);
            descend(sample_planet(index), draw_tile(draw_below(ground->max_level)), k % 2 ? 1 : -1,
                    nullptr);
        }
    }
}

// Reaches are tried in order, and each that has a deeper valley than all before it is visited.
static void bounds_hold_in_the_deepest_valleys_and_in_lakes(void **state) {
    for (int index = 0; index < SAMPLE_PLANETS; index++) {
        const terrain *ground = sample_ground(index);
        const river_network *rivers = sample_planet(index)->rivers;
        if (!rivers)
            continue;
        float deepest = 0;
        for (int k = 0; k < rivers->count; k++) {
            const reach *r = &rivers->reaches[k];
            pd_vec3 goal;
            if ((r->valley_depth[0] <= deepest && k % 1500 && k < rivers->count - 2) ||
                !rivers->locate(ground, r, draw(0, 0.5), &goal, fresh_scratch()))
                continue;
            deepest = fmaxf(deepest, r->valley_depth[0]);
            goal = pd_unit(
                pd_along(goal, r->across, draw(0, 1.2) * r->half_width[0] / ground->shape.radius));
            descend(sample_planet(index),
                    (pd_tile){pd_direction_to_face(ground->shape.mapping, goal).face}, 1, &goal);
        }
    }
}

static tile_bounds fresh_bounds(const planet *world, pd_tile tile, arena *scratch) {
    size_t mark = scratch->used;
    tile_bounds extent = tile_bounds_of(world, tile, tile_bounds_cache(world, scratch));
    arena_rewind(scratch, mark);
    return extent;
}

// A tileset reaches a tile through its ancestors, and the tile's metadata goes straight to it.
static void a_tile_has_one_box_whatever_was_asked_before(void **state) {
    for (int index = 0; index < SAMPLE_PLANETS; index++) {
        const planet *world = sample_planet(index);
        arena *scratch = fresh_scratch();
        ancestor_cache *shared = tile_bounds_cache(world, scratch);
        for (pd_tile tile = {draw_below(PD_FACES)}; tile.level <= world->ground.max_level;
             tile = pd_tile_child(tile, draw_below(4))) {
            tile_bounds_of(world, draw_tile(tile.level), shared);
            tile_bounds walked = tile_bounds_among_siblings(world, tile, shared);
            tile_bounds direct = fresh_bounds(world, tile, scratch);
            assert_memory_equal(&walked, &direct, sizeof walked);
        }
    }
}

// Terra has plains and a sea floor as well as mountains, so most of it is far gentler than its
// worst.
static void skirts_and_errors_follow_the_ground_under_the_tile(void **state) {
    enum { LEVEL = 10, TILES = 100 };
    const planet *terra = sample_planet(0);
    double level_error = bounds_level_error(&terra->ground, LEVEL, terra->max_height);
    int short_skirts = 0, small_errors = 0;
    for (int k = 0; k < TILES; k++) {
        arena *scratch = fresh_scratch();
        pd_tile tile = draw_tile(LEVEL);
        short_skirts += skirt_of(terra, tile, scratch) < level_skirt_depth(terra, LEVEL) / 2;
        small_errors +=
            tile_error(terra, tile, tile_bounds_cache(terra, scratch)) < level_error / 2;
    }
    assert_at_most(TILES / 2.0, short_skirts);
    assert_at_most(TILES / 2.0, small_errors);
}

// Single cells stand out of level ground, at the poles and on the map's edge too. Coarse grids
// hardly see them, so only the stored values can warn of them.
static void a_heightmap_is_bounded_by_the_cells_nearby(void **state) {
    enum { WIDTH = 1501, HEIGHT = 749, SPIKES = 12, LEVEL = 3, TILES = PD_FACES << 2 * LEVEL };
    static int16_t cells[HEIGHT][WIDTH];
    pd_vec3 spikes[SPIKES];
    for (int k = 0; k < SPIKES; k++) {
        int row = k < 2 ? k * (HEIGHT - 1) : draw_below(HEIGHT);
        int column = k % 4 < 2 ? draw_below(WIDTH) : k % 2 * (WIDTH - 1);
        cells[row][column] = k % 3 ? 3000 : -3000;
        spikes[k] = pd_lat_lon_to_direction(
            (pd_lat_lon){90 - 180 * (row + 0.5) / HEIGHT, 360 * (column + 0.5) / WIDTH - 180});
    }
    FILE *file = must(fopen("build/spikes.raw", "wb"));
    assert_int_equal(fwrite(cells, sizeof cells, 1, file), 1);
    fclose(file);
    planet *world = make_planet("'max_level':5,'terrain':[{'type':'heightmap','path':"
                                "'build/spikes.raw','raw':'s16le','width':%d,'height':%d}]",
                                WIDTH, HEIGHT);
    pd_shape shape = world->ground.shape;
    for (int k = 0; k < SPIKES; k++)
        descend(world, (pd_tile){pd_direction_to_face(shape.mapping, spikes[k]).face}, 1,
                &spikes[k]);

    int level_tiles = 0;
    for (int k = 0; k < TILES; k++) {
        arena *scratch = fresh_scratch();
        pd_tile tile = {.face = k % PD_FACES,
                        .level = LEVEL,
                        .x = k / PD_FACES % (1 << LEVEL),
                        .y = k / PD_FACES >> LEVEL};
        double error = tile_error(world, tile, tile_bounds_cache(world, scratch));
        level_tiles +=
            error <= pd_sag(shape, LEVEL + PD_MESH_DEPTH, 0) + 2 * pd_height_step(shape, LEVEL);
    }
    // Each spike may widen its own and the eight around it.
    assert_at_most(TILES - SPIKES * 9, level_tiles);
    planet_destroy(world);
}

static void bounds_are_close_to_the_real_range(void **state) {
    const terrain *ground = sample_ground(1);
    double claimed = 0, real = 0;
    for (int round = 0; round < 50; round++) {
        arena *scratch = fresh_scratch();
        pd_tile tile = draw_tile(10);
        tile_bounds extent = fresh_bounds(sample_planet(1), tile, scratch);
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
        cmocka_unit_test(a_tile_has_one_box_whatever_was_asked_before),
        cmocka_unit_test(skirts_and_errors_follow_the_ground_under_the_tile),
        cmocka_unit_test(a_heightmap_is_bounded_by_the_cells_nearby),
        cmocka_unit_test(bounds_are_close_to_the_real_range),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
