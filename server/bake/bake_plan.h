// All the selections of one bake, and an estimate of what they will write.
#ifndef BAKE_PLAN_H
#define BAKE_PLAN_H

#include "server/bake/selection.h"

enum { MAX_SELECTIONS = 4 };

typedef struct {
    double tiles, bytes;
} size_estimate;

// A zeroed plan is empty. Tilesets come first, and differ from each other only in their queries.
typedef struct {
    bake_selection selections[MAX_SELECTIONS];
    size_estimate sizes[MAX_SELECTIONS], total;
    int count;
} bake_plan;

// Adds a selection, and estimates its size from a sample of its finest tiles. Those count as
// compressed unless they go to a folder.
bool plan_add(bake_plan *plan, bake_selection what, const bake_context *bake, problem *why);

// Adds the tiles that the viewer and the C client load over the same area and levels as `tileset`.
bool plan_add_for_own_clients(bake_plan *plan, bake_selection tileset, const bake_context *bake,
                              problem *why);

// Estimates how much is still to be written, by calling `is_baked` on a sample of each level.
typedef bool path_test(const char *path, const bake_context *bake, void *context);
size_estimate plan_remainder(const bake_plan *plan, const bake_context *bake, path_test *is_baked,
                             void *context);

// Bakes every selection, and prints progress and a summary.
bool plan_run(const bake_plan *plan, const bake_context *bake, problem *why);

#endif
