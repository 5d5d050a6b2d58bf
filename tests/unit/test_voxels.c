// Chunks weld, bounds never hide a surface, and skirts cover the step between levels.
#include "tests/unit/support.h"

#include "server/mesh/chunk_model.h"
#include "server/terrain/caves/density_bounds.h"
#include "server/terrain/core/bounds.h"
#include "server/terrain/planet/occupied_chunks.h"
#include "server/terrain/query/raycast.h"

enum { SIDE = PD_CHUNK_SIDE, CAVE_PLANETS = 6 };

static const planet *cave_planet(int index) {
    static const char *const definitions[CAVE_PLANETS] = {
        "'radius':1000,'terrain':[{'type':'fbm','wavelength':700,'amplitude':70},{'type':'caves'}]",
        "'sea_level':0,'regions':{'count':9000},'terrain':[{'type':'plates'},{'type':'erosion'},"
        "{'type':'rivers'},{'type':'caves'}]",
        "'radius':500,'mapping':'normalized','terrain':[{'type':'caves','wavelength':900,"
        "'amplitude':400,'tunnels':0}]",
        "'radius':4000,'polar_radius':2500,'mapping':'s2','terrain':[{'type':'caves',"
        "'threshold':9,'plane_height':-300,'plane_lat':35,'plane_lon':45,'depth':300}]",
        "'radius':20000,'sea_level':0,'terrain':[{'type':'plates','land':0.7},{'type':'valleys'},"
        "{'type':'caves'}]",
        // Whole planes of samples lie exactly on the threshold.
        "'radius':100,'terrain':[{'type':'caves','amplitude':0,'ledges':0}]",
    };
    static planet *planets[CAVE_PLANETS];
    if (!planets[index])
        planets[index] = make_planet("%s", definitions[index]);
    return planets[index];
}

typedef struct {
    pd_vec3 ends[2]; // in the order of their bytes
    pd_vec3 normal;  // at the first
    int turn;        // 1 if the triangle runs from the first to the second, and otherwise -1
} edge;

static void add_edge(buffer *edges, const pd_vec3 ends[2], const pd_vec3 normals[2]) {
    int order = memcmp(&ends[0], &ends[1], sizeof *ends); // NOLINT: the bits are what must match
    assert_int_not_equal(order, 0);
    buffer_append(
        edges, &(edge){{ends[order > 0], ends[order < 0]}, normals[order > 0], order < 0 ? 1 : -1},
        sizeof(edge));
}

static int by_ends(const void *a, const void *b) {
    return memcmp(a, b, sizeof(pd_vec3[2]));
}

// Every edge within `within` of a direction has one triangle on each side. Returns their number.
static int assert_paired(buffer *edges, pd_shape shape, pd_vec3 direction, double within) {
    edge *all = must(edges->bytes);
    int count = (int)(edges->size / sizeof *all), checked = 0;
    qsort(all, (size_t)count, sizeof *all, by_ends);
    for (int k = 0, next = 0; k < count; k = next) {
        while (next < count && by_ends(&all[k], &all[next]) == 0)
            next++;
        if (pd_distance(pd_position_to_geodetic(shape, all[k].ends[0]).direction, direction) >
            within)
            continue;
        assert_int_equal(next - k, 2);
        assert_int_equal(all[k].turn + all[k + 1].turn, 0);
        assert_near(pd_distance(all[k].normal, all[k + 1].normal), 0, 2 * NORMAL_GRAIN);
        checked++;
    }
    free(edges->bytes);
    return checked;
}

