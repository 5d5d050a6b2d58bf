#include "common/cube.h"

#include <stddef.h>

const char *const pd_mapping_names[] = {"spherified", "s2", "normalized", nullptr};

const pd_face_frame pd_face_frames[PD_FACES] = {
    {.out = {1, 0, 0}, .u = {0, 1, 0}, .v = {0, 0, 1}},
    {.out = {0, 1, 0}, .u = {-1, 0, 0}, .v = {0, 0, 1}},
    {.out = {0, 0, 1}, .u = {-1, 0, 0}, .v = {0, -1, 0}},
    {.out = {-1, 0, 0}, .u = {0, 0, -1}, .v = {0, -1, 0}},
    {.out = {0, -1, 0}, .u = {0, 0, -1}, .v = {1, 0, 0}},
    {.out = {0, 0, -1}, .u = {0, 1, 0}, .v = {1, 0, 0}},
};

pd_vec3 pd_face_to_direction(pd_mapping mapping, pd_face_point point) {
    return pd_cube_direction(mapping, pd_face_frames[point.face], pd_cube_axis_at(mapping, point.u),
                             pd_cube_axis_at(mapping, point.v));
}

pd_face_point pd_direction_to_face(pd_mapping mapping, pd_vec3 direction) {
    return pd_direction_on_face(mapping, direction, pd_face_under(direction));
}

static pd_face_point grid_to_face(pd_grid_point point) {
    return (pd_face_point){.face = point.face,
                           .u = pd_grid_to_coordinate(point.depth, (double)point.i),
                           .v = -pd_grid_to_coordinate(point.depth, (double)point.j)};
}

pd_vec3 pd_grid_to_direction(pd_mapping mapping, pd_grid_point point) {
    return pd_face_to_direction(mapping, grid_to_face(point));
}

// Grid coordinates are dyadic fractions, so nothing rounds on the way to the cube and back.
static pd_vec3 grid_to_cube(pd_grid_point point) {
    pd_face_point flat = grid_to_face(point);
    const pd_face_frame *frame = &pd_face_frames[point.face];
    return pd_along(pd_along(frame->out, frame->u, flat.u), frame->v, flat.v);
}

static pd_grid_point cube_to_grid(pd_vec3 point, int face, int depth) {
    const pd_face_frame *frame = &pd_face_frames[face];
    double half = (double)(INT64_C(1) << depth) / 2;
    return (pd_grid_point){.face = face,
                           .depth = depth,
                           .i = (int64_t)((1 + pd_dot(point, frame->u)) * half),
                           .j = (int64_t)((1 - pd_dot(point, frame->v)) * half)};
}

pd_grid_point pd_grid_on_face(pd_grid_point point, int face) {
    return cube_to_grid(grid_to_cube(point), face, point.depth);
}

pd_grid_point pd_grid_fold(pd_grid_point point) {
    int64_t edge = INT64_C(1) << point.depth;
    if (point.i >= 0 && point.i <= edge && point.j >= 0 && point.j <= edge)
        return point;
    pd_vec3 extended = grid_to_cube(point);
    int face = pd_face_under(extended);
    double excess = pd_dot(extended, pd_face_frames[face].out) - 1;
    return cube_to_grid(pd_along(extended, pd_face_frames[point.face].out, -excess), face,
                        point.depth);
}

pd_vec3 pd_lat_lon_to_direction(pd_lat_lon place) {
    // Longitudes a whole turn apart must give the same bits, and so must all longitudes at a pole.
    double turn = remainder(place.lon, 360);
    double lon = (turn == -180 ? 180 : turn) * PD_DEGREE;
    double cos_lat = sin((90 - fabs(place.lat)) * PD_DEGREE);
    return (pd_vec3){cos_lat * cos(lon), cos_lat * sin(lon), sin(place.lat * PD_DEGREE)};
}

pd_lat_lon pd_direction_to_lat_lon(pd_vec3 direction) {
    return (pd_lat_lon){.lat = atan2(direction.z, hypot(direction.x, direction.y)) / PD_DEGREE,
                        .lon = atan2(direction.y, direction.x) / PD_DEGREE};
}
