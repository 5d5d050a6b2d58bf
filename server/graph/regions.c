// Builds the graph of regions, and locates, interpolates and smooths values on it.
#include "server/graph/regions.h"

#include "common/cube.h"
#include "server/base/alloc.h"
#include "server/base/deterministic_trig.h"
#include "server/base/random.h"
#include "server/graph/delaunay.h"

#include <string.h>

constexpr double GOLDEN_TURN = 0.38196601125010515; // 2 - φ
// The distance between points on their spiral, times sqrt(count).
constexpr double SAFF_KUIJLAARS_STEP = 3.6;

enum { REGIONS_PER_HINT = 4 };

static const char *const spirals[] = {"golden", "saff-kuijlaars", nullptr};
const char *const center_names[] = {"circumcenter", "centroid", nullptr};

const setting region_settings[] = {
    {SETTING(region_options, count, SETTING_INTEGER), UNSET, 100, 2000000},
    {SETTING(region_options, jitter, SETTING_NUMBER), 0.7, 0, 1},
    {SETTING(region_options, spiral, SETTING_CHOICE), SPIRAL_GOLDEN, .choices = spirals},
    {SETTING(region_options, centers, SETTING_CHOICE), CENTERS_CIRCUMCENTER,
     .choices = center_names},
    {0},
};

static double mean_spacing(int count) {
    return sqrt(4 * PD_PI / count);
}

// The last point is not jittered, which keeps its neighbours clear of the projection's pole.
pd_vec3 *regions_scatter(region_options options, uint64_t seed) {
    int count = options.count;
    pd_vec3 *points = ALLOCATE(pd_vec3, count);
    double turns = 0, max_jitter = options.jitter * mean_spacing(count) / 2;
    for (int k = 0; k < count; k++) {
        double z = 1 - (2.0 * k + 1) / count, ring = sqrt(1 - z * z);
        turns += options.spiral == SPIRAL_GOLDEN
                     ? GOLDEN_TURN
                     : SAFF_KUIJLAARS_STEP / (2 * PD_PI * sqrt(count) * ring);
        turns -= turns >= 1;
        pd_vec3 point = pd_along((pd_vec3){0, 0, z}, on_circle(turns), ring);
        points[k] = pd_unit(pd_along(point, random_in_ball(&seed), k + 1 < count ? max_jitter : 0));
    }
    return points;
}

static void list_neighbours(regions *graph, const half_edge *edges) {
    int edge_count = delaunay_edge_count(graph->count), filled = 0;
    int *first = graph->first = ALLOCATE(int, graph->count + 1);
    graph->around = ALLOCATE(int, edge_count);
    for (int edge = 0; edge < edge_count; edge++)
        first[edges[edge].from] = edge;
    for (int r = 0; r < graph->count; r++) {
        int start = first[r], edge = start;
        first[r] = filled;
        do {
            graph->around[filled++] = edges[next_edge(edge)].from;
            edge = edges[previous_edge(edge)].twin;
        } while (edge != start);
    }
    first[graph->count] = filled;
}

static void build_hints(regions *graph) {
    int side = graph->hint_side =
        1 + (int)sqrt((double)graph->count / (PD_FACES * REGIONS_PER_HINT));
    graph->hints = ALLOCATE(int, PD_FACES * side * side);
    for (int k = 0, near = 0; k < PD_FACES * side * side; k++) {
        int column = k % side, row = k / side % side;
        pd_face_point centre = {.face = k / (side * side),
                                .u = (2.0 * column + 1) / side - 1,
                                .v = (2.0 * row + 1) / side - 1};
        near = graph->hints[k] =
            regions_locate(graph, pd_face_to_direction(PD_NORMALIZED, centre),
                           column == 0 && row > 0 ? graph->hints[k - side] : near);
    }
}

regions regions_create(region_options options, uint64_t seed) {
    return regions_of_sites(options, regions_scatter(options, seed));
}

regions regions_of_sites(region_options options, pd_vec3 *sites) {
    regions graph = {.options = options,
                     .count = options.count,
                     .spacing = mean_spacing(options.count),
                     .sites = sites};
    half_edge *edges = delaunay_on_sphere(graph.sites, graph.count);
    list_neighbours(&graph, edges);
    deallocate(edges);
    build_hints(&graph);
    return graph;
}

