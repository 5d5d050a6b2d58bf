// A closed surface being built, whose vertices are shared wherever they can be.
#ifndef HULL_H
#define HULL_H

#include "common/vec3.h"
#include "server/base/buffer.h"

#include <stdbool.h>

// A zeroed hull is empty.
typedef struct {
    buffer points;  // pd_vec3: each place once
    buffer corners; // hull_corner: the vertices, of which a seam of the UVs has several at a point
    buffer indices; // uint32_t: triangles of corners, counter-clockwise from outside
    buffer fans;    // uint8_t: the triangles in each polygon; or empty, if they stand alone

    struct hull_slot *slots; // a hash table of what may be met again
    size_t slot_count, used_slots;
} hull;

typedef struct {
    int point;
    float uv[2];
} hull_corner;

void hull_destroy(hull *h);

// Each returns an index. With `shared`, one that is equal and was added likewise is used again.
int hull_point(hull *h, pd_vec3 place, bool shared);
int hull_vertex(hull *h, hull_corner corner, bool shared);

// One with two corners at the same point is left out.
void hull_triangle(hull *h, int a, int b, int c);

static inline int hull_point_count(const hull *h) {
    return (int)(h->points.size / sizeof(pd_vec3));
}

static inline int hull_vertex_count(const hull *h) {
    return (int)(h->corners.size / sizeof(hull_corner));
}

static inline int hull_index_count(const hull *h) {
    return (int)(h->indices.size / sizeof(uint32_t));
}

static inline pd_vec3 *hull_points(const hull *h) {
    return (pd_vec3 *)h->points.bytes;
}

static inline hull_corner *hull_corners(const hull *h) {
    return (hull_corner *)h->corners.bytes;
}

#endif
