// Oriented boxes around tiles.
#ifndef PD_BOX_H
#define PD_BOX_H

#include "shape.h"
#include "tile.h"

PD_BEGIN_C

typedef struct {
    pd_vec3 centre;
    pd_vec3 axes[3]; // unit vectors; the last points up
    double half[3];
} pd_box;

// Holds all of a tile that lies between two heights, as a curved surface or as any finer mesh.
pd_box pd_tile_box(pd_shape shape, pd_tile tile, double min_height, double max_height);

// 0 inside.
double pd_box_distance(const pd_box *box, pd_vec3 point);

// How far the box reaches from its centre along a unit vector.
double pd_box_reach(const pd_box *box, pd_vec3 along);

// The distance at which a ray enters the box: 0 from inside, and INFINITY if it misses.
double pd_box_entry(const pd_box *box, pd_vec3 origin, pd_vec3 direction);

PD_END_C

#endif
