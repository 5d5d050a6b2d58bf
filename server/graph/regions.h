// Divides the sphere into Voronoi regions around Fibonacci points, and lists their neighbours.
#ifndef REGIONS_H
#define REGIONS_H

#include "server/base/setting.h"

#include "common/vec3.h"

typedef enum { SPIRAL_GOLDEN, SPIRAL_SAFF_KUIJLAARS } spiral;
typedef enum { CENTERS_CIRCUMCENTER, CENTERS_CENTROID } centers;

typedef struct {
    int count;
    double jitter; // 1 moves a point by up to half the mean spacing
    spiral spiral;
    centers centers; // of the Delaunay triangles, which are the regions' corners
} region_options;

extern const setting region_settings[];
extern const char *const center_names[];

typedef struct regions {
    region_options options;
    int count;
    double spacing; // the mean, in radians
    pd_vec3 *sites;
    // Region r's neighbours, counter-clockwise from outside, are around[first[r]] up to
    // around[first[r + 1]].
    int *first, *around;
    int *hints, hint_side; // a region near each cell of a grid over the cube
} regions;

// Returns only the sites, which the caller frees. They are the same on every machine.
pd_vec3 *regions_scatter(region_options options, uint64_t seed);

regions regions_create(region_options options, uint64_t seed);

// The result owns `sites`, and regions_destroy frees them.
regions regions_of_sites(region_options options, pd_vec3 *sites);

void regions_destroy(regions *graph);

// Returns the region that holds a direction. The search starts at the region `near`, or at a
// suitable one if that is -1.
int regions_locate(const regions *graph, pd_vec3 direction, int near);

// The neighbour that follows around[edge] about region r.
static inline int regions_next(const regions *graph, int r, int edge) {
    return graph->around[edge + 1 < graph->first[r + 1] ? edge + 1 : graph->first[r]];
}

// The corner between around[edge] and the next neighbour. All three regions get the same bits.
pd_vec3 regions_corner(const regions *graph, int r, int edge);

// Three regions around a direction that lies in `region`, with weights that interpolate them.
typedef struct {
    int regions[3];
    float weights[3];
} region_blend;

region_blend regions_blend(const regions *graph, int region, pd_vec3 direction);

// Replaces each value by the mean of itself and its neighbours, `rounds` times.
void regions_smooth(const regions *graph, float *values, int rounds);

// The slope of the values at a region, per radian.
pd_vec3 regions_gradient(const regions *graph, const float *values, int r);

#endif
