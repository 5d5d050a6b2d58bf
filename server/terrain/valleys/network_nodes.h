// The nodes of the valley network and the streams between them, and the rules that make a new node
// between two older ones. These rules decide what the land looks like.
#ifndef NETWORK_NODES_H
#define NETWORK_NODES_H

#include "server/base/random.h"
#include "server/terrain/core/float3.h"
#include "server/terrain/valleys/valley_plan.h"

// A point on a valley's floor. It never moves once it is made. Lengths are in metres.
typedef struct node {
    pd_vec3 at;            // its direction
    uint64_t id;           // random, and the source of all its other random values
    float bed;             // its height
    float rim;             // of the lake that it lies in or beside, or -INFINITY
    float guide;           // the height of the layers below
    float relief, texture; // as for a trunk
    float stretch;     // the longest edge around it when it was made, over the mean of that octave
    float3 gradient;   // of the ground around it when it was made
    float area, flow;  // of the stream that leaves it
    float plain;       // how far it lies inside a floodplain; negative outside
    float plain_width; // from the river to the edge of that plain
    float wobble;      // noise of about -1 to 1, with detail at every octave
    int lake;          // that may flood it, or NO_LAKE
    int region;        // of a trunk's node

    // For a source, which is a node that did not start on an older stream. Null until it is routed.
    const struct node *receiver;
    struct stream *outflow;
} node;

// A new node lies at most this many of its octave's edges from the middle of the edge that it
// splits, and its stretch is at most STRETCH_GROWTH times that of an end. So each octave's
// influence lies within that of the one before.
constexpr float MAX_STRAY_IN_EDGES = 0.54f;
constexpr float STRETCH_GROWTH = 1.25f;

// A stream is wide once its half width passes this many of its octave's edges. Its water is drawn
// from that octave, since the finer ones near a bank may not reach its middle.
constexpr float WIDE_IN_EDGES = 0.12f;
enum { NEVER_WIDE = -1 };

// A valley from one node down to the next, with or without water.
typedef struct stream {
    const node *upper, *lower;
    // At the upper end and at the lower.
    float3 heading[2];
    float3 gradient; // of the ground around it, as its younger end found that
    float area[2], flow[2];
    float stretch; // of its younger end
    float turn;    // 1 if it would meander to the left, and -1 to the right
    int wide_from; // the octave at which it, or what it is part of, became wide; or NEVER_WIDE
    struct stream *halves; // the upper and the lower, or null until it is split
} stream;

// The two triangles that share the edge from `a` to `b`. Seen along it, `left` is to the left.
typedef struct {
    const node *a, *b, *left, *right;
} diamond;

node node_of_trunk(const valley_plan *plan, int region);

// The trunk that leaves `upper`.
stream stream_of_trunk(const valley_plan *plan, const node *upper, const node *lower);

// A source in the middle of an edge that no stream follows. It is higher than one end at least.
node node_between(const valley_plan *plan, int octave, diamond around);

// Fills in the node in the middle of a stream, which runs from `around.a`, and the two halves.
void stream_split(const valley_plan *plan, int octave, const stream *whole, diamond around,
                  node *middle, stream halves[2]);

// The stream from a source to the neighbour that it drains to.
stream stream_from_source(const node *source, const node *receiver);

// A piece of stream that is about to be split.
typedef struct {
    const float3 *heading; // at its two ends
    float3 left;
    float length, half_width, gradient, turn;
    float random; // from -1 to 1
} stream_chord;

// How far to the left of the chord's middle the stream runs, for a smooth curve and no more.
float stream_curve(stream_chord c);

// What wandering and meanders add to that.
float stream_wander(const valley_plan *plan, stream_chord c);

// From outside a lake, nothing can drain to below its rim.
static inline float node_height_from(const node *from, const node *seen) {
    return from->rim > -INFINITY ? seen->bed : pd_at_least(seen->rim, seen->bed);
}

// The relief that an octave works with. A smooth texture takes it from the finest ones.
static inline float node_relief(const valley_plan *plan, int index, const node *n) {
    return n->relief * pd_mix(1, n->texture, plan->octaves[index].fineness);
}

// The heading in the middle of a curve, given those at its ends and that of its chord.
static inline float3 stream_middle_heading(const float3 heading[2], float3 along) {
    const float chord_weight = 6; // from the derivative of a cubic Hermite curve
    return float3_unit(float3_add(float3_scale(along, chord_weight),
                                  float3_scale(float3_add(heading[0], heading[1]), -1)));
}

// One of four random numbers that an id holds, from -1 to 1.
static inline float random_field(uint64_t id, int field) {
    return (float)(int16_t)(id >> 16 * field) * 0x1p-15f;
}

static inline uint64_t id_between(uint64_t first, uint64_t second) {
    uint64_t state = first + (second << 21 | second >> 43);
    return random_next(&state);
}

#endif