static void test_any_field_gives_a_closed_surface(void **state) {
    static float density[PD_CHUNK_SAMPLES];
    static pd_isosurface found;
    for (int round = 0; round < 3; round++) {
        for (int k = 0; k < PD_CHUNK_SAMPLES; k++) {
            bool inner = k % SIDE % (SIDE - 1) && k / SIDE % SIDE % (SIDE - 1) &&
                         k / (SIDE * SIDE) % (SIDE - 1);
            density[k] = inner ? (float)(draw_below(3 + round) - 1) : 0;
        }
        pd_isosurface_extract(&(pd_field){density, {SIDE, SIDE, SIDE}, {1, SIDE, SIDE * SIDE}},
                              &found);
        buffer edges = {};
        double enclosed = 0;
        for (int k = 0; k < found.index_count; k += 3) {
            pd_vec3 corners[4] = {{0}};
            for (int c = 0; c < 4; c++) {
                pd_crossing at = found.crossings[found.indices[k + c % 3]];
                double t = pd_crossing_fraction(density[at.solid], density[at.empty]);
                for (int end = 0; end < 2; end++) {
                    div_t column = div(end ? at.empty : at.solid, SIDE),
                          row = div(column.quot, SIDE);
                    corners[c] = pd_along(corners[c], (pd_vec3){column.rem, -row.rem, row.quot},
                                          end ? t : 1 - t);
                }
            }
            for (int c = 0; c < 3; c++)
                add_edge(&edges, corners + c, (pd_vec3[2]){{0}});
            enclosed += pd_dot(corners[0], pd_cross(corners[1], corners[2])) / 6;
        }
        assert_at_most(100000, assert_paired(&edges, (pd_shape){1, 1}, (pd_vec3){1, 0, 0}, 3));
        assert_at_most(0.2 * PD_CHUNK_SAMPLES, enclosed);
    }
}

static void add_column(const planet *world, pd_tile tile, buffer *edges) {
    shell_list shells = shells_of_tile(world, tile, fresh_scratch());
    for (int s = 0; s < shells.count; s++) {
        pd_chunk chunk = {tile, shells.at[s]};
        model m = chunk_model(world->caves, chunk, (mesh_options){}, fresh_scratch());
        pd_box box = pd_chunk_box(world->ground.shape, chunk, world->min_height, world->max_height);
        for (int k = 0; k < m.ground.index_count; k++) {
            pd_vec3 ends[2], normals[2];
            for (int end = 0; end < 2; end++) {
                uint32_t vertex = m.ground.indices[k - k % 3 + (k + end) % 3];
                ends[end] = pd_add(m.origin, floats_to_vec3(m.ground.positions[vertex]));
                normals[end] = floats_to_vec3(m.ground.normals[vertex]);
            }
            assert_near(pd_box_distance(&box, ends[0]), 0, 0);
            add_edge(edges, ends, normals);
        }
    }
    free(shells.at);
}

// The columns that meet at the top left corner of a tile, which are three at a cube corner.
static void weld_around(const planet *world, pd_tile tile) {
    pd_neighbour top = pd_tile_neighbour(tile, PD_TOP);
    pd_tile left = pd_tile_neighbour(tile, PD_LEFT).tile;
    pd_tile across = pd_tile_neighbour(top.tile, (PD_LEFT + top.rotation) % PD_SIDES).tile;
    const pd_tile tiles[] = {tile, top.tile, left, across};
    buffer edges = {};
    for (int k = 0; k < (pd_tile_equal(across, left) ? 3 : 4); k++)
        add_column(world, tiles[k], &edges);
    pd_vec3 corner = pd_face_to_direction(world->ground.shape.mapping, pd_tile_to_face(tile, 0, 0));
    assert_at_most(500,
                   assert_paired(&edges, world->ground.shape, corner, ldexp(0.7, -tile.level)));
}

static void test_chunks_weld_across_shells_tiles_edges_and_corners(void **state) {
    for (int index = 0; index < CAVE_PLANETS; index++) {
        const planet *world = cave_planet(index);
        for (int level = terrain_finest_mesh(&world->ground);
             level > terrain_finest_mesh(&world->ground) - 9; level -= 4) {
            if (level < 1)
                break;
            weld_around(world, (pd_tile){draw_below(PD_FACES), level});
            weld_around(world, edge_tile(draw_below(PD_FACES), PD_TOP, level, 1 << (level - 1)));
            weld_around(world, draw_tile(level));
        }
        buffer edges = {};
        for (int face = 0; face < PD_FACES; face++)
            add_column(world, (pd_tile){face}, &edges);
        assert_at_most(10000, assert_paired(&edges, world->ground.shape, (pd_vec3){}, 2));
    }
}

