// Triangles in the planet frame, ready for any file format.
#ifndef MESH_H
#define MESH_H

#include "common/vec3.h"
#include "server/base/arena.h"
#include "server/base/buffer.h"

#include <string.h>

// Normals are rounded to multiples of this, about 0.03 degrees, which saves a seventh after gzip.
constexpr double NORMAL_GRAIN = 0x1p-11;

enum { QUAD_INDICES = 6 };

// Triangles wind counter-clockwise, seen from outside.
typedef struct {
    const char *name;
    int vertex_count, index_count;
    float (*positions)[3]; // relative to the model's origin
    float (*normals)[3];
    float (*uvs)[2];       // or null; v grows down the image
    uint8_t (*colours)[4]; // sRGB and how open the sky is, or null
    uint32_t *indices;
    const uint8_t *fans;  // how many triangles make each polygon, or null
    float (*tangents)[3]; // towards greater u, or null
} mesh;

typedef struct {
    pd_vec3 origin;
    double grain;       // positions may be rounded to this power of two, to compress them
    mesh ground, water; // either may have no vertices
    buffer jpeg;        // the texture of both; it may be empty
    buffer normal_png;  // the ground's normal map, if it has tangents
    // Whether ground and water are primitives of one glTF mesh, and not nodes of their own. Tiles
    // need that: given two meshes, 3D Tiles for Godot puts the water's material on the ground.
    bool single_mesh;
} model;

typedef enum { MESH_GROUND, MESH_WATER } mesh_kind;

// How much a mesh can hold, and which attributes it has besides positions and normals.
typedef struct {
    int vertices, indices;
    bool uvs, colours;
} mesh_capacity;

// Allocates a mesh that has no vertices or indices yet.
mesh mesh_take(mesh_kind kind, mesh_capacity capacity, arena *scratch);

static inline pd_vec3 floats_to_vec3(const float v[3]) {
    return (pd_vec3){v[0], v[1], v[2]};
}

static inline void vec3_to_floats(pd_vec3 v, float out[3]) {
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static inline void mesh_set_colour(mesh *part, int vertex, const uint8_t rgb[3]) {
    memcpy(part->colours[vertex], (uint8_t[]){rgb[0], rgb[1], rgb[2], UINT8_MAX}, 4);
}

// The corners run counter-clockwise, and the split is from the first to the third.
static inline void mesh_add_quad(mesh *part, int a, int b, int c, int d) {
    const int corners[] = {a, b, c, a, c, d};
    uint32_t *added = part->indices + part->index_count;
    part->index_count += QUAD_INDICES;
    for (int k = 0; k < QUAD_INDICES; k++)
        added[k] = (uint32_t)corners[k];
}

// Returns a vector along the triangle's normal, whose length is twice its area.
pd_vec3 mesh_triangle_area(const mesh *part, int first_index);

// A zero vector leaves the normal as it was.
void mesh_set_normal(mesh *part, int vertex, pd_vec3 towards);

// Gives each triangle vertices of its own, with its normal.
void mesh_flatten(mesh *part, arena *scratch);

// The mesh must have UVs.
void mesh_add_tangents(mesh *part, arena *scratch);

#endif
