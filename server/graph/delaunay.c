// Triangulates points on the sphere by incremental insertion and edge flips.
//
// The last point is made the pole of a stereographic projection, which maps circles to circles,
// and the rest are inserted one by one in the plane. The pole stays in the mesh as the point at
// infinity, joined to the convex hull, so the sphere is closed at every step and no point is added.
//
// Orientation is decided exactly, on coordinates snapped to integers, so the mesh is always valid.
// An edge is flipped only when rounding cannot have decided the test, so flipping always ends.
#include "server/graph/delaunay.h"

#include "server/base/alloc.h"
#include "server/base/integers.h"

#include <stdint.h>

// Projected points lie within 2^15 of the origin, so their differences are exact in a double.
constexpr double SNAP = 0x1p36;
// A bound on the rounding of a determinant, relative to its terms.
constexpr double RELATIVE_ERROR = 2e-15;

enum { CURVE_BITS = 9, ROUNDS = 7, RADIX_BITS = 12 };

typedef struct {
    double (*at)[2]; // in the order of insertion
    half_edge *edges;
    int edge_count, pole;
} triangulation;

void delaunay_project(const pd_vec3 *points, int count, pd_vec3 pole, double (*plane)[2]) {
    pd_vec3 aside = fabs(pole.x) < 0.5 ? (pd_vec3){1, 0, 0} : (pd_vec3){0, 1, 0};
    pd_vec3 u = pd_unit(pd_cross(pole, aside)), v = pd_cross(u, pole);
    for (int k = 0; k < count; k++) {
        pd_vec3 chord = pd_sub(points[k], pole);
        double scale = 2 * SNAP / pd_dot(chord, chord);
        plane[k][0] = (double)(int64_t)(pd_dot(chord, u) * scale);
        plane[k][1] = (double)(int64_t)(pd_dot(chord, v) * scale);
    }
}

// Positive if a, b, c turn left, and 0 only if they are in line.
static inline double orientation(const triangulation *m, int a, int b, int c) {
    double bx = m->at[b][0] - m->at[a][0], by = m->at[b][1] - m->at[a][1];
    double cx = m->at[c][0] - m->at[a][0], cy = m->at[c][1] - m->at[a][1];
    double area = bx * cy - by * cx;
    if (fabs(area) > RELATIVE_ERROR * fabs(bx * cy))
        return area;
    return (double)((__int128)(int64_t)bx * (int64_t)cy - (__int128)(int64_t)by * (int64_t)cx);
}

// Whether d is surely inside the circle through a, b and p.
static inline bool in_circle(const triangulation *m, int a, int b, int p, int d) {
    double ax = m->at[a][0] - m->at[d][0], ay = m->at[a][1] - m->at[d][1];
    double bx = m->at[b][0] - m->at[d][0], by = m->at[b][1] - m->at[d][1];
    double px = m->at[p][0] - m->at[d][0], py = m->at[p][1] - m->at[d][1];
    double aa = ax * ax + ay * ay, bb = bx * bx + by * by, pp = px * px + py * py;
    double lifted = aa * (bx * py - by * px) + bb * (px * ay - py * ax) + pp * (ax * by - ay * bx);
    return lifted > 0 &&
           lifted * lifted > 9 * RELATIVE_ERROR * RELATIVE_ERROR * aa * bb * pp * (aa + bb + pp);
}

// A circle through the pole projects to a line, so its test is one of orientation.
static inline bool must_flip(const triangulation *m, int a, int b, int p, int d) {
    if (a == m->pole)
        return orientation(m, b, p, d) > 0;
    if (b == m->pole)
        return orientation(m, p, a, d) > 0;
    return d == m->pole ? orientation(m, a, b, p) == 0 : in_circle(m, a, b, p, d);
}

static inline void link_edges(triangulation *m, int a, int b) {
    m->edges[a].twin = b;
    m->edges[b].twin = a;
}

// Each triangle around the new point p is kept as (a, b, p), so its first edge faces away from p.
static inline void set_triangle(triangulation *m, int first, half_edge outer, int b, int p) {
    m->edges[first].from = outer.from;
    m->edges[first + 1].from = b;
    m->edges[first + 2].from = p;
    link_edges(m, first, outer.twin);
}

// Flips the edge opposite p, and then the edges that this exposes, until all are Delaunay.
static void legalise(triangulation *m, int edge, int p) {
    half_edge *e = m->edges;
    for (;;) {
        int twin = e[edge].twin, to_far = next_edge(twin), from_far = previous_edge(twin);
        int a = e[edge].from, b = e[edge + 1].from, d = e[from_far].from;
        if (!must_flip(m, a, b, p, d))
            return;
        int other = twin - twin % 3, b_to_p = e[edge + 1].twin;
        half_edge a_to_d = e[to_far], d_to_b = e[from_far];
        set_triangle(m, edge, a_to_d, d, p);
        set_triangle(m, other, d_to_b, b, p);
        link_edges(m, edge + 1, other + 2);
        link_edges(m, other + 1, b_to_p);
        legalise(m, other, p);
    }
}

static bool touches_pole(const triangulation *m, int first) {
    return m->edges[first].from == m->pole || m->edges[first + 1].from == m->pole ||
           m->edges[first + 2].from == m->pole;
}

