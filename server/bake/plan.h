// All the selections of one bake, and an estimate of what they will write.
#ifndef PLAN_H
#define PLAN_H

#include "server/bake/selection.h"

enum { MAX_SELECTIONS = 4 };

typedef struct {
    double tiles, bytes;
} estimate;

// Start with a zeroed one.
typedef struct {
    bake_selection selections[MAX_SELECTIONS];
    estimate sizes[MAX_SELECTIONS], size; // of each, and of all
    int count;
} bake_plan;

// Adds a selection, and estimates its size from a sample of its finest tiles. Those count as
// compressed unless they go to a folder.
bool plan_add(bake_plan *plan, bake_selection what, const bake_queue_options *with, problem *why);

// Adds what the viewer and the C client ask for where a stock client asks for this tileset.
bool plan_add_for_own_clients(bake_plan *plan, bake_selection tileset,
                              const bake_queue_options *with, problem *why);

// The part of the estimate that is still to be written, from a sample of the paths of each level.
typedef bool path_test(const char *path, const bake_queue_options *with, void *context);
estimate plan_remainder(const bake_plan *plan, const bake_queue_options *with, path_test *is_baked,
                        void *context);

bool plan_run(const bake_plan *plan, bake_queue_options with, problem *why);

#endif
