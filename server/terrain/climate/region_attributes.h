// The height, ruggedness and moisture of each of the planet's regions.
#ifndef REGION_ATTRIBUTES_H
#define REGION_ATTRIBUTES_H

#include "server/graph/regions.h"
#include "server/terrain/core/terrain.h"

// The moisture of a planet that has no geography.
constexpr float CLIMATE_MEAN_MOISTURE = 0.5f;

typedef struct geography {
    const regions *graph;
    float *height;                // in metres
    float *ruggedness, *moisture; // from 0 to 1
} geography;

// Reads the ground as its layers so far make it. The regions must outlive the result.
geography *geography_create(const terrain *ground, const regions *graph);

// Accepts null.
void geography_destroy(geography *geo);

// Whether a region is under the sea and has a neighbour that is not.
bool geography_is_shore(const geography *geo, double sea_level, int r);

#endif
