#include "server/terrain/valleys/network.h"

#include <pthread.h>

enum {
    CHUNK_BYTES = 256 << 10,
    KEPT_BYTES = 2 << 20, // a network that has grown past this starts afresh when it is next opened
    REGION_BUCKETS = 1024,
    MIDDLE_CHILD = 3,
};

// Side s runs counter-clockwise from corner s to the next. All but the corners and the parent are
// filled in when they are first needed.
typedef struct triangle {
    const node *corners[3];
    struct triangle *parent;
    struct triangle *children; // those at the three corners, then the one in the middle
    struct triangle *neighbours[3];
    node *middles[3];
    stream *streams[3]; // along each side, or null
    bool stream_known[3];
    unsigned searched;
} triangle;

typedef struct {
    triangle **at;
    int count;
} triangle_list;

// All that is near a window at one octave.
typedef struct {
    window area;
    triangle_list triangles;
    neighbourhood streams;
} search;

typedef struct chunk {
    struct chunk *next;
    size_t size;
    char bytes[];
} chunk;

// A region's node, and the triangles of which it is the corner with the lowest number.
typedef struct trunk_node {
    node own;
    struct trunk_node *next_in_bucket;
    triangle *triangles[]; // for each of its edges, the one to the left
} trunk_node;

struct network {
    const valley_plan *plan;
    uint64_t serial; // of the plan that all below was made from, or 0 while it is open
    chunk *first, *current;
    size_t used_in_chunk, used;
    trunk_node *regions[REGION_BUCKETS];
    unsigned searches;
    search last_search[MAX_VALLEY_OCTAVES + 1];
};

// The network outlasts attempts, so it does not use their allocator.
static void *take(network *mesh, size_t size) {
    while (!mesh->current || mesh->used_in_chunk + size > mesh->current->size) {
        chunk **next = mesh->current ? &mesh->current->next : &mesh->first;
        if (!*next) {
            size_t bytes = size > CHUNK_BYTES ? size : CHUNK_BYTES;
            *next = must(malloc(sizeof(chunk) + bytes));
            **next = (chunk){.size = bytes};
        }
        mesh->current = *next;
        mesh->used_in_chunk = 0;
    }
    void *piece = mesh->current->bytes + mesh->used_in_chunk;
    mesh->used_in_chunk += size;
    mesh->used += size;
    return piece;
}

#define TAKE(mesh, type, count) ((type *)take(mesh, sizeof(type) * (size_t)(count)))

static void free_chunks(chunk **list, size_t bytes_kept) {
    for (size_t kept = 0; *list && kept < bytes_kept; list = &(*list)->next)
        kept += (*list)->size;
    while (*list) {
        chunk *last = *list;
        *list = last->next;
        free(last);
    }
}

static thread_local network own_network;
static pthread_key_t thread_exit;

static void release_network(void *mesh) {
    free_chunks(&((network *)mesh)->first, 0);
}

[[gnu::constructor]] static void watch_thread_exits(void) {
    pthread_key_create(&thread_exit, release_network);
}

network *network_open(const valley_plan *plan) {
    network *mesh = &own_network;
    if (mesh->serial != plan->serial || mesh->used > KEPT_BYTES) {
        pthread_setspecific(thread_exit, mesh);
        free_chunks(&mesh->first, 2 * (size_t)KEPT_BYTES);
        *mesh = (network){.plan = plan, .first = mesh->first};
    }
    mesh->serial = 0;
    return mesh;
}

void network_close(network *mesh) {
    mesh->serial = mesh->plan->serial;
}

static trunk_node *trunk_node_of(network *mesh, int region) {
    trunk_node **bucket = &mesh->regions[region % REGION_BUCKETS];
    for (trunk_node *n = *bucket; n; n = n->next_in_bucket)
        if (n->own.region == region)
            return n;
    const regions *graph = mesh->plan->geo->graph;
    size_t list_size =
        (size_t)(graph->first[region + 1] - graph->first[region]) * sizeof(triangle *);
    trunk_node *n = take(mesh, sizeof *n + list_size);
    *n = (trunk_node){.own = node_of_trunk(mesh->plan, region), .next_in_bucket = *bucket};
    memset((void *)n->triangles, 0, list_size);
    return *bucket = n;
}

