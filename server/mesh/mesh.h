// Triangles in the planet frame, ready for any file format.
#ifndef MESH_H
#define MESH_H

#include "common/vec3.h"

#include <stdint.h>

// Triangles wind counter-clockwise, seen from outside.
typedef struct {
    const char *name;
    int vertex_count, index_count;
    float (*positions)[3]; // relative to the model's origin
    float (*normals)[3];
    float (*uvs)[2]; // v grows down the image
    uint32_t *indices;
} mesh;

typedef struct {
    pd_vec3 origin;
    mesh ground;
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
