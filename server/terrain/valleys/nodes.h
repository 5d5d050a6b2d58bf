// The nodes of the valley network, and what a new node takes from the older ones around it.
#ifndef NODES_H
#define NODES_H

#include "server/base/random.h"
#include "server/terrain/core/float3.h"
#include "server/terrain/valleys/valley_plan.h"

// A point on a valley's floor. It never moves once it is made. Lengths are in metres.
typedef struct node {
    pd_vec3 at;            // its direction
    uint64_t id;           // random, and the source of all its other random values
    float bed;             // its height
    float guide;           // the height of the layers below
    float relief, texture; // as for a trunk
    float cliff_top;       // likewise
    float area, flow;      // of the stream that leaves it

    // Of the ground around it, when it was made.
    float3 gradient;
    float stretch; // its longest edge, over the mean of that octave

    float plain;       // how far it lies inside a floodplain; negative outside
    float plain_width; // from the river to the edge of that plain

    int lake;     // that may flood it, or NO_LAKE
    float rim;    // of that lake if it lies in it or beside it, and else -INFINITY
    float wobble; // noise of about -1 to 1 with detail at every octave, for the shore

    int region; // of a trunk's node

    // For a source, which is a node that did not start on an older stream. Null until it is routed.
    const struct node *receiver;
    struct stream *outflow;
} node;

// The two triangles that share the edge from `a` to `b`. Seen along it, `left` is to the left.
typedef struct {
    union {
        struct {
            const node *a, *b, *left, *right;
        };
        const node *corners[4];
    };
    uint64_t id; // of the node in its middle
    float3 along, to_left,
        to_right;       // in metres: from a to b, and from their middle to the other two
    float length;       // of the edge
    float distances[4]; // from each corner to the new node, once that is placed
} diamond;

diamond diamond_of(const valley_plan *plan, const node *a, const node *b, const node *left,
                   const node *right);

// A new node lies at most this many of its octave's edges from the middle of the edge that it
// splits, and its stretch is at most STRETCH_GROWTH times that of an end. So each octave's
// influence lies within that of the one before.
constexpr float MAX_STRAY_IN_EDGES = 0.54f;
constexpr float STRETCH_GROWTH = 1.25f;
// It also goes at most this share of the way to the corner on either side. Three nodes that each
// went a third of the way would meet.
constexpr float MAX_SIDEWAYS = 0.32f;

node node_of_trunk(const valley_plan *plan, int region);

// All of a new node but its bed, its flow and its plain. `offset` is from the middle of the edge.
node node_in_diamond(const valley_plan *plan, int index, diamond *around, float3 offset,
                     float area);

// The four random numbers that an id holds.
typedef enum { RANDOM_ALONG, RANDOM_SIDEWAYS, RANDOM_RISE, RANDOM_HARDNESS } random_field;

// From -1 to 1.
static inline float random_of(uint64_t id, random_field field) {
    return (float)(int16_t)(id >> 16 * field) * 0x1p-15f;
}

static inline uint64_t id_between(uint64_t first, uint64_t second) {
    uint64_t state = first + (second << 21 | second >> 43);
    return random_next(&state);
}

// From outside a lake, nothing can drain to below its rim.
static inline float node_height_from(const node *from, const node *seen) {
    return from->rim > -INFINITY ? seen->bed : pd_at_least(seen->rim, seen->bed);
}

// The relief that the octave of this index works with. A smooth texture takes it from the finest.
static inline float node_relief(const valley_plan *plan, int index, const node *n) {
    return n->relief *
           pd_mix(1, pd_at_most(n->texture, SHARPEST_TEXTURE), plan->octaves[index].fineness);
}

#endif
