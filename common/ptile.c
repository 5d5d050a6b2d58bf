#include "common/ptile.h"

#include "common/simd.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static_assert(sizeof(pd_ptile_header) == 48, "the header has no padding");

static const char *check_header(const pd_ptile_header *header) {
    if (memcmp(header->magic, "PTIL", sizeof header->magic) != 0)
        return "not a .ptile";
    if (header->version != PD_PTILE_VERSION)
        return "a .ptile version that this program does not know";
    if (header->face >= PD_FACES || header->level > PD_MAX_LEVEL ||
        (header->x | header->y) >> header->level || header->planes < 1 ||
        header->planes > PD_PTILE_MAX_PLANES || !(header->step > 0 && header->step <= 1))
        return "a damaged .ptile header";
    return nullptr;
}

// The predictor needs this many rows above a sample, and columns to its left.
enum { BORDER = 2 };

// How many samples at the start of a row use pd_ptile_predict_border.
PD_INLINE int border_columns(int row) {
    return row < BORDER ? PD_TILE_SIDE : BORDER;
}

// Turns a row's residuals into offsets.
PD_INLINE void reconstruct_row(pd_ptile_header header, int row, uint32_t *samples) {
    int column = 0;
    for (; column < border_columns(row); column++)
        samples[column] += pd_ptile_predict_border(samples + column, column, row);
    uint32_t above[PD_TILE_SIDE], before_left = samples[0], left = samples[1];
    for (int k = column; k < PD_TILE_SIDE; k++)
        above[k] = pd_ptile_weigh_above(samples + k, header.weights);
    for (; column < PD_TILE_SIDE; column++) {
        samples[column] += pd_ptile_predict(above[column], before_left, left, header.weights);
        before_left = left;
        left = samples[column];
    }
}

// Joins the byte planes into zigzag codes, and decodes those into offsets.
PD_KERNEL(reconstruct, (const pd_ptile_header *header, const uint8_t *planes, uint32_t *samples),
          (header, planes, samples)) {
    for (int row = 0; row < PD_TILE_SIDE; row++, planes += PD_TILE_SIDE, samples += PD_TILE_SIDE) {
        uint32_t codes[PD_TILE_SIDE] = {};
        for (int plane = 0; plane < header->planes; plane++)
            for (int k = 0; k < PD_TILE_SIDE; k++)
                codes[k] |= (uint32_t)planes[plane * PD_TILE_SAMPLES + k] << 8 * plane;
        for (int k = 0; k < PD_TILE_SIDE; k++)
            samples[k] = codes[k] >> 1 ^ -(codes[k] & 1);
        reconstruct_row(*header, row, samples);
    }
}

const char *pd_ptile_decode(const void *bytes, size_t size, pd_heights *out) {
    pd_ptile_header header;
    if (size < sizeof header)
        return "too short for a .ptile";
    memcpy(&header, bytes, sizeof header);
    const char *error = check_header(&header);
    if (error)
        return error;

    uLong expected = (uLong)header.planes * PD_TILE_SAMPLES, inflated = expected;
    uLong consumed = size - sizeof header;
    uint8_t *planes = malloc(expected);
    if (!planes)
        return "out of memory";
    bool intact =
        uncompress2(planes, &inflated, (const Bytef *)bytes + sizeof header, &consumed) == Z_OK &&
        inflated == expected && consumed == size - sizeof header;
    if (intact) {
        out->tile = (pd_tile){
            .face = header.face, .level = header.level, .x = (int)header.x, .y = (int)header.y};
        out->step = header.step;
        out->base = header.base;
        reconstruct(&header, planes, (uint32_t *)out->offsets);
    }
    free(planes);
    return intact ? nullptr : "a truncated or damaged .ptile";
}
