// Fills in and checks the query parameters whose defaults or limits depend on the planet.
#include "server/producers/parameter_defaults.h"

bool query_level(const resource *r, int *level, problem *why) {
    int finest = r->world->ground.max_level;
    *level = r->query.level < 0 ? finest : r->query.level;
    return *level <= finest ||
           FAIL(why, "level: must be a whole number from 0 to %d here, not %d", finest, *level);
}

// A flat planet's own range is empty. That is accepted if the request gave neither limit.
bool query_range(const resource *r, double *min, double *max, problem *why) {
    *min = isnan(r->query.min) ? r->world->min_height : r->query.min;
    *max = isnan(r->query.max) ? r->world->max_height : r->query.max;
    return *min < *max || (isnan(r->query.min) && isnan(r->query.max)) ||
           FAIL(why, "min must be below max, but they are %.15g and %.15g", *min, *max);
}

sampler query_sampler(const resource *r, int depth) {
    return (sampler){
        .world = r->world, .water = r->query.water, .depth = depth, .theme = r->query.show};
}
