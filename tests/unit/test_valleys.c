// Land with valleys drains, has level ground, and keeps its height and its water at every level.
#include "tests/unit/support.h"

#include "server/base/heap.h"
#include "server/terrain/core/probe.h"
#include "server/terrain/valleys/stream_pieces.h"
#include "server/terrain/valleys/valleys_layer.h"

enum { SIDE = 129, SAMPLES = SIDE * SIDE };

// A seed that the layer was not tuned on.
static const planet *earthlike(void) {
    static planet *world;
    if (!world)
        world = make_planet(
            "'seed':'untried','sea_level':0,'terrain':[{'type':'plates'},{'type':'valleys'}]");
    return world;
}

static const planet *small_world(void) {
    return sample_planet(SAMPLE_PLANETS - 3);
}

static pd_vec3 draw_above(const planet *world, double height) {
    for (;;) {
        pd_vec3 direction = draw_direction();
        if (world->geography->height[regions_locate(world->regions, direction, -1)] > height)
            return direction;
    }
}

static int depth_for(const terrain *ground, double spacing) {
    int depth = BASE_DEPTH;
    while (pd_spacing(ground->shape, depth) > sqrt(2) * spacing)
        depth++;
    return min_int(depth, terrain_finest_depth(ground));
}

// A square of samples with a direction in it, as near its middle as the face allows.
static window square_around(const terrain *ground, pd_vec3 direction, int depth, int side) {
    pd_grid_point cell = probe_locate(ground->shape.mapping, direction, depth, 0).cell;
    int last = (1 << depth) + 1 - side;
    return (window){.face = cell.face,
                    .depth = depth,
                    .i = min_int(max_int((int)cell.i - side / 2, 0), last),
                    .j = min_int(max_int((int)cell.j - side / 2, 0), last),
                    .columns = side,
                    .rows = side};
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double percentile(double *values, int count, double share) {
    qsort(values, (size_t)count, sizeof *values, by_value);
    return values[(int)(share * (count - 1))];
}

typedef struct {
    double relief;       // between the 1st and the 99th percentile
    double hollow_share; // of the samples, in dry hollows deeper than 0.5% of that
    double wet_share;
} drainage_survey;

// Rain fills each hollow until it can leave by the border or by a wet sample.
static drainage_survey survey(const heightfield *samples) {
    static double filled[SAMPLES];
    drainage_survey found = {};
    memcpy(filled, samples->height, sizeof filled);
    found.relief = percentile(filled, SAMPLES, 0.99) - percentile(filled, SAMPLES, 0.01);
    heap open = {};
    for (int k = 0; k < SAMPLES; k++) {
        bool wet = samples->about.water[k] > samples->height[k];
        bool outlet = wet || k / SIDE % (SIDE - 1) == 0 || k % SIDE % (SIDE - 1) == 0;
        found.wet_share += (double)wet / SAMPLES;
        filled[k] = outlet ? samples->height[k] : NAN;
        if (outlet)
            heap_push(&open, (heap_entry){.key = filled[k], .index = k});
    }
    while (open.count > 0) {
        int from = heap_pop(&open).index;
        for (int way = 0; way < 9; way++) {
            int column = from % SIDE + way % 3 - 1, row = from / SIDE + way / 3 - 1,
                k = row * SIDE + column;
            if (column < 0 || column >= SIDE || row < 0 || row >= SIDE || !isnan(filled[k]))
                continue;
            filled[k] = fmax(samples->height[k], filled[from]);
            found.hollow_share +=
                (double)(filled[k] - samples->height[k] > 0.005 * found.relief) / SAMPLES;
            heap_push(&open, (heap_entry){.key = filled[k], .index = k});
        }
    }
    deallocate(open.entries);
    return found;
}

static drainage_survey survey_at(const planet *world, pd_vec3 direction, double width) {
    const terrain *ground = &world->ground;
    window area = square_around(ground, direction, depth_for(ground, width / SIDE), SIDE);
    heightfield samples = synthesise(ground, area, WANT_WATER, fresh_scratch());
    return survey(&samples);
}

static void assert_drains(const planet *world, double width, double above) {
    enum { PATCHES = 40 };
    double hollows[PATCHES], wet[PATCHES];
    for (int k = 0; k < PATCHES; k++) {
        drainage_survey found = survey_at(world, draw_above(world, above), width);
        hollows[k] = found.hollow_share;
        wet[k] = found.wet_share;
    }
    assert_at_most(percentile(hollows, PATCHES, 0.5), 0.01);
    assert_at_most(percentile(hollows, PATCHES, 1), 0.05);
    assert_at_most(percentile(wet, PATCHES, 0.5), 0.02);
}

static void land_drains_at_every_scale(void **state) {
    const double widths[] = {2000, 15000, 150000};
    for (int k = 0; k < COUNT_OF(widths); k++)
        assert_drains(earthlike(), widths[k], 0);
    assert_drains(small_world(), 500, 10);
}

static void noise_drains_without_a_sea(void **state) {
    planet *world = make_planet("'radius':1e6,'regions':{'count':20000},'terrain':[{'type':'fbm','"
                                "amplitude':4000},{'type':'valleys'}]");
    assert_drains(world, 15000, 0);
    planet_destroy(world);
}

// Without valleys the same measure finds the pits, so it is able to.
static void eroded_noise_does_not_drain(void **state) {
    enum { PATCHES = 9 };
    const planet *world = sample_planet(SAMPLE_PLANETS - 4);
    double hollows[PATCHES];
    for (int k = 0; k < PATCHES; k++)
        hollows[k] = survey_at(world, draw_above(world, 500), 15000).hollow_share;
    assert_at_most(0.03, percentile(hollows, PATCHES, 0.5));
}

// Real ranges have one to two kilometres of relief within 15 km.
static void mountains_have_relief(void **state) {
    enum { PATCHES = 21 };
    double relief[PATCHES];
    for (int k = 0; k < PATCHES; k++)
        relief[k] = survey_at(earthlike(), draw_above(earthlike(), 2500), 15000).relief;
    assert_near(percentile(relief, PATCHES, 0.5), 1500, 700);
}

static void many_pads_are_level(void **state) {
    enum { PADS = 600, PAD_SIDE = 26 }; // 30 m on the grid of level 15
    const terrain *ground = &earthlike()->ground;
    int level = 0;
    for (int dry = 0; dry < PADS;) {
        window area =
            square_around(ground, draw_above(earthlike(), 0), 15 + PD_TILE_DEPTH, PAD_SIDE);
        heightfield pad = synthesise(ground, area, WANT_WATER, fresh_scratch());
        if (pad.about.water[0] > pad.height[0])
            continue;
        dry++;
        level += percentile(pad.height, PAD_SIDE * PAD_SIDE, 1) - pad.height[0] <= 0.5;
    }
    assert_at_most(0.15 * PADS, level);
}

static double height_at(const terrain *ground, pd_vec3 direction, int depth) {
    return probe_ground(ground, direction, depth, fresh_scratch()).height;
}

static void high_ground_keeps_its_mean_height(void **state) {
    enum { POINTS = 500, FIRST = 4 + PD_TILE_DEPTH, LAST = 15 + PD_TILE_DEPTH };
    const terrain *ground = &earthlike()->ground;
    double error[LAST + 1] = {}, from_below = 0;
    for (int k = 0; k < POINTS; k++) {
        pd_vec3 direction = draw_above(earthlike(), 1500);
        double finest = height_at(ground, direction, terrain_finest_depth(ground));
        for (int depth = FIRST; depth <= LAST; depth++)
            error[depth] += (height_at(ground, direction, depth) - finest) / POINTS;
        from_below += (height_at(ground, direction, GEOGRAPHY_DEPTH) - finest) / POINTS;
    }
    for (int depth = FIRST; depth <= LAST; depth++)
        assert_near(error[depth], 0, pd_spacing(ground->shape, depth) / 10);
    assert_near(from_below, 0, 200);
}

// On the finest grid a brook is wet along its middle, and its water falls downstream. That may fail
// in one place in five hundred: in the narrowest gorges, and beside a steep tributary.
static void assert_streams_fall(const planet *world, double above) {
    enum { STREAMS = 2000 };
    const terrain *ground = &world->ground;
    const valley_plan *plan = valleys_of(ground);
    int finest = terrain_finest_depth(ground), coarse = plan->trunk_depth + plan->last_octave;
    arena scratch = arena_create();
    int faults = 0;
    for (int tried = 0; tried < STREAMS; arena_rewind(&scratch, 0)) {
        window wide = square_around(ground, draw_above(world, above), coarse, 33);
        piece_list near = pieces_of_water(plan, wide, plan->least_flow, &scratch);
        if (near.count == 0)
            continue;
        pd_vec3 start = near.at[draw_below(near.count)].at[0];
        near = pieces_of_water(plan, square_around(ground, start, finest, 65), plan->least_flow,
                               &scratch);
        for (const stream_piece *p = near.at; p < near.at + min_int(near.count, 1); p++) {
            if (p->bed[1] <= ground->sea_level || p->flow[0] <= 1.1 * plan->least_flow)
                continue;
            tried++;
            double upper = probe_ground(ground, p->at[0], finest, fresh_scratch()).water;
            double lower = probe_ground(ground, p->at[1], finest, fresh_scratch()).water;
            // Water backs up a little where streams meet. A dry point has NaN, and fails too.
            faults += !(lower <= upper + channel_depth(valley_half_width(plan, p->flow[1])) / 10);
            assert_at_most(p->flow[0], p->flow[1]);
        }
    }
    arena_destroy(&scratch);
    assert_at_most(faults, STREAMS / 500.0);
}

static void streams_are_wet_and_run_downhill(void **state) {
    assert_streams_fall(earthlike(), 0);
    assert_streams_fall(earthlike(), 2000);
    assert_streams_fall(small_world(), 0);
}

// Water is held if no dry sample beside it is lower. Brooks that tumble in from above are left out.
static void rivers_stay_within_their_banks(void **state) {
    const terrain *ground = &earthlike()->ground;
    const river_network *rivers = earthlike()->rivers;
    for (int round = 0; round < 200; round++) {
        const reach *r = &rivers->reaches[draw_below(rivers->count)];
        pd_vec3 middle;
        assert_true(rivers->locate(ground, r, draw(0, 0.5), &middle, fresh_scratch()));
        int depth = depth_for(ground, r->half_width[0] / 12), wet = 0;
        double level = probe_ground(ground, middle, depth, fresh_scratch()).water;
        heightfield s = synthesise(ground, square_around(ground, middle, depth, SIDE), WANT_WATER,
                                   fresh_scratch());
        for (int k = SIDE + 1; k < SAMPLES - SIDE - 1; k++) {
            if (!(s.about.water[k] > s.height[k] && s.about.water[k] <= level) ||
                k % SIDE % (SIDE - 1) == 0)
                continue;
            wet++;
            const int beside[] = {k - 1, k + 1, k - SIDE, k + SIDE};
            for (const int *n = beside; n < beside + COUNT_OF(beside); n++)
                if (s.about.water[*n] <= s.height[*n])
                    assert_at_most(s.about.water[k],
                                   s.height[*n] + pd_spacing(ground->shape, depth) / 4);
        }
        assert_at_most(SAMPLES / 50.0, wet);
    }
}

// A lake floods a disc, so around that disc the ground or a stream must be as high as its water.
static void lakes_are_level_and_held_by_their_shores(void **state) {
    enum { LAKES = 30, BEARINGS = 100 };
    const terrain *ground = &earthlike()->ground;
    const valley_plan *plan = valleys_of(ground);
    assert_at_most(LAKES, plan->lake_count);
    for (int k = 0; k < LAKES; k++) {
        const lake *l = &plan->lakes[draw_below(plan->lake_count)];
        for (int depth = plan->trunk_depth + plan->last_octave;
             depth <= terrain_finest_depth(ground); depth += 3)
            assert_near(probe_ground(ground, l->at, depth, fresh_scratch()).water, l->level, 1e-6);
        for (int n = 0; n < BEARINGS; n++) {
            pd_vec3 out = pd_unit(pd_cross(l->at, draw_direction()));
            pd_vec3 rim = pd_unit(pd_along(l->at, out, 1.001 * l->radius / ground->shape.radius));
            contact found = probe_ground(ground, rim, 16 + PD_TILE_DEPTH, fresh_scratch());
            assert_at_most(l->level, fmax(found.height, found.water) + 1);
        }
    }
}

// A thread keeps the network that it has made, and a window must not show what was kept.
static void a_window_is_the_same_whatever_was_made_before(void **state) {
    const planet *worlds[] = {earthlike(), small_world(), sample_planet(SAMPLE_PLANETS - 2)};
    for (int k = 0; k < 150; k++) {
        const terrain *ground = &worlds[k % 3]->ground;
        int depth = GEOGRAPHY_DEPTH + draw_below(terrain_finest_depth(ground) - GEOGRAPHY_DEPTH);
        window area = square_around(ground, draw_above(worlds[k % 3], 0), depth, SIDE);
        arena *scratch = fresh_scratch();
        heightfield whole = synthesise(ground, area, WANT_LOOK, scratch);
        for (int n = 0; n < 12; n++) {
            if (n % 2)
                probe_ground(&worlds[(k + 1) % 3]->ground, draw_direction(), 14, scratch);
            window part = {.face = area.face,
                           .depth = depth,
                           .i = area.i + draw_below(SIDE - 3),
                           .j = area.j + draw_below(SIDE - 3),
                           .columns = 1 + draw_below(3),
                           .rows = 1 + draw_below(3)};
            heightfield alone = synthesise(ground, part, (want)(n % 3), scratch);
            int at = heightfield_index(&whole, part.i, part.j);
            assert_near(alone.height[0], whole.height[at], 0);
            if (alone.about.water)
                assert_memory_equal(alone.about.water, &whole.about.water[at], sizeof(double));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(land_drains_at_every_scale),
        cmocka_unit_test(noise_drains_without_a_sea),
        cmocka_unit_test(eroded_noise_does_not_drain),
        cmocka_unit_test(mountains_have_relief),
        cmocka_unit_test(many_pads_are_level),
        cmocka_unit_test(high_ground_keeps_its_mean_height),
        cmocka_unit_test(streams_are_wet_and_run_downhill),
        cmocka_unit_test(rivers_stay_within_their_banks),
        cmocka_unit_test(lakes_are_level_and_held_by_their_shores),
        cmocka_unit_test(a_window_is_the_same_whatever_was_made_before),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
