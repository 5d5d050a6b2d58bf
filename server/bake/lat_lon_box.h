// A range of latitudes and longitudes, and the tiles that lie in it.
#ifndef LAT_LON_BOX_H
#define LAT_LON_BOX_H

#include "common/tile.h"

// In degrees. It runs `span` degrees east from `west`, across the antimeridian if need be.
typedef struct {
    pd_mapping mapping; // of the planet's tiles
    double south, west, north, span;
} lat_lon_box;

// True of every tile that overlaps the box, and of a few around it.
bool lat_lon_box_meets(const lat_lon_box *box, pd_tile tile);

// Returns how many tiles of a level meet the box: exactly for a few thousand, and otherwise as an
// estimate. Also picks `sample_count` tiles of that level, spread over the box and its fringe.
double lat_lon_box_count(const lat_lon_box *box, int level, pd_tile *samples, int sample_count);

#endif