void regions_destroy(regions *graph) {
    deallocate(graph->sites);
    deallocate(graph->first);
    deallocate(graph->around);
    deallocate(graph->hints);
}

// On a Delaunay graph, a site with no nearer neighbour is the nearest of all.
int regions_locate(const regions *graph, pd_vec3 direction, int near) {
    if (near < 0) {
        pd_face_point p = pd_direction_to_face(PD_NORMALIZED, direction);
        int side = graph->hint_side;
        const double under_half = 0.4999999; // keeps a point on a face's edge inside the last cell
        double half = side * under_half;
        int column = (int)((p.u + 1) * half), row = (int)((p.v + 1) * half);
        near = graph->hints[(p.face * side + row) * side + column];
    }
    double closest = pd_dot(graph->sites[near], direction);
    for (int from = -1; from != near;) {
        from = near;
        for (int edge = graph->first[from]; edge < graph->first[from + 1]; edge++) {
            double closeness = pd_dot(graph->sites[graph->around[edge]], direction);
            near = closeness > closest ? graph->around[edge] : near;
            closest = closeness > closest ? closeness : closest;
        }
    }
    return near;
}

pd_vec3 regions_corner(const regions *graph, int r, int edge) {
    int ring[] = {r, graph->around[edge], regions_next(graph, r, edge), r, graph->around[edge]};
    int start = ring[1] < ring[0] ? 1 : 0;
    start = ring[2] < ring[start] ? 2 : start;
    pd_vec3 a = graph->sites[ring[start]], b = graph->sites[ring[start + 1]],
            c = graph->sites[ring[start + 2]];
    return pd_unit(graph->options.centers == CENTERS_CENTROID
                       ? pd_add(pd_add(a, b), c)
                       : pd_cross(pd_sub(b, a), pd_sub(c, a)));
}

// Uses the triangle at the region's site whose angle there holds the direction. Rarely, the
// direction lies just past the triangle's far edge, and gets the value on that edge.
region_blend regions_blend(const regions *graph, int region, pd_vec3 direction) {
    pd_vec3 across = pd_cross(direction, graph->sites[region]);
    int a = graph->around[graph->first[region + 1] - 1];
    double side_a = pd_dot(across, graph->sites[a]);
    for (int edge = graph->first[region]; edge < graph->first[region + 1]; edge++) {
        int b = graph->around[edge];
        double side_b = pd_dot(across, graph->sites[b]);
        if (side_a > 0 && side_b <= 0) {
            double own = pd_dot(direction, pd_cross(graph->sites[a], graph->sites[b]));
            own = own > 0 ? own : 0;
            double scale = 1 / (own + side_a - side_b);
            return (region_blend){.regions = {region, a, b},
                                  .weights = {(float)(own * scale), (float)(-side_b * scale),
                                              (float)(side_a * scale)}};
        }
        a = b;
        side_a = side_b;
    }
    return (region_blend){.regions = {region, region, region}, .weights = {1, 0, 0}};
}

void regions_smooth(const regions *graph, float *values, int rounds) {
    float *before = ALLOCATE(float, graph->count);
    for (int round = 0; round < rounds; round++) {
        memcpy(before, values, (size_t)graph->count * sizeof *values);
        for (int r = 0; r < graph->count; r++) {
            float sum = before[r];
            for (int edge = graph->first[r]; edge < graph->first[r + 1]; edge++)
                sum += before[graph->around[edge]];
            values[r] = sum / (float)(1 + graph->first[r + 1] - graph->first[r]);
        }
    }
    deallocate(before);
}

pd_vec3 regions_gradient(const regions *graph, const float *values, int r) {
    pd_vec3 sum = {};
    double squares = 0;
    for (int edge = graph->first[r]; edge < graph->first[r + 1]; edge++) {
        pd_vec3 step = pd_sub(graph->sites[graph->around[edge]], graph->sites[r]);
        sum = pd_along(sum, step, values[graph->around[edge]] - values[r]);
        squares += pd_dot(step, step);
    }
    return pd_scale(sum, 2 / squares);
}
