// The part of a planet that is baked.
#ifndef AREA_H
#define AREA_H

#include "common/tile.h"

// In degrees. It runs east from `west`, across the antimeridian if need be.
typedef struct {
    pd_mapping mapping;
    double south, west, north, span;
} bake_area;

// True of every tile that overlaps the area, and of a few around it.
bool area_meets(const bake_area *area, pd_tile tile);

// How many tiles of a level meet the area, exactly if they are few, and some spread among them.
double area_count(const bake_area *area, int level, pd_tile *samples, int sample_count);

#endif
