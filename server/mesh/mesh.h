// Triangles in the planet frame, ready for any file format.
#ifndef MESH_H
#define MESH_H

#include "common/vec3.h"
#include "server/base/buffer.h"

// Triangles wind counter-clockwise, seen from outside.
typedef struct {
    const char *name;
    int vertex_count, index_count;
    float (*positions)[3]; // relative to the model's origin
    float (*normals)[3];
    float (*uvs)[2];       // v grows down the image
    uint8_t (*colours)[3]; // sRGB, or NULL
    float roughness;       // of its material, 0..1
    uint32_t *indices;
} mesh;

typedef struct {
    pd_vec3 origin;
    double grain;       // positions may be rounded to this power of two, to compress them
    mesh ground, water; // the water may have no vertices
    buffer jpeg;        // the texture of both; it may be empty
} model;

static inline pd_vec3 floats_to_vec3(const float v[3]) {
    return (pd_vec3){v[0], v[1], v[2]};
}

static inline void vec3_to_floats(pd_vec3 v, float out[3]) {
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

#endif
