// Parses a URL's path and query into a resource.
#ifndef ROUTER_H
#define ROUTER_H

#include "server/producers/resource.h"

enum { MAX_PATH = 200 };

// Copies the part of a request target before any "?", and decodes its percent escapes.
bool path_decode(const char *target, char decoded[MAX_PATH], problem *why);

// Fills in a resource's route, address and parameters. For a URL under a planet, set
// `r->definition` first, and pass the path that follows the planet's name. `path` must be decoded.
// `query` is null or starts at "?". On STATUS_WRONG_METHOD, `r->route` is a route of that path for
// another method.
bool path_parse(const route *table, const char *method, const char *path, const char *query,
                resource *r, problem *why);

// Lists the methods that a route's path takes, in the form of the Allow header.
const char *route_methods(const route *table, const route *one);

#endif
