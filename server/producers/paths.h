// From a URL's path and query to a resource.
#ifndef PATHS_H
#define PATHS_H

#include "server/producers/resource.h"

enum { MAX_PATH = 200 };

// Copies the part of a target before any "?", without its percent escapes.
bool path_decode(const char *target, char decoded[MAX_PATH], problem *why);

// Fills in the route, address and parameters of a resource that has its definition, if it is under
// a planet. `path` is decoded, and follows the planet's name if there is one. `query` is NULL or
// starts at "?". On STATUS_WRONG_METHOD, `r->route` is one that the path does have.
bool path_parse(const route *table, const char *method, const char *path, const char *query,
                resource *r, problem *why);

// The methods that a route's path takes, as for the Allow header.
const char *route_methods(const route *table, const route *one);

#endif
