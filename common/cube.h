// The coordinate spaces of the cube sphere.
//
//   planet frame  Right-handed. +Z is the north pole, +X is latitude 0, longitude 0.
//   direction     A unit vector in the planet frame: the geodetic normal.
//   face point    A face 0..5 and (u, v) in -1..1. From outside, u grows right and v grows up.
//   grid point    A face and (i, j) in 0..2^depth, where depth d cuts a face into 2^d cells a
//                 side. i grows right and j grows down.
//
// Two faces give bit-identical directions along the edge that they share. Seamless terrain rests
// on this, so every formula here rounds alike when u and v are swapped or negated.
#ifndef PD_CUBE_H
#define PD_CUBE_H

#include "vec3.h"

#include <stdint.h>

PD_BEGIN_C

enum { PD_FACES = 6 };

// How a face is projected onto the sphere. The largest cell is 1.33, 2.09 and 5.18 times the
// smallest, in this order.
typedef enum { PD_SPHERIFIED, PD_S2, PD_NORMALIZED } pd_mapping;

// Indexed by pd_mapping, and ended by NULL.
extern const char *const pd_mapping_names[];

typedef struct {
    int face;
    double u, v;
} pd_face_point;

typedef struct {
    int face, depth;
    int64_t i, j;
} pd_grid_point;

// A face's outward axis, and the axes along which u and v grow.
typedef struct {
    pd_vec3 out, u, v;
} pd_face_frame;

extern const pd_face_frame pd_face_frames[PD_FACES];

// The terms of a mapping that depend on only u or only v. A grid computes them once for each
// column and row, with pd_cube_axis_at.
typedef struct {
    double warped, shrink;
} pd_cube_axis;

// The spherified mapping scales one coordinate of a point on the cube by this function of the
// other two.
static inline double pd_spherified_shrink(double a, double b) {
    return sqrt((1 - (a * a + b * b) / 2) + (a * a) * (b * b) * (1.0 / 3));
}

static inline pd_cube_axis pd_cube_axis_at(pd_mapping mapping, double w) {
    return (pd_cube_axis){.warped = mapping == PD_S2 ? w * (2 + fabs(w)) / 3 : w,
                          .shrink = pd_spherified_shrink(1, w)};
}

// The direction of the face point (u, v). Both may be in -1.25..1.25, a little past the edges.
static inline pd_vec3 pd_cube_direction(pd_mapping mapping, pd_face_frame frame, pd_cube_axis u,
                                        pd_cube_axis v) {
    double out, along_u, along_v;
    if (mapping == PD_SPHERIFIED) {
        out = pd_spherified_shrink(u.warped, v.warped);
        along_u = u.warped * v.shrink;
        along_v = v.warped * u.shrink;
    } else {
        out = 1 / sqrt(1 + (u.warped * u.warped + v.warped * v.warped));
        along_u = u.warped * out;
        along_v = v.warped * out;
    }
    return pd_along(pd_along(pd_scale(frame.v, along_v), frame.u, along_u), frame.out, out);
}

// The face that the ray from the planet's centre to a point passes through.
static inline int pd_face_under(pd_vec3 point) {
    double x = fabs(point.x), y = fabs(point.y), z = fabs(point.z);
    if (x >= y && x >= z)
        return point.x < 0 ? 3 : 0;
    if (y >= z)
        return point.y < 0 ? 4 : 1;
    return point.z < 0 ? 5 : 2;
}

// The inverse mapping for one face coordinate. It takes a direction's components along that
// coordinate's axis, along the other coordinate's axis, and out of the face.
static inline double pd_unmap(pd_mapping mapping, double along, double across, double out) {
    double w = along / out;
    if (mapping == PD_S2) {
        w = 3 * w / (sqrt(1 + 3 * fabs(w)) + 1);
    } else if (mapping == PD_SPHERIFIED) {
        // w² is the smaller root of W² - b W + 6 along² = 0.
        double b = 3 + 2 * (along * along - across * across);
        w = along * sqrt(12 / (b + sqrt(b * b - 24 * along * along)));
    }
    w = w < -1 ? -1 : w;
    return w > 1 ? 1 : w;
}

// pd_direction_to_face for a direction whose face is known. A loop that calls it can vectorise.
static inline pd_face_point pd_direction_on_face(pd_mapping mapping, pd_vec3 direction, int face) {
    const pd_face_frame *frame = &pd_face_frames[face];
    double out = pd_dot(direction, frame->out);
    double u = pd_dot(direction, frame->u), v = pd_dot(direction, frame->v);
    return (pd_face_point){
        .face = face, .u = pd_unmap(mapping, u, v, out), .v = pd_unmap(mapping, v, u, out)};
}

// The u of grid column `index`, or minus the v of that row.
static inline double pd_grid_to_coordinate(int depth, double index) {
    return index * (2 / (double)(INT64_C(1) << depth)) - 1;
}

pd_vec3 pd_face_to_direction(pd_mapping mapping, pd_face_point point);
pd_face_point pd_direction_to_face(pd_mapping mapping, pd_vec3 direction);
pd_vec3 pd_grid_to_direction(pd_mapping mapping, pd_grid_point point);

// Wraps a point that lies past one edge of its face onto the face across that edge. A point on
// its face comes back unchanged.
pd_grid_point pd_grid_fold(pd_grid_point point);

// The same point in the grid of `face`. That is the point's own face, or one on whose edge it lies.
pd_grid_point pd_grid_on_face(pd_grid_point point, int face);

// Degrees. Longitudes come back in -180..180 and may be given in any turn.
typedef struct {
    double lat, lon;
} pd_lat_lon;

pd_vec3 pd_lat_lon_to_direction(pd_lat_lon place);
pd_lat_lon pd_direction_to_lat_lon(pd_vec3 direction);

PD_END_C

#endif
