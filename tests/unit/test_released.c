// Tiles that release 0.1.0 made from the planet.json beside them. Never make them again.
#include "tests/unit/support.h"

#include "common/chunk.h"
#include "common/ptile.h"

#define FOLDER "tests/fixtures/0.1.0/"

static const pd_tile tile = {.face = 4, .level = 3, .x = 5, .y = 2};

// The expected heights are those of the release's .f32 of the same tile.
static void a_released_ptile_decodes(void **state) {
    static pd_heights decoded;
    buffer file = read_fixture(FOLDER "height.ptile");
    assert_null(pd_ptile_decode(file.bytes, file.size, &decoded));
    free(file.bytes);
    assert_true(pd_tile_equal(decoded.tile, tile));
    assert_near(pd_heights_at(&decoded, 0, 0), 0.50390625, 0);
    assert_near(pd_heights_at(&decoded, 256, 0), -0.029296875, 0);
    assert_near(pd_heights_at(&decoded, 0, 256), 1.12890625, 0);
    double sum = 0;
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        sum += pd_heights_at(&decoded, k % PD_TILE_SIDE, k / PD_TILE_SIDE);
    assert_near(sum, 22283.783203125, 0);
}

static void a_released_sdf_decodes(void **state) {
    enum { ROW = PD_CHUNK_SIDE, PLANE = PD_CHUNK_SIDE * PD_CHUNK_SIDE };
    static pd_voxels decoded;
    buffer file = read_fixture(FOLDER "voxel.sdf");
    assert_null(pd_sdf_decode(file.bytes, file.size, &decoded));
    free(file.bytes);
    assert_true(pd_tile_equal(decoded.chunk.tile, tile));
    assert_int_equal(decoded.chunk.shell, -1);
    assert_int_equal(decoded.content, PD_MIXED);
    assert_near(decoded.density[0], 87.75, 0);
    assert_near(decoded.density[PD_CHUNK_CELLS], 100.46875, 0);
    assert_near(decoded.density[PD_CHUNK_CELLS * ROW], 82.828125, 0);
    assert_near(decoded.density[PD_CHUNK_CELLS * PLANE], 1.328125, 0);
    int solid = 0;
    for (int k = 0; k < PD_CHUNK_SAMPLES; k++)
        solid += decoded.density[k] > 0;
    assert_int_equal(solid, 33731);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_released_ptile_decodes),
        cmocka_unit_test(a_released_sdf_decodes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
