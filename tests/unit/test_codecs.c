// .ptile, zlib streams and numbers as text: round trips, and bad bytes.
#include "tests/unit/support.h"

#include "server/base/deflate.h"
#include "server/encode/ptile.h"
#include "server/terrain/core/synthesis.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

static pd_heights decoded;
static double made[PD_TILE_SAMPLES];

static buffer assert_round_trip(pd_tile tile, const double *heights, double step, arena *scratch) {
    buffer file = {};
    ptile_encode(tile, heights, step, &file, scratch);
    assert_null(pd_ptile_decode(file.bytes, file.size, &decoded));
    assert_true(pd_tile_equal(decoded.tile, tile));
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        assert_near(pd_heights_at(&decoded, k % PD_TILE_SIDE, k / PD_TILE_SIDE), heights[k], 0);
    return file;
}

static void terrain_survives_ptile(void **state) {
    for (int round = 0; round < 12 * SAMPLE_PLANETS; round++) {
        const terrain *ground = sample_ground(round % SAMPLE_PLANETS);
        arena *scratch = fresh_scratch();
        pd_tile tile = draw_tile(draw_below(ground->max_level + 1));
        window area = window_of_tile(tile, PD_TILE_DEPTH);
        free(assert_round_trip(tile, synthesise(ground, area, WANT_HEIGHT, scratch).height,
                               pd_height_step(ground->shape, area.depth), scratch)
                 .bytes);
    }
}

static void any_noise_survives_ptile(void **state) {
    for (int bits = 0; bits <= 31; bits++) {
        double base = floor(draw(-0x1p42, 0x1p42)), step = 0x1p-18;
        for (int k = 0; k < PD_TILE_SAMPLES; k++)
            made[k] = (base + floor(draw(0, ldexp(1, bits)))) * step;
        free(assert_round_trip(draw_tile(PD_MAX_LEVEL), made, step, fresh_scratch()).bytes);
    }
}

#define FROZEN "tests/unit/version-1.ptile"

// The height in steps of the tile that FROZEN holds.
static int frozen_height(int column, int row) {
    return -70000 + column * row / 64 + 300 * (column == 200 && row == 9);
}

static void version_1_files_keep_opening(void **state) {
    buffer file = read_fixture(FROZEN);
    assert_null(pd_ptile_decode(file.bytes, file.size, &decoded));
    assert_true(pd_tile_equal(decoded.tile, (pd_tile){4, 9, 300, 17}));
    for (int row = 0; row < PD_TILE_SIDE; row++)
        for (int column = 0; column < PD_TILE_SIDE; column++)
            assert_near(pd_heights_at(&decoded, column, row), frozen_height(column, row) * 0.25, 0);
    free(file.bytes);
}

static void bad_ptiles_are_refused(void **state) {
    buffer file = read_fixture(FROZEN);
    for (size_t size = 0; size < file.size; size += size < 100 || size + 100 > file.size ? 1 : 37)
        assert_non_null(pd_ptile_decode(file.bytes, size, &decoded));
    const size_t checked[] = {0, 4, 5, 6, 7, 11, 15, 23, 48, file.size / 2, file.size - 1};
    for (int k = 0; k < COUNT_OF(checked); k++) {
        file.bytes[checked[k]] ^= 0x40;
        assert_non_null(pd_ptile_decode(file.bytes, file.size, &decoded));
        file.bytes[checked[k]] ^= 0x40;
    }
    buffer_text(&file, "!");
    assert_non_null(pd_ptile_decode(file.bytes, file.size, &decoded));
    free(file.bytes);
}

static void zlib_reads_every_stream(void **state) {
    static const size_t sizes[] = {0, 1, 2, 9, 300, 65535, 65536, 131070, 400001};
    for (int round = 0; round < 6 * COUNT_OF(sizes); round++) {
        arena *scratch = fresh_scratch();
        size_t size = sizes[round / 6];
        uint8_t *plain = arena_take(scratch, size), *back = arena_take(scratch, size + 1);
        for (size_t k = 0; k < size; k++)
            plain[k] = (uint8_t)draw_below(round % 2 ? 256 : 3);
        buffer stream = {};
        deflate_zlib(plain, size, round % 3, &stream, scratch);
        uLongf inflated = size + 1;
        assert_int_equal(uncompress(back, &inflated, stream.bytes, stream.size), Z_OK);
        assert_int_equal(inflated, size);
        assert_memory_equal(back, plain, size);
        memset(back, 0, size);
        assert_true(inflate_zlib(stream.bytes, stream.size, back, size, scratch));
        assert_memory_equal(back, plain, size);
        assert_false(inflate_zlib(stream.bytes, stream.size, back, size + 1, scratch));
        assert_int_equal(crc_of(plain, size), crc32(0, plain, (uInt)size));
        free(stream.bytes);
    }
}

static void numbers_read_back(void **state) {
    buffer text = {};
    const double values[] = {0, -0.0004, 0.05, -12.5, 100, 0.9996};
    for (int k = 0; k < COUNT_OF(values); k++) {
        buffer_decimal(&text, values[k], 3);
        buffer_format(&text, " ");
    }
    assert_string_equal(text.bytes, "0 0 0.05 -12.5 100 1 ");
    for (int round = 0; round < 2000; round++) {
        double value = draw(-1, 1) * pow(10, draw(-6, 9));
        int decimals = draw_below(7);
        text.size = 0;
        buffer_decimal(&text, value, decimals);
        buffer_text(&text, " ");
        buffer_number(&text, value);
        buffer_format(&text, " ");
        char *next;
        assert_near(strtod((char *)text.bytes, &next), value, 0.7 * pow(10, -decimals));
        assert_near(strtod(next, nullptr), value, 0);
    }
    free(text.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terrain_survives_ptile),       cmocka_unit_test(any_noise_survives_ptile),
        cmocka_unit_test(version_1_files_keep_opening), cmocka_unit_test(bad_ptiles_are_refused),
        cmocka_unit_test(zlib_reads_every_stream),      cmocka_unit_test(numbers_read_back),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
