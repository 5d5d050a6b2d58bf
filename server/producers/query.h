// What producers share: their parameters, their bodies and their slices.
#ifndef QUERY_H
#define QUERY_H

#include "server/definition/json_reader.h"
#include "server/producers/resource.h"

// A long query gives way to other jobs after about this many seconds.
#define QUERY_SLICE 0.01

// `level`, or the planet's finest.
bool query_level(const resource *r, int *level, problem *why);

// `min` and `max`, or the planet's.
bool query_range(const resource *r, double *min, double *max, problem *why);

// Reads one grid of the planet, with the colours that the parameters ask for.
sampler query_sampler(const resource *r, int depth);

// Parses the body: an object with just one of `keys`, which holds a list of at most
// `max_items`, each of at most `max_values` values. That list is the result's `child`. The caller
// deletes the result.
cJSON *query_body(const resource *r, const setting *keys, int max_items, int max_values,
                  problem *why);

// An array of exactly `count` numbers, none of them beyond 10^12.
bool query_numbers(const cJSON *value, int count, double *out);

#endif
