// Simulates plates that drift over the regions, and the relief that their borders make.
#ifndef PLATE_SIMULATION_H
#define PLATE_SIMULATION_H

#include "server/graph/regions.h"

enum { MAX_PLATES = 100 };

// The height of a strong belt before erosion, and the depth of the abyssal plains, in metres.
constexpr double EARTH_MOUNTAINS = 5000.0;
constexpr double EARTH_OCEAN_DEPTH = 4900.0;

typedef struct {
    int count;                     // of plates
    double land;                   // the share of the planet that is above height 0
    double mountains, ocean_depth; // metres
} plate_settings;

// Fills in each region's plate, its height in metres, and its ruggedness from 0 to 1.
void simulate_plates(const regions *graph, plate_settings options, uint64_t seed, uint8_t *plates,
                     float *height, float *ruggedness);

#endif
