// Oriented bounding boxes around tiles.
#ifndef PD_BOX_H
#define PD_BOX_H

#include "shape.h"
#include "tile.h"

PD_BEGIN_C

typedef struct {
    pd_vec3 centre;
    pd_vec3 axes[3]; // unit vectors; the last points up
    double half[3];  // half of the size along each axis, in metres
} pd_box;

// A box that contains the part of a tile between two heights in metres, whether the tile is drawn
// as a curved surface, as its own mesh or as any finer one.
pd_box pd_tile_box(pd_shape shape, pd_tile tile, double min_height, double max_height);

// The distance from a point to the box in metres, or 0 if the point is inside.
double pd_box_distance(const pd_box *box, pd_vec3 point);

// How far the box extends from its centre along a unit vector.
double pd_box_reach(const pd_box *box, pd_vec3 along);

// The distance at which a ray enters the box: 0 from inside, and INFINITY if it misses.
double pd_box_entry(const pd_box *box, pd_vec3 origin, pd_vec3 direction);

PD_END_C

#endif