static int solid_samples(const planet *world, pd_chunk chunk) {
    density_block r =
        density_block_sample(world->caves, block_of_chunk(chunk, PD_CHUNK_DEPTH), fresh_scratch());
    int solid = 0;
    for (int k = 0; k < PD_CHUNK_SAMPLES; k++)
        solid += r.density[k / (SIDE * SIDE) * r.stride + k % (SIDE * SIDE)] > 0;
    return solid;
}

// Walks down among the chunks with a surface. Their siblings lie closest to one, which is where a
// bound would fail, for them or for an ancestor.
static void test_bounds_never_hide_a_surface(void **state) {
    for (int round = 0; round < 6 * CAVE_PLANETS; round++) {
        const planet *world = cave_planet(round % CAVE_PLANETS);
        pd_chunk parent = {draw_tile(0), -draw_below(2)};
        while (parent.tile.level < terrain_finest_mesh(&world->ground)) {
            pd_chunk mixed[PD_CHUNK_CHILDREN];
            int count = 0;
            for (int k = 0; k < PD_CHUNK_CHILDREN; k++) {
                pd_chunk child = pd_chunk_child(parent, k);
                int solid = solid_samples(world, child);
                pd_content real = solid == 0                  ? PD_EMPTY
                                  : solid == PD_CHUNK_SAMPLES ? PD_SOLID
                                                              : PD_MIXED;
                for (pd_chunk at = child; at.tile.level > child.tile.level - 4;
                     at = (pd_chunk){pd_tile_parent(at.tile), at.shell >> 1}) {
                    pd_content known = voxel_content(world->caves, at, fresh_scratch());
                    assert_true(known == PD_MIXED || known == real);
                    if (at.tile.level == 0)
                        break;
                }
                if (real == PD_MIXED)
                    mixed[count++] = child;
            }
            if (count == 0)
                break;
            parent = mixed[draw_below(count)];
            shell_list shells = shells_of_tile(world, parent.tile, fresh_scratch());
            assert_non_null(memmem(shells.at, (size_t)shells.count * sizeof(int), &parent.shell,
                                   sizeof parent.shell));
            free(shells.at);
        }
    }
}

// Storage follows the surface only if most of what bounds let through really has some.
static void test_few_listed_shells_are_hollow(void **state) {
    for (int index = 0; index < 2; index++) {
        const planet *world = cave_planet(index);
        int listed = 0, real = 0;
        for (int round = 0; round < 40; round++) {
            pd_tile tile = draw_tile(terrain_finest_mesh(&world->ground) - round % 4);
            shell_list shells = shells_of_tile(world, tile, fresh_scratch());
            for (int s = 0; s < shells.count; s++, listed++)
                real += solid_samples(world, (pd_chunk){tile, shells.at[s]}) % PD_CHUNK_SAMPLES > 0;
            free(shells.at);
        }
        assert_at_most(listed, 3 * real);
    }
}

// Wherever one level has air and the next has rock, that rock is shallow enough to be capped.
static void test_skirts_cover_the_step_between_levels(void **state) {
    for (int index = 0; index < CAVE_PLANETS; index++) {
        const planet *world = cave_planet(index);
        int first = world->caves->first_depth - PD_CHUNK_DEPTH, disputed = 0;
        for (int round = 0; round < 60; round++) {
            int level = first + round % (terrain_finest_mesh(&world->ground) - first);
            pd_tile tile = draw_tile(level + 1);
            shell_list shells = shells_of_tile(world, tile, fresh_scratch());
            pd_chunk chunk = {tile, shells.at[draw_below(shells.count)]};
            free(shells.at);
            arena *scratch = fresh_scratch();
            density_block fine =
                density_block_sample(world->caves, block_of_chunk(chunk, PD_CHUNK_DEPTH), scratch);
            density_block coarse = density_block_sample(
                world->caves, block_of_chunk(chunk, PD_CHUNK_DEPTH - 1), scratch);
            for (int k = 0, side = coarse.space.planes; k < side * side * side; k++) {
                int x = k % side, y = k / side % side, z = k / (side * side);
                float a = coarse.density[z * coarse.stride + y * side + x];
                float b = fine.density[2 * (z * fine.stride + y * SIDE + x)];
                if ((a > 0) == (b > 0))
                    continue;
                disputed++;
                assert_at_most(fmaxf(a, b), cave_skirt_density(world->caves, level + (b > 0)));
            }
        }
        assert_true(disputed > 0 || index == CAVE_PLANETS - 1);
    }
}

