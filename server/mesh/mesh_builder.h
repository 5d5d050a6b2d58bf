// Builds a closed triangle mesh, and merges points and vertices that are added more than once.
#ifndef MESH_BUILDER_H
#define MESH_BUILDER_H

#include "common/vec3.h"
#include "server/base/buffer.h"

// A zeroed builder is empty.
typedef struct {
    buffer points;  // pd_vec3: each place once
    buffer corners; // mesh_builder_corner: the vertices; a point on a UV seam has several
    buffer indices; // uint32_t: triangles of corners, counter-clockwise from outside
    buffer fans;    // uint8_t: the triangles in each polygon; or empty, if they stand alone

    struct mesh_builder_slot *slots; // a hash table of the shared points and corners
    size_t slot_count, used_slots;
} mesh_builder;

typedef struct {
    int point;
    float uv[2];
} mesh_builder_corner;

void mesh_builder_destroy(mesh_builder *builder);

// Each returns an index. With `shared`, an equal entry that was also added as shared is reused.
int mesh_builder_point(mesh_builder *builder, pd_vec3 place, bool shared);
int mesh_builder_vertex(mesh_builder *builder, mesh_builder_corner corner, bool shared);

// A triangle with two corners at the same point is left out.
void mesh_builder_triangle(mesh_builder *builder, int a, int b, int c);

static inline int mesh_builder_point_count(const mesh_builder *builder) {
    return (int)(builder->points.size / sizeof(pd_vec3));
}

static inline int mesh_builder_vertex_count(const mesh_builder *builder) {
    return (int)(builder->corners.size / sizeof(mesh_builder_corner));
}

static inline int mesh_builder_index_count(const mesh_builder *builder) {
    return (int)(builder->indices.size / sizeof(uint32_t));
}

static inline pd_vec3 *mesh_builder_points(const mesh_builder *builder) {
    return (pd_vec3 *)builder->points.bytes;
}

static inline mesh_builder_corner *mesh_builder_corners(const mesh_builder *builder) {
    return (mesh_builder_corner *)builder->corners.bytes;
}

#endif
