// Finds the triangles and the streams near a window, going down from the trunks.
#include "server/terrain/valleys/network_memory.h"

#include "server/base/attempt.h"

static bool is_near(const triangle *t, const window_box *box, double margin) {
    pd_vec3 corners[] = {t->corners[0]->at, t->corners[1]->at, t->corners[2]->at};
    return window_box_is_near(box, corners, 3, margin);
}

static float greatest_stretch_of(const triangle *t) {
    return pd_at_least(t->corners[0]->stretch,
                       pd_at_least(t->corners[1]->stretch, t->corners[2]->stretch));
}

// How far from a triangle whose stretch is 1 its streams, and those of all its descendants, can
// matter.
static double margin_of(const valley_plan *plan, int octave) {
    static_assert((int)(100 * (MAX_STRAY_IN_EDGES + STRETCH_GROWTH * INFLUENCE_IN_EDGES)) <
                  (int)(200 * INFLUENCE_IN_EDGES));
    return network_margin(plan, octave, INFLUENCE_IN_EDGES * plan->octaves[octave].edge);
}

// Adds to a list whose room doubles as it fills.
static void append(network *mesh, triangle_list *list, triangle *t) {
    enum { FIRST_ROOM = 64 };
    if (list->count == 0 || (list->count >= FIRST_ROOM && (list->count & (list->count - 1)) == 0)) {
        triangle **larger = NETWORK_TAKE(mesh, triangle *, max_int(2 * list->count, FIRST_ROOM));
        for (int k = 0; k < list->count; k++)
            larger[k] = list->at[k];
        list->at = larger;
    }
    list->at[list->count++] = t;
}

static int by_regions(const void *one, const void *other) {
    const node *const *a = (*(triangle *const *)one)->corners;
    const node *const *b = (*(triangle *const *)other)->corners;
    return a[0] != b[0] ? a[0]->region - b[0]->region : a[1]->region - b[1]->region;
}

// Spreads from the region at the box's centre, over every triangle that may be near it.
static triangle_list trunk_triangles_near(network *mesh, const window_box *box) {
    const regions *graph = mesh->plan->geo->graph;
    double margin = margin_of(mesh->plan, 0) * mesh->plan->greatest_stretch;
    int start = regions_locate(graph, box->centre, -1);
    unsigned mark = ++mesh->searches;
    triangle_list found = {};
    for (int edge = graph->first[start]; edge < graph->first[start + 1]; edge++) {
        append(mesh, &found, network_trunk_triangle(mesh, start, graph->around[edge]));
        found.at[found.count - 1]->searched = mark;
    }
    for (int k = 0; k < found.count; k++) {
        for (int side = 0; side < 3; side++) {
            triangle *t = network_neighbour(mesh, found.at[k], side, 0);
            if (t->searched != mark && is_near(t, box, margin))
                append(mesh, &found, t);
            t->searched = mark;
        }
    }
    int count = 0;
    for (int k = 0; k < found.count; k++)
        if (is_near(found.at[k], box, margin_of(mesh->plan, 0) * greatest_stretch_of(found.at[k])))
            found.at[count++] = found.at[k];
    if (count > 1)
        qsort((void *)found.at, (size_t)count, sizeof *found.at, by_regions);
    return (triangle_list){.at = found.at, .count = count};
}

// `parents` may be those of a larger window.
static triangle_list children_near(network *mesh, triangle_list parents, int octave,
                                   const window_box *box) {
    double margin = margin_of(mesh->plan, octave);
    double stray = margin * (MAX_STRAY_IN_EDGES / INFLUENCE_IN_EDGES);
    triangle_list found = {};
    for (int k = 0; k < parents.count; k++) {
        triangle *parent = parents.at[k];
        if (!is_near(parent, box, stray + margin * STRETCH_GROWTH * greatest_stretch_of(parent)))
            continue;
        triangle *children = network_children(mesh, parent, octave - 1);
        for (triangle *t = children; t < children + 4; t++)
            if (is_near(t, box, margin * greatest_stretch_of(t)))
                append(mesh, &found, t);
    }
    return found;
}

// Each stream is listed by the triangle on its left. `rivers` are those of the octave before.
static neighbourhood list_streams(network *mesh, triangle_list near, int octave,
                                  stream_list rivers) {
    stream_list valleys = {.at = NETWORK_TAKE(mesh, const stream *, 2 * near.count)};
    int new_rivers = 0;
    for (int k = 0; k < near.count; k++) {
        for (int side = 0; side < 3; side++) {
            const node *from = near.at[k]->corners[side];
            const stream *s = network_stream(mesh, near.at[k], side, octave);
            if (s && s->upper == from) {
                valleys.at[valleys.count++] = s;
                new_rivers += s->wide_from == octave;
            }
        }
    }
    if (new_rivers == 0)
        return (neighbourhood){.valleys = valleys, .rivers = rivers};
    stream_list more = {.at = NETWORK_TAKE(mesh, const stream *, rivers.count + new_rivers)};
    for (; more.count < rivers.count; more.count++)
        more.at[more.count] = rivers.at[more.count];
    for (int k = 0; k < valleys.count; k++)
        if (valleys.at[k]->wide_from == octave)
            more.at[more.count++] = valleys.at[k];
    return (neighbourhood){.valleys = valleys, .rivers = more};
}

static const search *search_near(network *mesh, int octave, window area, const window_box *box) {
    search *last = &mesh->last_search[octave];
    if (window_holds(last->area, area))
        return last;
    attempt_checkpoint();
    const search *coarse = octave > 0 ? search_near(mesh, octave - 1, area, box) : nullptr;
    last->triangles = coarse ? children_near(mesh, coarse->triangles, octave, box)
                             : trunk_triangles_near(mesh, box);
    last->streams = list_streams(mesh, last->triangles, octave,
                                 coarse ? coarse->streams.rivers : (stream_list){});
    last->area = area;
    return last;
}

neighbourhood network_near(network *mesh, int octave, window area, const window_box *box) {
    return search_near(mesh, octave, area, box)->streams;
}
