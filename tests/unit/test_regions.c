// The Delaunay triangulation, against Qhull, and the regions that come of it.
#include "tests/unit/support.h"

#include "server/graph/delaunay.h"

#include <libqhull_r/qhull_ra.h>

static regions make_regions(int count, double jitter, int variant) {
    return regions_create((region_options){count, jitter, variant % 2, variant / 2 % 2},
                          (uint64_t)variant);
}

static bool has_triangle(const regions *graph, int a, int b, int c) {
    for (int edge = graph->first[a]; edge < graph->first[a + 1]; edge++) {
        int first = graph->around[edge], second = regions_next(graph, a, edge);
        if ((first == b && second == c) || (first == c && second == b))
            return true;
    }
    return false;
}

// On a sphere, the Delaunay triangles are the faces of the convex hull.
static void the_triangulation_is_qhulls(void **state) {
    const int counts[] = {100, 101, 257, 1000, 4099, 30000};
    for (int round = 0; round < 3 * COUNT_OF(counts); round++) {
        regions graph = make_regions(counts[round / 3], draw(0.05, 1), round);
        qhT instance, *qh = &instance;
        qh_zero(qh, stderr);
        assert_int_equal(
            qh_new_qhull(qh, 3, graph.count, &graph.sites->x, False, "qhull Qt", nullptr, stderr),
            0);
        assert_int_equal(3 * qh->num_facets, graph.first[graph.count]);
        for (facetT *facet = qh->facet_list; facet->next; facet = facet->next) {
            vertexT *corners[3];
            memcpy(corners, SETaddr_(facet->vertices, vertexT), sizeof corners);
            assert_true(has_triangle(&graph, qh_pointid(qh, corners[0]->point),
                                     qh_pointid(qh, corners[1]->point),
                                     qh_pointid(qh, corners[2]->point)));
        }
        qh_freeqhull(qh, !qh_ALL);
        qh_memfreeshort(qh, &(int){}, &(int){});
        regions_destroy(&graph);
    }
}

static double solid_angle(pd_vec3 a, pd_vec3 b, pd_vec3 c) {
    return 2 * atan2(pd_dot(a, pd_cross(pd_sub(b, a), pd_sub(c, a))),
                     1 + pd_dot(a, b) + pd_dot(b, c) + pd_dot(c, a));
}

// With no jitter, many points are all but on one circle.
static void regions_cover_the_sphere_once_with_empty_circles(void **state) {
    const int counts[] = {100, 377, 5000, 200000};
    for (int round = 0; round < 4 * COUNT_OF(counts); round += round < 12 ? 1 : 3) {
        regions graph = make_regions(counts[round / 4], round % 3 ? 1 : 0, round);
        double area = 0;
        for (int r = 0; r < graph.count; r++) {
            double own = 0;
            pd_vec3 site = graph.sites[r],
                    before = regions_corner(&graph, r, graph.first[r + 1] - 1);
            int previous = graph.around[graph.first[r + 1] - 1];
            for (int edge = graph.first[r]; edge < graph.first[r + 1];
                 previous = graph.around[edge++]) {
                pd_vec3 corner = regions_corner(&graph, r, edge),
                        a = graph.sites[graph.around[edge]];
                pd_vec3 b = graph.sites[regions_next(&graph, r, edge)];
                pd_vec3 pole = pd_unit(pd_cross(pd_sub(a, site), pd_sub(b, site)));
                assert_true(pd_dot(pole, site) > 0);
                assert_at_most(pd_dot(pole, pd_sub(graph.sites[previous], site)), 1e-12);
                own += solid_angle(site, before, corner);
                before = corner;
            }
            assert_true(own > 0);
            area += own;
        }
        assert_near(area, 4 * PD_PI, 1e-9);
        regions_destroy(&graph);
    }
}

static void points_are_located_and_interpolated(void **state) {
    regions graph = make_regions(3000, 1, 0);
    for (int round = 0; round < 1000; round++) {
        pd_vec3 direction = round < 50 ? graph.sites[round] : draw_direction(), blended = {};
        int nearest = 0;
        for (int r = 0; r < graph.count; r++)
            if (pd_dot(graph.sites[r], direction) > pd_dot(graph.sites[nearest], direction))
                nearest = r;
        assert_int_equal(regions_locate(&graph, direction, round % 2 ? -1 : round), nearest);
        region_blend b = regions_blend(&graph, nearest, direction);
        for (int k = 0; k < 3; k++)
            blended = pd_along(blended, graph.sites[b.regions[k]], b.weights[k]);
        assert_near(b.weights[0] + b.weights[1] + b.weights[2], 1, 1e-6);
        assert_at_most(pd_distance(pd_unit(blended), direction), graph.spacing / 2);
    }
    regions_destroy(&graph);
}

// A cube's faces are squares, whose corners lie exactly on one circle.
static void exactly_cocircular_points_give_a_closed_mesh(void **state) {
    pd_vec3 points[14];
    for (int k = 0; k < COUNT_OF(points); k++)
        points[k] = k < 8 ? pd_unit((pd_vec3){k & 1 ? 1 : -1, k & 2 ? 1 : -1, k & 4 ? 1 : -1})
                          : pd_face_frames[k - 8].out;
    for (int count = 8; count <= COUNT_OF(points); count++) {
        half_edge *edges = delaunay_on_sphere(points, count);
        double area = 0;
        for (int e = 0; e < delaunay_edge_count(count); e++) {
            assert_int_equal(edges[edges[e].twin].from, edges[next_edge(e)].from);
            double angle = solid_angle(points[edges[e].from], points[edges[next_edge(e)].from],
                                       points[edges[previous_edge(e)].from]);
            assert_true(angle > 0);
            area += angle / 3;
        }
        assert_near(area, 4 * PD_PI, 1e-12);
        free(edges);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_triangulation_is_qhulls),
        cmocka_unit_test(regions_cover_the_sphere_once_with_empty_circles),
        cmocka_unit_test(points_are_located_and_interpolated),
        cmocka_unit_test(exactly_cocircular_points_give_a_closed_mesh),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
