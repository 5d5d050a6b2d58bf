// Builds the daemon's route table from the generator's rows, the batch route and its own rows.
#include "server/api/route_table.h"

#include <string.h>

const route routes[] = {
#define ROUTE ROUTE_ROW
#include "server/producers/route_rows.h"
    {.pattern = "batch",
     .media_type = "application/vnd.planetd.frames",
     .name = "batch",
     .flags = ROUTE_POST | ROUTE_BATCH | ROUTE_UNCACHED | ROUTE_GZIP},
#include "server/api/route_rows.h"
    {0},
};

const route *route_named(const char *name) {
    for (const route *row = routes; row->pattern; row++)
        if (row->name && strcmp(row->name, name) == 0)
            return row;
    return nullptr;
}
