// The generator's table of routes.
#include "server/producers/route_handlers.h"

const route planet_routes[] = {
#define ROUTE ROUTE_ROW
#include "server/producers/route_rows.h"
    {0},
};
