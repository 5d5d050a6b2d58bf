// Reads the ground under any direction, between the samples of a grid. A probe is such a direction,
// located on the grid.
#ifndef PROBE_H
#define PROBE_H

#include "server/terrain/core/synthesis.h"

typedef struct {
    pd_grid_point cell; // its top left sample
    float right, down;  // 0..1 within the cell
    int index;          // the caller's own
} probe;

probe probe_locate(pd_mapping mapping, pd_vec3 direction, int depth, int index);

// Locates many directions. Each probe gets its place in the list as its index.
void probe_locate_all(pd_mapping mapping, const pd_vec3 *directions, int count, int depth,
                      probe *out);

// The four samples of its cell.
static inline window probe_window(const probe *p) {
    return (window){.face = p->cell.face,
                    .depth = p->cell.depth,
                    .i = p->cell.i,
                    .j = p->cell.j,
                    .columns = 2,
                    .rows = 2};
}

static inline pd_grid_point probe_nearest_sample(const probe *p) {
    pd_grid_point nearest = p->cell;
    nearest.i += p->right > 0.5f;
    nearest.j += p->down > 0.5f;
    return nearest;
}

// Orders probes of one depth along a curve, so that any run of them lies close together.
void probe_sort(probe *probes, int count);

// Sorts probes of one depth into groups that are cheaper to synthesise as one window than apart,
// and visits each. What a visit takes from `scratch` is taken back after it.
typedef void probe_visitor(window area, const probe *group, int count, void *context);
void probe_groups(probe *probes, int count, probe_visitor *visit, void *context, arena *scratch);

// The triangle that a probe is in, counter-clockwise, and the weight of each corner.
typedef struct {
    pd_grid_point corners[3];
    double weights[3];
} facet;

facet probe_facet(const probe *p);

// The height between a facet's corners, as if the planet were flat.
double probe_height(const heightfield *samples, const probe *p);

// Where the line along `direction` meets a facet's flat triangle.
typedef struct {
    pd_vec3 position, normal;
    double height;
    double water; // its level, or NaN where the ground is dry
} contact;

// The heightfield must have been made with WANT_WATER or more.
contact probe_contact(const terrain *ground, const heightfield *samples, const probe *p,
                      pd_vec3 direction);

// Synthesises the ground under a single direction.
contact probe_ground(const terrain *ground, pd_vec3 direction, int depth, arena *scratch);

#endif
