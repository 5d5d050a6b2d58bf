// How wet each region is, from the winds and the sea.
#ifndef MOISTURE_H
#define MOISTURE_H

#include "server/terrain/climate/region_attributes.h"

// From 0 to 1, for regions whose heights are known. The caller frees it.
float *moisture_spread(const terrain *ground, const geography *geo);

#endif