// Every fourth direction is a sample on a cube edge or corner.
static void test_the_top_is_where_a_ray_from_above_stops(void **state) {
    for (int round = 0; round < 60 * CAVE_PLANETS; round++) {
        const planet *world = cave_planet(round % CAVE_PLANETS);
        pd_grid_point rim = {draw_below(PD_FACES), 2, 0, draw_below(5)};
        pd_vec3 up =
            round % 4 ? draw_direction() : pd_grid_to_direction(world->ground.shape.mapping, rim);
        int level = draw_below(world->ground.max_level + 1);
        double above = world->max_height + 1;
        ray down = {pd_geodetic_to_position(world->ground.shape, up, above), pd_scale(up, -1),
                    INFINITY};
        assert_near(raycast_top(world->caves, level, up, fresh_scratch()),
                    above - raycast_caves(world->caves, level, down, fresh_scratch()).distance,
                    1e-6);
    }
}

static void test_clients_put_samples_where_the_daemon_does(void **state) {
    const planet *world = cave_planet(3);
    pd_chunk chunk = {draw_tile(2), -1};
    density_block r =
        density_block_sample(world->caves, block_of_chunk(chunk, PD_CHUNK_DEPTH), fresh_scratch());
    for (int round = 0; round < 100; round++) {
        int x = draw_below(SIDE), y = draw_below(SIDE), z = draw_below(SIDE - 1);
        int below = z * r.stride + y * SIDE + x;
        pd_vec3 middle = pd_scale(
            pd_add(density_block_point(&r, below), density_block_point(&r, below + r.stride)), 0.5);
        assert_near(
            pd_distance(pd_chunk_position(world->ground.shape, chunk, (pd_vec3){x, y, z + 0.5}),
                        middle),
            0, 1e-9);
    }
}

static void test_sdf_decoder_refuses_damage(void **state) {
    static struct {
        pd_sdf_header header;
        float density[PD_CHUNK_SAMPLES];
    } file = {{{'P', 'S', 'D', 'F'}, 1, 5, 3, PD_MIXED, 7, 2, -4}, {[PD_CHUNK_SAMPLES - 1] = 2.5f}};
    static pd_voxels out;
    assert_null(pd_sdf_decode(&file, sizeof file, &out));
    assert_true(pd_tile_equal(out.chunk.tile, (pd_tile){5, 3, 7, 2}) && out.chunk.shell == -4);
    assert_near(out.density[PD_CHUNK_SAMPLES - 1], 2.5, 0);
    for (size_t size = 0; size < sizeof file; size += 1 + size / 8)
        assert_non_null(pd_sdf_decode(&file, size, &out));
    file.header.x = 8;
    assert_non_null(pd_sdf_decode(&file, sizeof file, &out));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_field_gives_a_closed_surface),
        cmocka_unit_test(test_chunks_weld_across_shells_tiles_edges_and_corners),
        cmocka_unit_test(test_bounds_never_hide_a_surface),
        cmocka_unit_test(test_few_listed_shells_are_hollow),
        cmocka_unit_test(test_skirts_cover_the_step_between_levels),
        cmocka_unit_test(test_the_top_is_where_a_ray_from_above_stops),
        cmocka_unit_test(test_clients_put_samples_where_the_daemon_does),
        cmocka_unit_test(test_sdf_decoder_refuses_damage),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