static stream *trunk_stream(network *mesh, const node *upper, const node *to) {
    if (mesh->plan->trunks[upper->region].receiver != to->region)
        return nullptr;
    node *from = &trunk_node_of(mesh, upper->region)->own;
    if (!from->outflow) {
        from->outflow = TAKE(mesh, stream, 1);
        *from->outflow = stream_of_trunk(mesh->plan, from, to);
    }
    return from->outflow;
}

static int next_side(int side) {
    return side == 2 ? 0 : side + 1;
}

static int previous_side(int side) {
    return side == 0 ? 2 : side - 1;
}

// The triangle of octave 0 that lies to the left of the edge between two regions.
static triangle *trunk_triangle(network *mesh, int from, int to) {
    const regions *graph = mesh->plan->geo->graph;
    int edge = graph->first[from];
    while (graph->around[edge] != to)
        edge++;
    int third = regions_next(graph, from, edge);
    if (to < from || third < from)
        return trunk_triangle(mesh, to, third);
    trunk_node *first = trunk_node_of(mesh, from);
    triangle **slot = &first->triangles[edge - graph->first[from]];
    if (*slot)
        return *slot;
    triangle made = {
        .corners = {&first->own, &trunk_node_of(mesh, to)->own, &trunk_node_of(mesh, third)->own}};
    *slot = TAKE(mesh, triangle, 1);
    **slot = made;
    return *slot;
}

static int corner_of(const triangle *t, const node *corner) {
    return (t->corners[1] == corner) + 2 * (t->corners[2] == corner);
}

static triangle *children_of(network *mesh, triangle *t, int octave);
static stream *stream_on(network *mesh, triangle *t, int side, int octave);

// A child at a corner keeps that corner's number, so its outer sides have its parent's numbers.
static triangle *neighbour_of(network *mesh, triangle *t, int side, int octave) {
    if (t->neighbours[side])
        return t->neighbours[side];
    const node *from = t->corners[side], *to = t->corners[next_side(side)];
    triangle *found;
    if (octave == 0) {
        found = trunk_triangle(mesh, to->region, from->region);
    } else {
        triangle *uncle = neighbour_of(mesh, t->parent, side, octave - 1);
        const node *old_corner = t->corners[t - t->parent->children];
        found = children_of(mesh, uncle, octave - 1) + corner_of(uncle, old_corner);
    }
    found->neighbours[corner_of(found, to)] = t;
    return t->neighbours[side] = found;
}

// `octave` is the triangle's. The middle of its side belongs to the next.
static node *middle_of(network *mesh, triangle *t, int side, int octave) {
    if (t->middles[side])
        return t->middles[side];
    triangle *other = neighbour_of(mesh, t, side, octave);
    int other_side = corner_of(other, t->corners[next_side(side)]);
    stream *along = stream_on(mesh, t, side, octave);
    diamond d = {.a = t->corners[side],
                 .b = t->corners[next_side(side)],
                 .left = t->corners[previous_side(side)],
                 .right = other->corners[previous_side(other_side)]};
    // Both triangles must see the diamond the same way round.
    if (along ? along->upper != d.a : d.a->id > d.b->id)
        d = (diamond){.a = d.b, .b = d.a, .left = d.right, .right = d.left};
    node *middle = TAKE(mesh, node, 1);
    if (along) {
        along->halves = TAKE(mesh, stream, 2);
        stream_split(mesh->plan, octave + 1, along, d, middle, along->halves);
    } else {
        *middle = node_between(mesh->plan, octave + 1, d);
    }
    return t->middles[side] = other->middles[other_side] = middle;
}

