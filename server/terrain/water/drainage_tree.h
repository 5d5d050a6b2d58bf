// Which region each region drains to, and how much water it passes on. The `rivers` and `valleys`
// layers both start from this.
#ifndef DRAINAGE_TREE_H
#define DRAINAGE_TREE_H

#include "server/terrain/climate/region_attributes.h"

// The runoff of the wettest ground, in metres a second: about 900 mm a year.
constexpr double MAX_RUNOFF = 2.9e-8;
// A river is this many metres wide for each square root of a cubic metre a second.
constexpr double WIDTH_PER_ROOT_FLOW = 9.0;

enum { DRAINS_NOWHERE = -1 };

typedef struct {
    int *receiver; // of each region; one below the base level drains nowhere
    float *flow;   // cubic metres a second
    int *order;    // the regions that drain, each after its receiver
    int count;     // of those
} drainage_tree;

// Drains all that is above `base_level`. If nothing is below it, nothing drains.
drainage_tree drainage_tree_trace(const geography *geo, double radius, double base_level);
void drainage_tree_destroy(drainage_tree *tree);

// The flow that the given share of the regions that drain exceeds.
float drainage_tree_threshold(const drainage_tree *tree, double share);

#endif
