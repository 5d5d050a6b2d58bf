// A tree of boxes, stored in the order of a walk through it, so that a search needs no stack.
#include "server/terrain/water/reach_index.h"

#include "server/base/alloc.h"

// Covers the rounding of boxes and points to floats.
constexpr double SLACK = 1e-6;

typedef struct reach_node {
    float low[3], high[3];
    int after; // the first node that is not below this one
    int reach; // of a leaf, or NO_REACH
} reach_node;

static float twice_centre(const reach_node *n, int axis) {
    return n->low[axis] + n->high[axis];
}

// Writes the subtree of some leaves from node `at` on, and returns the index after it. Each node is
// split at the middle of its widest axis.
static int build(reach_node *leaves, int count, reach_node *nodes, int at) {
    reach_node *node = &nodes[at];
    *node = leaves[0];
    node->after = at + 2 * count - 1;
    if (count == 1)
        return node->after;
    node->reach = NO_REACH;
    int widest = 0;
    for (int axis = 0; axis < 3; axis++) {
        for (const reach_node *leaf = leaves; leaf < leaves + count; leaf++) {
            node->low[axis] = leaf->low[axis] < node->low[axis] ? leaf->low[axis] : node->low[axis];
            node->high[axis] =
                leaf->high[axis] > node->high[axis] ? leaf->high[axis] : node->high[axis];
        }
        if (node->high[axis] - node->low[axis] > node->high[widest] - node->low[widest])
            widest = axis;
    }
    int front = 0;
    for (int k = 0; k < count; k++) {
        if (twice_centre(&leaves[k], widest) < twice_centre(node, widest)) {
            reach_node moved = leaves[k];
            leaves[k] = leaves[front];
            leaves[front++] = moved;
        }
    }
    front = front == 0 || front == count ? count / 2 : front;
    return build(leaves + front, count - front, nodes, build(leaves, front, nodes, at + 1));
}

static reach_node leaf_of(const reach *r, int index, double widening) {
    pd_vec3 a = reach_point(r, 0), b = reach_point(r, 1);
    double ends[][3] = {{a.x, a.y, a.z}, {b.x, b.y, b.z}};
    // The squared half length allows for the arc's bulge from its chord.
    double margin = widening + r->half_length * r->half_length + SLACK;
    reach_node leaf = {.reach = index};
    for (int axis = 0; axis < 3; axis++) {
        leaf.low[axis] = (float)(fmin(ends[0][axis], ends[1][axis]) - margin);
        leaf.high[axis] = (float)(fmax(ends[0][axis], ends[1][axis]) + margin);
    }
    return leaf;
}

void reach_index_build(river_network *network, double radius) {
    reach_node *leaves = ALLOCATE(reach_node, network->count);
    for (int k = 0; k < network->count; k++) {
        const reach *r = &network->reaches[k];
        leaves[k] = leaf_of(r, k, reach_margin(r) / radius);
    }
    network->tree = ALLOCATE(reach_node, 2 * network->count);
    if (network->count > 0)
        build(leaves, network->count, network->tree, 0);
    deallocate(leaves);
}

// The first leaf from node `from` on whose box is within range, or -1.
static inline int next_near(const river_network *network, int from, pd_vec3 point, double range) {
    const float at[] = {(float)point.x, (float)point.y, (float)point.z}, margin = (float)range;
    for (int k = from; k < 2 * network->count - 1;) {
        const reach_node *node = &network->tree[k];
        bool near = true;
        for (int axis = 0; axis < 3; axis++)
            near &=
                (at[axis] + margin >= node->low[axis]) & (at[axis] - margin <= node->high[axis]);
        if (near && node->reach != NO_REACH)
            return k;
        k = near ? k + 1 : node->after;
    }
    return -1;
}

void reach_index_visit(const river_network *network, pd_vec3 point, double range,
                       void (*visit)(const reach *r, void *context), void *context) {
    for (int k = next_near(network, 0, point, range); k >= 0;
         k = next_near(network, k + 1, point, range))
        visit(&network->reaches[network->tree[k].reach], context);
}

bool reach_index_has_any(const river_network *network, pd_vec3 point, double range) {
    return next_near(network, 0, point, range) >= 0;
}