// Sends the source in the middle of a side to its steepest neighbour.
static const node *routed_middle(network *mesh, triangle *t, int side, int octave) {
    node *source = t->middles[side];
    if (source->receiver || stream_on(mesh, t, side, octave))
        return source;
    triangle *other = t->neighbours[side];
    int other_side = corner_of(other, t->corners[next_side(side)]);
    const node *around[] = {t->corners[side],
                            t->corners[next_side(side)],
                            t->middles[next_side(side)],
                            t->middles[previous_side(side)],
                            middle_of(mesh, other, next_side(other_side), octave),
                            middle_of(mesh, other, previous_side(other_side), octave)};
    // On level ground it drains to an end of its edge, so two sources never drain to each other.
    float drop = node_height_from(source, around[0]) - node_height_from(source, around[1]);
    const node *receiver = around[drop > 0 || (drop == 0 && around[1]->id < around[0]->id)];
    float steepest = FLT_MIN;
    for (int k = 0; k < COUNT_OF(around); k++) {
        float3 apart = float3_from(pd_sub(around[k]->at, source->at));
        float fall = source->bed - node_height_from(source, around[k]);
        float steepness = fall * fabsf(fall) / float3_dot(apart, apart);
        if (steepness > steepest || (steepness == steepest && around[k]->id < receiver->id)) {
            steepest = steepness;
            receiver = around[k];
        }
    }
    source->outflow = TAKE(mesh, stream, 1);
    *source->outflow = stream_from_source(source, receiver);
    source->receiver = receiver;
    return source;
}

// The stream on the half of a side that ends at one of its corners.
static stream *stream_on_half(network *mesh, triangle *t, int side, const node *corner,
                              int octave) {
    const stream *whole = stream_on(mesh, t, side, octave);
    if (whole)
        return &whole->halves[whole->upper != corner];
    const node *middle = t->middles[side];
    if (corner->bed > middle->bed)
        return nullptr;
    return routed_middle(mesh, t, side, octave)->receiver == corner ? middle->outflow : nullptr;
}

// The stream between the middles of two sides. Only the higher can drain to the other.
static stream *stream_across(network *mesh, triangle *t, int one, int other, int octave) {
    bool is_higher = t->middles[one]->bed > t->middles[other]->bed;
    const node *higher = routed_middle(mesh, t, is_higher ? one : other, octave);
    return higher->receiver == t->middles[is_higher ? other : one] ? higher->outflow : nullptr;
}

static stream *find_stream(network *mesh, triangle *t, int side, int octave) {
    const node *from = t->corners[side], *to = t->corners[next_side(side)];
    if (octave == 0) {
        stream *down = trunk_stream(mesh, from, to);
        return down ? down : trunk_stream(mesh, to, from);
    }
    int child = (int)(t - t->parent->children);
    if (child == MIDDLE_CHILD)
        return stream_across(mesh, t->parent, side, next_side(side), octave - 1);
    if (side == next_side(child))
        return stream_across(mesh, t->parent, child, previous_side(child), octave - 1);
    return stream_on_half(mesh, t->parent, side, t->corners[child], octave - 1);
}

static stream *stream_on(network *mesh, triangle *t, int side, int octave) {
    if (!t->stream_known[side]) {
        t->streams[side] = find_stream(mesh, t, side, octave);
        t->stream_known[side] = true;
    }
    return t->streams[side];
}

static triangle *children_of(network *mesh, triangle *t, int octave) {
    if (t->children)
        return t->children;
    for (int side = 0; side < 3; side++)
        middle_of(mesh, t, side, octave);
    triangle *children = TAKE(mesh, triangle, 4), *centre = &children[MIDDLE_CHILD];
    *centre = (triangle){.corners = {t->middles[0], t->middles[1], t->middles[2]}, .parent = t};
    for (int k = 0; k < 3; k++) {
        int next = next_side(k), previous = previous_side(k);
        triangle *child = &children[k];
        *child = (triangle){.parent = t};
        child->corners[k] = t->corners[k];
        child->corners[next] = t->middles[k];
        child->corners[previous] = t->middles[previous];
        child->neighbours[next] = centre;
        centre->neighbours[previous] = child;
    }
    return t->children = children;
}

