// Three floats, for kernels, which get twice as many of them into a vector as of doubles.
#ifndef FLOAT3_H
#define FLOAT3_H

#include "common/simd.h"

typedef struct {
    float x, y, z;
} float3;

PD_INLINE float3 float3_from(pd_vec3 v) {
    return (float3){(float)v.x, (float)v.y, (float)v.z};
}

PD_INLINE pd_vec3 float3_to_vec3(float3 v) {
    return (pd_vec3){v.x, v.y, v.z};
}

PD_INLINE float3 float3_add(float3 a, float3 b) {
    return (float3){a.x + b.x, a.y + b.y, a.z + b.z};
}

PD_INLINE float3 float3_sub(float3 a, float3 b) {
    return (float3){a.x - b.x, a.y - b.y, a.z - b.z};
}

PD_INLINE float3 float3_scale(float3 a, float factor) {
    return (float3){a.x * factor, a.y * factor, a.z * factor};
}

PD_INLINE float float3_dot(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

PD_INLINE float float3_length(float3 a) {
    return sqrtf(float3_dot(a, a));
}

PD_INLINE float3 float3_unit(float3 a) {
    return float3_scale(a, 1 / float3_length(a));
}

PD_INLINE float3 float3_mix(float3 a, float3 b, float t) {
    return (float3){pd_mix(a.x, b.x, t), pd_mix(a.y, b.y, t), pd_mix(a.z, b.z, t)};
}

PD_INLINE float3 float3_cross(float3 a, float3 b) {
    return (float3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Many, as one array for each component.
typedef struct {
    float *x, *y, *z;
} float_vectors;

PD_INLINE float3 float_vectors_get(float_vectors from, int index) {
    return (float3){from.x[index], from.y[index], from.z[index]};
}

PD_INLINE void float_vectors_set(float_vectors to, int index, float3 value) {
    to.x[index] = value.x;
    to.y[index] = value.y;
    to.z[index] = value.z;
}

#endif
