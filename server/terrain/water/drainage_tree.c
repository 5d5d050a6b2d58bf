#include "server/terrain/water/drainage_tree.h"

#include "server/base/alloc.h"
#include "server/base/heap.h"

// Floods the land from the shore, lowest first. A hollow is entered by its lowest pass, which
// becomes its outlet.
static void find_receivers(drainage_tree *tree, const geography *geo, double base_level) {
    const regions *graph = geo->graph;
    heap open = {};
    for (int r = 0; r < graph->count; r++) {
        tree->receiver[r] = DRAINS_NOWHERE;
        if (geography_is_shore(geo, base_level, r))
            heap_push(&open, (heap_entry){.key = geo->height[r], .index = r});
    }
    while (open.count > 0) {
        int from = heap_pop(&open).index;
        for (int edge = graph->first[from]; edge < graph->first[from + 1]; edge++) {
            int r = graph->around[edge];
            if (geo->height[r] < base_level || tree->receiver[r] != DRAINS_NOWHERE)
                continue;
            tree->receiver[r] = from;
            tree->order[tree->count++] = r;
            heap_push(&open, (heap_entry){.key = geo->height[r], .index = r});
        }
    }
    deallocate(open.entries);
}

drainage_tree drainage_tree_trace(const geography *geo, double radius, double base_level) {
    int count = geo->graph->count;
    drainage_tree tree = {.receiver = ALLOCATE(int, count),
                          .flow = ALLOCATE(float, count),
                          .order = ALLOCATE(int, count)};
    find_receivers(&tree, geo, base_level);
    double side = geo->graph->spacing * radius;
    for (int r = 0; r < count; r++)
        tree.flow[r] = (float)(MAX_RUNOFF * side * side * geo->moisture[r] * geo->moisture[r]);
    for (int k = tree.count - 1; k >= 0; k--)
        tree.flow[tree.receiver[tree.order[k]]] += tree.flow[tree.order[k]];
    return tree;
}

void drainage_tree_destroy(drainage_tree *tree) {
    deallocate(tree->receiver);
    deallocate(tree->flow);
    deallocate(tree->order);
}

static int by_falling_flow(const void *a, const void *b) {
    return (*(const float *)a < *(const float *)b) - (*(const float *)a > *(const float *)b);
}

float drainage_tree_threshold(const drainage_tree *tree, double share) {
    float *flows = ALLOCATE(float, tree->count + 1);
    for (int k = 0; k < tree->count; k++)
        flows[k] = tree->flow[tree->order[k]];
    qsort(flows, (size_t)tree->count, sizeof *flows, by_falling_flow);
    float threshold = flows[(int)(share * tree->count)];
    deallocate(flows);
    return threshold;
}