static bool is_near(const triangle *t, const window_box *box, double margin) {
    pd_vec3 corners[] = {t->corners[0]->at, t->corners[1]->at, t->corners[2]->at};
    return window_box_is_near(box, corners, 3, margin);
}

static float stretch_of(const triangle *t) {
    return pd_at_least(t->corners[0]->stretch,
                       pd_at_least(t->corners[1]->stretch, t->corners[2]->stretch));
}

// How far from a triangle with no stretch its streams, and those of all its descendants, can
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
        triangle **larger = TAKE(mesh, triangle *, max_int(2 * list->count, FIRST_ROOM));
        for (int k = 0; k < list->count; k++)
            larger[k] = list->at[k];
        list->at = larger;
    }
    list->at[list->count++] = t;
}

static int by_regions(const void *one, const void *other) {
    const node *const *a = (*(triangle *const *)one)->corners, *const *b =
                                                                   (*(triangle *const *)other)
                                                                       ->corners;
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
        append(mesh, &found, trunk_triangle(mesh, start, graph->around[edge]));
        found.at[found.count - 1]->searched = mark;
    }
    for (int k = 0; k < found.count; k++) {
        for (int side = 0; side < 3; side++) {
            triangle *t = neighbour_of(mesh, found.at[k], side, 0);
            if (t->searched != mark && is_near(t, box, margin))
                append(mesh, &found, t);
            t->searched = mark;
        }
    }
    int count = 0;
    for (int k = 0; k < found.count; k++)
        if (is_near(found.at[k], box, margin_of(mesh->plan, 0) * stretch_of(found.at[k])))
            found.at[count++] = found.at[k];
    qsort((void *)found.at, (size_t)count, sizeof *found.at, by_regions);
    return (triangle_list){.at = found.at, .count = count};
}

// `parents` may be those of a larger window.
static triangle_list children_near(network *mesh, triangle_list parents, int octave,
                                   const window_box *box) {
    double margin = margin_of(mesh->plan, octave);
    triangle_list found = {};
    for (int k = 0; k < parents.count; k++) {
        triangle *parent = parents.at[k];
        if (!is_near(parent, box, 2 * margin * stretch_of(parent)))
            continue;
        triangle *children = children_of(mesh, parent, octave - 1);
        for (triangle *t = children; t < children + 4; t++)
            if (is_near(t, box, margin * stretch_of(t)))
                append(mesh, &found, t);
    }
    return found;
}

// Each stream is listed by the triangle on its left. `rivers` are those of the octave before.
static neighbourhood list_streams(network *mesh, triangle_list near, int octave,
                                  stream_list rivers) {
    stream_list valleys = {.at = TAKE(mesh, const stream *, 2 * near.count)};
    int new_rivers = 0;
    for (int k = 0; k < near.count; k++) {
        for (int side = 0; side < 3; side++) {
            const node *from = near.at[k]->corners[side];
            const stream *s = stream_on(mesh, near.at[k], side, octave);
            if (s && s->upper == from) {
                valleys.at[valleys.count++] = s;
                new_rivers += s->wide_from == octave;
            }
        }
    }
    if (new_rivers == 0)
        return (neighbourhood){.valleys = valleys, .rivers = rivers};
    stream_list more = {.at = TAKE(mesh, const stream *, rivers.count + new_rivers)};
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

pd_vec3 network_trunk_point(network *mesh, int region, double fraction) {
    triangle *t = trunk_triangle(mesh, region, mesh->plan->trunks[region].receiver);
    int side = corner_of(t, &trunk_node_of(mesh, region)->own);
    for (int octave = 0; octave < mesh->plan->last_octave && fraction > 0 && fraction < 1;
         octave++) {
        bool lower_half = fraction >= 0.5;
        t = children_of(mesh, t, octave) + (lower_half ? next_side(side) : side);
        fraction = 2 * fraction - lower_half;
    }
    return pd_unit(pd_add(pd_scale(t->corners[side]->at, 1 - fraction),
                          pd_scale(t->corners[next_side(side)]->at, fraction)));
}
