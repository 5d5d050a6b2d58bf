// The watercourses near a tile as straight segments, from whichever layer makes them.
#ifndef STREAM_SEGMENTS_H
#define STREAM_SEGMENTS_H

#include "server/terrain/planet/planet.h"

typedef struct {
    pd_vec3 at;
    double flow;  // in cubic metres a second
    double width; // of the water, in metres
    double bank;  // the height of the top of its banks
} stream_point;

// The point that lies a fraction of the way between two others. At 0 and 1 it is exactly theirs.
stream_point stream_point_between(stream_point upper, stream_point lower, double fraction);

typedef void segment_visitor(stream_point upper, stream_point lower, void *context);

// Visits each segment that the tile's level resolves within the tile, and some beyond it. All tiles
// of a level get the same segments, and those that follow one another have the very same `at`.
void stream_segments_visit(const planet *world, pd_tile tile, segment_visitor *visit, void *context,
                           arena *scratch);

#endif
