// The edges of the network that water would follow, and how each is split in two and bent.
#ifndef STREAMS_H
#define STREAMS_H

#include "server/terrain/valleys/nodes.h"

// A stream is wide once its half width passes this many of its octave's edges. Its water is drawn
// from that octave, since the finer ones near a bank may not reach its middle.
constexpr float WIDE_IN_EDGES = 0.12f;
enum { NEVER_WIDE = -1 };
// Water that is drawn from a coarser octave bends by at most this many edges at each split. A wide
// stream's nodes keep to that too, so that they lie in its water.
constexpr float MAX_WATER_BEND = 0.125f;

// A valley from one node down to the next, with or without water.
typedef struct stream {
    const node *upper, *lower;
    // At the upper end and at the lower.
    float3 heading[2];
    float area[2], flow[2];

    // These two are those of its younger end.
    float3 gradient;
    float stretch;

    float turn;    // 1 if it would loop to the left, -1 to the right, or 0
    int wide_from; // the octave at which it, or what it is part of, became wide; or NEVER_WIDE
    struct stream *halves; // the upper and the lower, or null until it is split
} stream;

stream stream_of_trunk(const valley_plan *plan, const node *upper, const node *lower);
stream stream_from_source(const node *source, const node *receiver);

// Fills in the node in the middle of a stream, which runs from `around->a`, and the two halves.
// They belong to the octave of this index.
void stream_split(const valley_plan *plan, int index, const stream *whole, diamond *around,
                  node *middle, stream halves[2]);

// A piece of stream that is about to be split.
typedef struct {
    const float3 *heading; // at its two ends
    float3 left;
    float length, half_width, gradient, turn;
    float winding; // from 0 for a long piece to 1 for one as short as the spurs beside it
    float plain;   // how far its floor extends
    float random;  // from -1 to 1
} stream_chord;

// How far to the left of the chord's middle the stream runs, for a smooth curve and no more.
float stream_curve(stream_chord c);

// What wandering and meanders add to that.
float stream_wander(const valley_plan *plan, stream_chord c);

// The heading in the middle of a curve, given those at its ends and that of its chord.
float3 stream_middle_heading(const float3 heading[2], float3 along);

#endif
