// Three-dimensional vectors of doubles.
#ifndef PD_VEC3_H
#define PD_VEC3_H

#include "linkage.h"

#include <math.h>

#define PD_PI 3.14159265358979323846
#define PD_DEGREE (PD_PI / 180) // in radians

typedef struct {
    double x, y, z;
} pd_vec3;

static inline pd_vec3 pd_add(pd_vec3 a, pd_vec3 b) {
    return (pd_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline pd_vec3 pd_sub(pd_vec3 a, pd_vec3 b) {
    return (pd_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline pd_vec3 pd_scale(pd_vec3 a, double k) {
    return (pd_vec3){a.x * k, a.y * k, a.z * k};
}

// Returns a + k b.
static inline pd_vec3 pd_along(pd_vec3 a, pd_vec3 b, double k) {
    return pd_add(a, pd_scale(b, k));
}

static inline double pd_dot(pd_vec3 a, pd_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline pd_vec3 pd_cross(pd_vec3 a, pd_vec3 b) {
    return (pd_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double pd_length(pd_vec3 a) {
    return sqrt(pd_dot(a, a));
}

static inline double pd_distance(pd_vec3 a, pd_vec3 b) {
    return pd_length(pd_sub(a, b));
}

static inline pd_vec3 pd_unit(pd_vec3 a) {
    return pd_scale(a, 1 / pd_length(a));
}

// From the planet frame (Z up) to the frame of glTF and OBJ (Y up). Subtracting from 0 avoids
// a negative zero.
static inline pd_vec3 pd_planet_to_y_up(pd_vec3 a) {
    return (pd_vec3){a.x, a.z, 0 - a.y};
}

#endif
