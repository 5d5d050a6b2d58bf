// What is worked out once for the whole planet, on its regions, and shared between layers.
#ifndef GEOGRAPHY_H
#define GEOGRAPHY_H

#include "server/terrain/terrain.h"

// The grid on which the regions' values enter synthesis, and from which they are read back.
enum { GEOGRAPHY_DEPTH = PD_TILE_DEPTH };

// The arrays have an entry for each region.
typedef struct geography {
    regions graph;
    uint8_t *plate; // NULL without plates

    // NULL until the survey.
    float *height, *ruggedness, *moisture;

    const struct river_network *rivers; // NULL without rivers; their layer owns it
    int river_channel;                  // the first of the three that displace them
} geography;

// Makes the regions if the planet has none yet.
geography *geography_of(terrain *ground);

// Also reads the heights of the layers so far, and works out the moisture, unless that is done.
geography *geography_survey(terrain *ground);

// Whether a region is under the sea and has a neighbour that is not.
bool geography_is_shore(const geography *world, double sea_level, int r);

// Accepts NULL.
void geography_destroy(geography *world);

#endif
