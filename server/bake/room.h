// Whether a bake can fit the disk and the cache's limit, as far as its estimate tells.
#ifndef ROOM_H
#define ROOM_H

#include "server/bake/plan.h"

// Both print the estimate, and write nothing. Tiles that are there already need no room on the
// disk.
bool room_check_site(const bake_plan *plan, const bake_queue_options *with, problem *why);
bool room_check_cache(const bake_plan *plan, const bake_queue_options *with, store_options cache,
                      problem *why);

#endif
