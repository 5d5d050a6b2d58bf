// Cuts a window into small blocks of samples, and finds the pieces of stream near each.
//
// Positions are in fixed point, and wrap around. So the difference between a sample and a piece is
// exact, and the same in every window, although it is then measured in floats.
#ifndef SAMPLE_BLOCKS_H
#define SAMPLE_BLOCKS_H

#include "server/terrain/valleys/stream_pieces.h"

enum { BLOCK_SAMPLES = 6 * PD_LANES, COPY_RUN = 8 };

// A piece, as a line that samples can be measured from. Near it, two of the planet's three axes are
// enough to place a point: those that are most nearly level there.
typedef struct {
    int axes[2];
    uint32_t start[2];
    float along[2], across[2]; // in metres for each unit of the fixed point
    float length;
    float3 heading, left; // unit vectors
    float reach;          // beyond this many metres it has no effect
    const stream_piece *piece;
} stream_line;

// A part of a window.
typedef struct {
    int column, row, columns, rows;
} block_extent;

typedef struct {
    block_extent extent;
    int count; // of its samples, with padding to whole vectors
    uint32_t position[3][BLOCK_SAMPLES + COPY_RUN];
    const stream_line *const *near; // in the order of the pieces
    int near_count;
} sample_block;

typedef struct {
    float (*reach)(const stream_piece *piece, void *context);
    void (*visit)(const sample_block *block, void *context); // for each block that has any near
    void *context;
} block_visitor;

// The positions of a window's samples.
typedef struct {
    window area;
    double scale; // units to the planet's radius
    uint32_t *position[3];
} sample_grid;

sample_grid sample_grid_make(const valley_plan *plan, window area, arena *scratch);

void sample_blocks_visit(const valley_plan *plan, const sample_grid *grid, piece_list pieces,
                         block_visitor visitor, arena *scratch);

// Copies a value for each sample of a block into an array of the window's, `stride` to a row.
void sample_block_store(const sample_block *b, const float *values, int stride, float *all);

// Where a point is, relative to the nearest point of a line.
typedef struct {
    float distance_squared;
    float down;           // metres from its start to that point
    float beyond, across; // in metres, downstream and to the left
} line_position;

// The point's coordinates are along the line's two axes.
PD_INLINE line_position stream_line_locate(const stream_line *line, uint32_t first,
                                           uint32_t second) {
    float x = (float)(int32_t)(first - line->start[0]),
          y = (float)(int32_t)(second - line->start[1]);
    float along = x * line->along[0] + y * line->along[1];
    float across = x * line->across[0] + y * line->across[1];
    float nearest = pd_clamp(along, 0, line->length), beyond = along - nearest;
    return (line_position){.distance_squared = across * across + beyond * beyond,
                           .beyond = beyond,
                           .across = across,
                           .down = nearest};
}

#endif
