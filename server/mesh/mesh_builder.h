// A closed surface being built, whose vertices are shared wherever they can be.
#ifndef MESH_BUILDER_H
#define MESH_BUILDER_H

#include "common/vec3.h"
#include "server/base/buffer.h"

#include <stdbool.h>

// A zeroed hull is empty.
typedef struct {
    buffer points;  // pd_vec3: each place once
    buffer corners; // hull_corner: the vertices, of which a seam of the UVs has several at a point
    buffer indices; // uint32_t: triangles of corners, counter-clockwise from outside
    buffer fans;    // uint8_t: the triangles in each polygon; or empty, if they stand alone

    struct mesh_builder_slot *slots; // a hash table of what may be met again
    size_t slot_count, used_slots;
} mesh_builder;

typedef struct {
    int point;
    float uv[2];
} mesh_builder_corner;

void mesh_builder_destroy(mesh_builder *h);

// Each returns an index. With `shared`, one that is equal and was added likewise is used again.
int mesh_builder_point(mesh_builder *h, pd_vec3 place, bool shared);
int mesh_builder_vertex(mesh_builder *h, mesh_builder_corner corner, bool shared);

// One with two corners at the same point is left out.
void mesh_builder_triangle(mesh_builder *h, int a, int b, int c);

static inline int mesh_builder_point_count(const mesh_builder *h) {
    return (int)(h->points.size / sizeof(pd_vec3));
}

static inline int mesh_builder_vertex_count(const mesh_builder *h) {
    return (int)(h->corners.size / sizeof(mesh_builder_corner));
}

static inline int mesh_builder_index_count(const mesh_builder *h) {
    return (int)(h->indices.size / sizeof(uint32_t));
}

static inline pd_vec3 *mesh_builder_points(const mesh_builder *h) {
    return (pd_vec3 *)h->points.bytes;
}

static inline mesh_builder_corner *mesh_builder_corners(const mesh_builder *h) {
    return (mesh_builder_corner *)h->corners.bytes;
}

#endif
