// What one thread keeps of a network between its requests, and the triangles in it. Only the
// network's own files use this.
#ifndef NETWORK_MEMORY_H
#define NETWORK_MEMORY_H

#include "server/terrain/valleys/network.h"

// Side s runs counter-clockwise from corner s to the next. All but the corners and the parent are
// filled in when they are first needed.
typedef struct triangle {
    const node *corners[3];
    struct triangle *parent;
    struct triangle *children; // those at the three corners, then the one in the middle
    struct triangle *neighbours[3];
    node *middles[3];
    stream *streams[3]; // along each side, or null
    bool stream_known[3];
    unsigned searched; // the last search that came to it
} triangle;

typedef struct {
    triangle **at;
    int count;
} triangle_list;

// All that is near a window at one octave.
typedef struct {
    window area;
    triangle_list triangles;
    neighbourhood streams;
} search;

enum { REGION_BUCKETS = 1024 };

struct network {
    const valley_plan *plan;
    uint64_t serial; // of the plan that all below was made from, or 0 while it is open
    struct chunk *first, *current;
    size_t used_in_chunk, used;
    struct trunk_node *regions[REGION_BUCKETS];
    pd_vec3 last_direction; // that it was opened for
    window dry;
    unsigned searches;
    search last_search[MAX_VALLEY_OCTAVES + 1];
};

// Uninitialised. The size must be a multiple of 8.
void *network_take(network *mesh, size_t size);

#define NETWORK_TAKE(mesh, type, count) ((type *)network_take(mesh, sizeof(type) * (size_t)(count)))

// These make what they return, if need be. `octave` is that of `t`.

// The triangle of octave 0 that lies to the left of the edge between two regions.
triangle *network_trunk_triangle(network *mesh, int from, int to);
triangle *network_neighbour(network *mesh, triangle *t, int side, int octave);
triangle *network_children(network *mesh, triangle *t, int octave);
stream *network_stream(network *mesh, triangle *t, int side, int octave);

#endif
