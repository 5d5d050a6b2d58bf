// The Delaunay triangulation of points on the unit sphere.
#ifndef DELAUNAY_H
#define DELAUNAY_H

#include "common/vec3.h"

// Triangle t has the half-edges 3t, 3t + 1 and 3t + 2, counter-clockwise from outside.
typedef struct {
    int from; // the point that it starts at
    int twin; // the same edge in the neighbouring triangle
} half_edge;

static inline int next_edge(int edge) {
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static inline int previous_edge(int edge) {
    return edge % 3 == 0 ? edge + 2 : edge - 1;
}

static inline int delaunay_edge_count(int points) {
    return 3 * (2 * points - 4);
}

// The points are distinct, no hemisphere holds them all, and none is within 0.0001 of the last.
// The caller frees the result.
half_edge *delaunay_on_sphere(const pd_vec3 *points, int count);

// Projects points stereographically from `pole`, onto the plane where they are triangulated.
void delaunay_project(const pd_vec3 *points, int count, pd_vec3 pole, double (*plane)[2]);

#endif
