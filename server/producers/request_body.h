// Parses the JSON body of a POST that lists points or rays.
#ifndef REQUEST_BODY_H
#define REQUEST_BODY_H

#include "server/definition/json_reader.h"
#include "server/producers/resource.h"

// The body must be an object with exactly one of `keys`, which holds a list of at most `max_items`
// items, each of at most `max_values` JSON values. That list is the result's `child`. It lasts
// until the producer returns. Returns null on failure.
const cJSON *request_body_parse(resource *r, const setting *keys, int max_items, int max_values,
                                problem *why);

// Reads an array of exactly `count` numbers, each within 10^12 of 0. Returns false for anything
// else.
bool request_body_numbers(const cJSON *value, int count, double *out);

#endif
