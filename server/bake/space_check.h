// Refuses a bake whose estimated size exceeds the free space on the disk or the cache's limit.
#ifndef SPACE_CHECK_H
#define SPACE_CHECK_H

#include "server/bake/bake_plan.h"

// Both print the estimate, and write no file. Tiles that are baked already need no more disk space.
bool check_space_in_folder(const bake_plan *plan, const bake_context *bake, problem *why);
bool check_space_in_cache(const bake_plan *plan, const bake_context *bake, store_options cache,
                          problem *why);

#endif
