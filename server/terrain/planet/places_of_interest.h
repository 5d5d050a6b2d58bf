// Places worth a visit.
#ifndef PLACES_OF_INTEREST_H
#define PLACES_OF_INTEREST_H

#include "server/terrain/core/terrain.h"

struct pd_planet;

enum { MAX_PLACES = 4 };

typedef struct {
    int count;
    struct place {
        const char *name;
        pd_vec3 direction;
        bool underground;
        double height; // if it is underground
    } at[MAX_PLACES];
} places;

// A summit, and on planets with regions a coast and a river, and a cave, where there are any.
places places_find(const struct pd_planet *world);

#endif
