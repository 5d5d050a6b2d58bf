// The .ptile format: one tile's heights, exact and compact. docs/ptile.md specifies it.
#ifndef PD_PTILE_H
#define PD_PTILE_H

#include "tile.h"

#include <stddef.h>

PD_BEGIN_C

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "planetd's formats are little-endian, and it writes them straight from memory"
#endif

enum {
    PD_PTILE_VERSION = 1,
    PD_PTILE_WEIGHTS = 7,
    PD_PTILE_WEIGHT_BITS = 6, // weights count 64ths
    PD_PTILE_MAX_PLANES = 4,
};

// A file is these 48 bytes, then one zlib stream of `planes` x PD_TILE_SAMPLES bytes.
typedef struct {
    char magic[4]; // "PTIL"
    uint8_t version, face, level, planes;
    uint32_t x, y;
    double step;  // metres
    int64_t base; // the first sample, in steps
    int16_t weights[PD_PTILE_WEIGHTS];
    uint16_t reserved;
} pd_ptile_header;

// A weight applies to the neighbour that lies this many samples before the one being predicted.
static inline int pd_ptile_tap(int weight) {
    return (weight + 2) / 3 * PD_TILE_SIDE + (weight + 2) % 3;
}

// The next two functions predict a sample in row 2 or later and column 2 or later. The first sums
// the neighbours in the rows above, so a decoder can run it for a whole row at once. The second
// takes that sum as `above`. All arithmetic wraps at 32 bits.
static inline uint32_t pd_ptile_weigh_above(const uint32_t *sample, const int16_t *weights) {
    uint32_t sum = 1 << (PD_PTILE_WEIGHT_BITS - 1);
    for (int k = 1; k < PD_PTILE_WEIGHTS; k++)
        sum += (uint32_t)weights[k] * sample[-pd_ptile_tap(k)];
    return sum;
}

static inline uint32_t pd_ptile_predict(uint32_t above, uint32_t before_left, uint32_t left,
                                        const int16_t *weights) {
    uint32_t total = 0;
    for (int k = 0; k < PD_PTILE_WEIGHTS; k++)
        total += (uint32_t)weights[k];
    uint32_t sum = above + (uint32_t)weights[0] * before_left - total * left;
    return left + (uint32_t)((int32_t)sum >> PD_PTILE_WEIGHT_BITS);
}

// Predicts the other samples as left + above - above-left, with 0 outside the tile.
static inline uint32_t pd_ptile_predict_border(const uint32_t *sample, int column, int row) {
    return (column ? sample[-1] : 0) + (row ? sample[-PD_TILE_SIDE] : 0) -
           (column && row ? sample[-PD_TILE_SIDE - 1] : 0);
}

// A decoded tile. A sample's height in metres is (base + offsets[257 row + column]) x step.
typedef struct {
    pd_tile tile;
    double step;
    int64_t base;
    int32_t offsets[PD_TILE_SAMPLES];
} pd_heights;

// Decodes a .ptile file, and is safe on any bytes. Returns NULL, or a static error message.
const char *pd_ptile_decode(const void *bytes, size_t size, pd_heights *out);

// The height in metres at a column and a row, each from 0 to PD_TILE_CELLS.
static inline double pd_heights_at(const pd_heights *heights, int column, int row) {
    return ((double)heights->base + heights->offsets[row * PD_TILE_SIDE + column]) * heights->step;
}

PD_END_C

#endif
