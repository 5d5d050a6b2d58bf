// The values of query parameters whose defaults or limits depend on the planet.
#ifndef PARAMETER_DEFAULTS_H
#define PARAMETER_DEFAULTS_H

#include "server/producers/resource.h"

// Gives the `level` parameter, which defaults to the planet's finest level and may not exceed it.
bool query_level(const resource *r, int *level, problem *why);

// Gives the `min` and `max` parameters in metres, which default to the planet's range of heights.
bool query_range(const resource *r, double *min, double *max, problem *why);

// Returns a sampler of the planet at `depth`, with the colours that `water` and `show` ask for.
sampler query_sampler(const resource *r, int depth);

#endif