// Walks from a triangle to the one that holds p, or to the first outside the convex hull.
static int locate(const triangulation *m, int first, int p) {
    const half_edge *e = m->edges;
    for (int k = 0; k < 3; k++) {
        if (e[first + k].from == m->pole) {
            first = e[next_edge(first + k)].twin / 3 * 3;
            break;
        }
    }
    for (;;) {
        int a = e[first].from, b = e[first + 1].from, c = e[first + 2].from;
        int side = orientation(m, a, b, p) < 0   ? 0
                   : orientation(m, b, c, p) < 0 ? 1
                   : orientation(m, c, a, p) < 0 ? 2
                                                 : -1;
        if (side < 0)
            return first;
        first = e[first + side].twin / 3 * 3;
        if (touches_pole(m, first))
            return first;
    }
}

static void insert(triangulation *m, int triangle, int p) {
    half_edge outer[] = {m->edges[triangle], m->edges[triangle + 1], m->edges[triangle + 2]};
    int firsts[] = {triangle, m->edge_count, m->edge_count + 3};
    m->edge_count += 6;
    for (int k = 0; k < 3; k++) {
        set_triangle(m, firsts[k], outer[k], outer[(k + 1) % 3].from, p);
        link_edges(m, firsts[k] + 1, firsts[(k + 1) % 3] + 2);
    }
    for (int k = 0; k < 3; k++)
        legalise(m, firsts[k], p);
}

// The first three points and the pole make a tetrahedron.
static void begin_tetrahedron(triangulation *m) {
    int a = orientation(m, 0, 1, 2) > 0 ? 0 : 1, b = 1 - a;
    const int corners[] = {a, b, 2, b, a, m->pole, 2, b, m->pole, a, 2, m->pole};
    m->edge_count = COUNT_OF(corners);
    for (int edge = 0; edge < m->edge_count; edge++) {
        m->edges[edge].from = corners[edge];
        for (int other = 0; other < edge; other++)
            if (corners[other] == corners[next_edge(edge)] &&
                corners[next_edge(other)] == corners[edge])
                link_edges(m, edge, other);
    }
}

static uint32_t hilbert_distance(uint32_t x, uint32_t y) {
    uint32_t distance = 0;
    for (int bit = CURVE_BITS - 1; bit >= 0; bit--) {
        uint32_t right = x >> bit & 1, up = y >> bit & 1, low = up - 1;
        distance = distance << 2 | (3 * right ^ up);
        uint32_t mirror = low & -right, swap = (x ^ y) & low;
        x ^= mirror ^ swap;
        y ^= mirror ^ swap;
    }
    return distance;
}

// Points are inserted in random rounds, each eight times as large as the last, which keeps flips
// few. Within a round, they follow a Hilbert curve on each cube face, which keeps walks short.
static uint32_t insertion_key(pd_vec3 p, int index) {
    const uint32_t first_multiplier = 0x9e3779b1U, second_multiplier = 0x85ebca77U;
    const double under_half = 0.4999; // keeps a point on a face's edge inside the last cell
    uint32_t hash = (uint32_t)index * first_multiplier;
    hash = (hash ^ hash >> 15) * second_multiplier;
    uint32_t round = (uint32_t)(ROUNDS - __builtin_clz(hash | 1U << (31 - 3 * ROUNDS)) / 3);
    double v[] = {p.x, p.y, p.z, p.x, p.y};
    int axis = fabs(v[0]) > fabs(v[1]) ? 0 : 1;
    axis = fabs(v[2]) > fabs(v[axis]) ? 2 : axis;
    double half = (1 << CURVE_BITS) * under_half, scale = half / fabs(v[axis]);
    uint32_t face = (uint32_t)(2 * axis + (v[axis] < 0));
    return (round << 3 | face) << 2 * CURVE_BITS |
           hilbert_distance((uint32_t)(half + v[axis + 1] * scale),
                            (uint32_t)(half + v[axis + 2] * scale));
}

// Radix-sorts the points. Each entry has a key in its high 32 bits and a point's index in the low.
static uint64_t *insertion_order(const pd_vec3 *points, int count) {
    uint64_t *from = ALLOCATE(uint64_t, count), *to = ALLOCATE(uint64_t, count);
    for (int k = 0; k < count; k++)
        from[k] = (uint64_t)insertion_key(points[k], k) << 32 | (uint32_t)k;
    for (int shift = 32; shift < 32 + 2 * RADIX_BITS; shift += RADIX_BITS) {
        int starts[(1 << RADIX_BITS) + 1] = {};
        for (int k = 0; k < count; k++)
            starts[(from[k] >> shift) % (1 << RADIX_BITS) + 1]++;
        for (int k = 0; k < 1 << RADIX_BITS; k++)
            starts[k + 1] += starts[k];
        for (int k = 0; k < count; k++)
            to[starts[(from[k] >> shift) % (1 << RADIX_BITS)]++] = from[k];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    deallocate(to);
    return from;
}

half_edge *delaunay_on_sphere(const pd_vec3 *points, int count) {
    int pole = count - 1;
    uint64_t *order = insertion_order(points, pole);
    triangulation m = {.at = allocate(sizeof(double[2]) * (size_t)count),
                       .edges = ALLOCATE(half_edge, delaunay_edge_count(count)),
                       .pole = pole};
    enum { GROUP = 256 };
    for (int start = 0; start < pole; start += GROUP) {
        pd_vec3 group[GROUP];
        int size = min_int(pole - start, GROUP);
        for (int k = 0; k < size; k++)
            group[k] = points[(uint32_t)order[start + k]];
        delaunay_project(group, size, points[pole], m.at + start);
    }
    begin_tetrahedron(&m);
    for (int p = 3; p < pole; p++)
        insert(&m, locate(&m, m.edge_count - 3, p), p);
    for (half_edge *e = m.edges; e < m.edges + m.edge_count; e++)
        e->from = e->from == pole ? pole : (int)(uint32_t)order[e->from];
    deallocate(m.at);
    deallocate(order);
    return m.edges;
}
