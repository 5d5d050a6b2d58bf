// A prepared planet: all that is worked out once, before any tile can be made. Each stage reads
// those before it, and changes none of them:
//
//     regions -> relief and water -> range of heights -> caves -> look -> places
#ifndef PLANET_H
#define PLANET_H

#include "server/terrain/caves/caves_layer.h"
#include "server/terrain/planet/definition.h"
#include "server/terrain/planet/places_of_interest.h"
#include "server/terrain/water/drainage.h"

// Immutable, and safe to read from many threads.
typedef struct pd_planet {
    planet_definition *definition; // one reference
    terrain ground;
    height_range relief;           // of the ground alone
    double min_height, max_height; // of everything, caves included
    palette colours;
    places places_of_interest;

    // Each of these is null on a planet that has no layer for it.
    regions *regions;
    geography *geography;
    const uint8_t *plates; // of each region
    const river_network *rivers;
    caves *caves;
} planet;

// Returns null if the definition makes impossible ground.
planet *planet_prepare(planet_definition *definition, problem *why);

// Accepts null.
void planet_destroy(planet *world);

#endif
