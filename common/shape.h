// A planet without its terrain: the spheroid, its mapping, and the scale of each level.
#ifndef PD_SHAPE_H
#define PD_SHAPE_H

#include "cube.h"

PD_BEGIN_C

typedef struct {
    double radius, polar_radius; // metres; polar_radius <= radius
    pd_mapping mapping;
} pd_shape;

// A point as the spheroid's normal under it and its height along that normal.
typedef struct {
    pd_vec3 direction;
    double height;
} pd_geodetic;

// Positions are in the planet frame. They and heights are in metres.
static inline pd_vec3 pd_geodetic_to_position(pd_shape shape, pd_vec3 direction, double height) {
    if (shape.polar_radius == shape.radius)
        return pd_scale(direction, shape.radius + height);
    double squash = (shape.polar_radius * shape.polar_radius) / (shape.radius * shape.radius);
    pd_vec3 squashed = {direction.x, direction.y, direction.z * squash};
    double scale = shape.radius / sqrt(pd_dot(direction, squashed));
    return pd_along(pd_scale(squashed, scale), direction, height);
}

pd_geodetic pd_position_to_geodetic(pd_shape shape, pd_vec3 position);

// The nominal distance between samples at a grid depth, in metres.
double pd_spacing(pd_shape shape, int depth);

// The most, in metres, that a flat triangle of the grid at `depth` lies below the curved surface
// through its corners, when those are at `height`.
double pd_sag(pd_shape shape, int depth, double height);

// Heights at a grid depth are whole multiples of this power of two, in metres.
double pd_height_step(pd_shape shape, int depth);

PD_END_C

#endif
