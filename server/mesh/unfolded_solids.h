// The icosahedral net and the cube map. Globes' UVs and maps' pixels both use these layouts.
#ifndef UNFOLDED_SOLIDS_H
#define UNFOLDED_SOLIDS_H

#include "common/cube.h"

// The icosahedron has a corner at each pole, and unfolds into three rows of triangles.
enum { ICO_FACES = 20, ICO_NET_COLUMNS = 11, ICO_NET_ROWS = 3 }; // a column is half a triangle

// The corners run counter-clockwise from outside.
typedef struct {
    pd_vec3 corners[3];
    int places[3][2]; // column and row in the net
} ico_face;

const ico_face *ico_face_at(int index);

// Returns a corner's weight at a barycentric coordinate. It spaces points evenly along each edge,
// and does not depend on the detail, so one texture fits every globe.
double ico_weight(double share);

static inline pd_vec3 ico_blend(const ico_face *f, double a, double b, double c) {
    return pd_unit(
        pd_along(pd_along(pd_scale(f->corners[0], a), f->corners[1], b), f->corners[2], c));
}

// Takes fractions of the net's width and height. Outside the net, the nearest triangle is extended
// a little way.
pd_vec3 ico_net_to_direction(double right, double down);

// The six faces of an OpenGL cube map, in the planet frame. Its v grows down.
extern const pd_face_frame cube_map_frames[PD_FACES];

#endif
