// The watercourses of a tile, as lines that run downstream.
#ifndef WATERCOURSES_H
#define WATERCOURSES_H

#include "server/terrain/query/stream_segments.h"

typedef struct {
    const pd_lat_lon *points;
    int count;          // at least 2
    double flow, width; // at its lower end, as in a stream_point
} watercourse;

typedef struct {
    watercourse *at;
    int count;
} watercourse_list;

// A line ends where streams join, at the sea, at the antimeridian and at the tile's border. The
// neighbour's line starts from the very same point. The result lives in `scratch`.
watercourse_list watercourses_of(const planet *world, pd_tile tile, arena *scratch);

#endif
