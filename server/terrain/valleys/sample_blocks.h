// Cuts a window into small blocks of samples, and finds the pieces of stream near each.
//
// Positions are in fixed point, and wrap around. So the difference between a sample and a piece is
// exact, and the same in every window, although it is then measured in floats.
#ifndef SAMPLE_BLOCKS_H
#define SAMPLE_BLOCKS_H

#include "server/terrain/valleys/stream_pieces.h"

enum { BLOCK_SAMPLES = 5 * PD_LANES };

// A piece, as a line that samples can be measured from.
typedef struct {
    uint32_t start[3];
    float3 along, across; // in metres for each unit of the fixed point
    float length, inverse_length;
    float reach; // beyond this many metres it has no effect
    const stream_piece *piece;
} stream_line;

typedef struct {
    int column, row, columns, rows; // within the window
    int count;                      // of its samples, with padding to whole vectors
    uint32_t position[3][BLOCK_SAMPLES];
    const stream_line *const *near; // in the order of the pieces
    int near_count;
} sample_block;

typedef struct {
    float (*reach)(const stream_piece *piece, void *context);
    void (*visit)(const sample_block *block, void *context); // for each block that has any near
    void *context;
} block_visitor;

void sample_blocks_visit(const valley_plan *plan, window area, piece_list pieces,
                         block_visitor visitor, arena *scratch);

// Copies a value for each sample of a block into an array of the window's, `stride` to a row.
static inline void sample_block_store(const sample_block *b, const float *values, int stride,
                                      float *all) {
    for (ptrdiff_t row = 0; row < b->rows; row++)
        for (int k = 0; k < b->columns; k++)
            all[(b->row + row) * stride + b->column + k] = values[row * b->columns + k];
}

// Where a point is, relative to the nearest point of a line.
typedef struct {
    float distance_squared;
    float fraction;       // of the way down the line
    float beyond, across; // in metres, downstream and to the left
} line_position;

PD_INLINE line_position stream_line_locate(const stream_line *line, uint32_t x, uint32_t y,
                                           uint32_t z) {
    float3 apart = {(float)(int32_t)(x - line->start[0]), (float)(int32_t)(y - line->start[1]),
                    (float)(int32_t)(z - line->start[2])};
    float along = float3_dot(apart, line->along), across = float3_dot(apart, line->across);
    float nearest = pd_clamp(along, 0, line->length), beyond = along - nearest;
    return (line_position){.distance_squared = across * across + beyond * beyond,
                           .beyond = beyond,
                           .across = across,
                           .fraction = nearest * line->inverse_length};
}

#endif
