// The daemon's table of routes: the generator's, and then its own.
#ifndef ROUTE_TABLE_H
#define ROUTE_TABLE_H

#include "server/producers/route_handlers.h"

#define PLANETS_PATH "/v1/planets"

// Ended by a null pattern.
extern const route routes[];

// Finds a route by its name in the manifest, or returns null.
const route *route_named(const char *name);

// The resource that these producers are given is part of an api_call.
#define ROUTE ROUTE_DECLARATION
#include "server/api/route_rows.h"
#undef ROUTE

#endif
