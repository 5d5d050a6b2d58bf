#include "server/terrain/valleys/network.h"

#include <pthread.h>

enum {
    CHUNK_BYTES = 256 << 10,
    KEPT_BYTES = 2 << 20, // a network that has grown past this starts afresh when it is next opened
    REGION_BUCKETS = 1024,
    MIDDLE_CHILD = 3,
};

typedef struct chunk {
    struct chunk *next;
    size_t size;
    char bytes[];
} chunk;

// A region's node, and the triangles of which it is the corner with the lowest number.
typedef struct trunk_node {
    node own;
    struct trunk_node *next_in_bucket, *next_in_search;
    unsigned searched;
    triangle *triangles[]; // for each of its edges, the one to the left
} trunk_node;

struct network {
    const valley_plan *plan;
    uint64_t serial; // of the plan that all below was made from, or 0 while it is open
    chunk *first, *current;
    size_t used_in_chunk, used;
    trunk_node *regions[REGION_BUCKETS];
    unsigned searches;
    struct {
        window area;
        neighbourhood found;
    } last_near[MAX_VALLEY_OCTAVES + 1];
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

static stream *trunk_stream(network *mesh, node *from, const node *to) {
    if (mesh->plan->trunks[from->region].receiver != to->region)
        return nullptr;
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
    node *corners[] = {&first->own, &trunk_node_of(mesh, to)->own,
                       &trunk_node_of(mesh, third)->own};
    triangle made = {.corners = {corners[0], corners[1], corners[2]}};
    for (int side = 0; side < 3; side++) {
        stream *down = trunk_stream(mesh, corners[side], corners[next_side(side)]);
        made.streams[side] =
            down ? down : trunk_stream(mesh, corners[next_side(side)], corners[side]);
    }
    *slot = TAKE(mesh, triangle, 1);
    **slot = made;
    return *slot;
}

static int corner_of(const triangle *t, const node *corner) {
    return (t->corners[1] == corner) + 2 * (t->corners[2] == corner);
}

static triangle *children_of(network *mesh, triangle *t, int octave);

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
    stream *along = t->streams[side];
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
static void route(network *mesh, triangle *t, int side, int octave) {
    node *source = t->middles[side];
    if (t->streams[side] || source->receiver)
        return;
    triangle *other = t->neighbours[side];
    int other_side = corner_of(other, t->corners[next_side(side)]);
    const node *around[] = {t->corners[side],
                            t->corners[next_side(side)],
                            t->middles[next_side(side)],
                            t->middles[previous_side(side)],
                            middle_of(mesh, other, next_side(other_side), octave),
                            middle_of(mesh, other, previous_side(other_side), octave)};
    const node *receiver = around[0];
    float steepest = -INFINITY;
    for (int k = 0; k < COUNT_OF(around); k++) {
        float3 apart = float3_from(pd_sub(around[k]->at, source->at));
        float fall = source->bed - around[k]->bed;
        float steepness = fall * fabsf(fall) / float3_dot(apart, apart);
        if (steepness > steepest || (steepness == steepest && around[k]->id < receiver->id)) {
            steepest = steepness;
            receiver = around[k];
        }
    }
    source->outflow = TAKE(mesh, stream, 1);
    *source->outflow = stream_from_source(source, receiver);
    source->receiver = receiver;
}

// The stream on the half of a side that ends at one of its corners.
static stream *stream_on_half(const triangle *t, int side, const node *corner) {
    const stream *whole = t->streams[side];
    if (whole)
        return &whole->halves[whole->upper != corner];
    return t->middles[side]->receiver == corner ? t->middles[side]->outflow : nullptr;
}

// On level ground two sources may each choose the other, and then one of them must give way.
static stream *stream_between(const node *a, const node *b) {
    bool down = a->receiver == b, up = b->receiver == a;
    return down && (!up || a->id < b->id) ? a->outflow : up ? b->outflow : nullptr;
}

static triangle *children_of(network *mesh, triangle *t, int octave) {
    if (t->children)
        return t->children;
    for (int side = 0; side < 3; side++)
        middle_of(mesh, t, side, octave);
    for (int side = 0; side < 3; side++)
        route(mesh, t, side, octave);
    triangle *children = TAKE(mesh, triangle, 4), *centre = &children[MIDDLE_CHILD];
    *centre = (triangle){.corners = {t->middles[0], t->middles[1], t->middles[2]}, .parent = t};
    for (int k = 0; k < 3; k++) {
        int next = next_side(k), previous = previous_side(k);
        triangle *child = &children[k];
        *child = (triangle){.parent = t};
        child->corners[k] = t->corners[k];
        child->corners[next] = t->middles[k];
        child->corners[previous] = t->middles[previous];
        child->streams[k] = stream_on_half(t, k, t->corners[k]);
        child->streams[previous] = stream_on_half(t, previous, t->corners[k]);
        child->streams[next] = centre->streams[previous] =
            stream_between(t->middles[k], t->middles[previous]);
        child->neighbours[next] = centre;
        centre->neighbours[previous] = child;
    }
    return t->children = children;
}

static int by_region(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

// The regions within `margin` of a box, in order. The search spreads from the one at its centre.
static int *regions_near(network *mesh, const window_box *box, float margin, int *count) {
    const regions *graph = mesh->plan->geo->graph;
    trunk_node *first = trunk_node_of(mesh, regions_locate(graph, box->centre, -1)), *last = first;
    first->searched = ++mesh->searches;
    *count = 1;
    for (trunk_node *n = first;; n = n->next_in_search) {
        for (int edge = graph->first[n->own.region]; edge < graph->first[n->own.region + 1];
             edge++) {
            int region = graph->around[edge];
            if (!window_box_is_near(box, &mesh->plan->trunks[region].at, 1, margin))
                continue;
            trunk_node *next = trunk_node_of(mesh, region);
            if (next->searched != mesh->searches) {
                next->searched = mesh->searches;
                last = last->next_in_search = next;
                ++*count;
            }
        }
        if (n == last)
            break;
    }
    int *found = TAKE(mesh, int, pd_round_up(*count, 2));
    for (int k = 0; k < *count; k++, first = first->next_in_search)
        found[k] = first->own.region;
    qsort(found, (size_t)*count, sizeof *found, by_region);
    return found;
}

static triangle_list trunk_triangles_near(network *mesh, const window_box *box, float margin) {
    const regions *graph = mesh->plan->geo->graph;
    int count, edges = 0;
    int *found =
        regions_near(mesh, box, margin + mesh->plan->longest_edge / mesh->plan->radius, &count);
    for (int k = 0; k < count; k++)
        edges += graph->first[found[k] + 1] - graph->first[found[k]];
    triangle_list all = {.at = TAKE(mesh, triangle *, edges)};
    for (const int *r = found; r < found + count; r++)
        for (int edge = graph->first[*r]; edge < graph->first[*r + 1]; edge++)
            if (graph->around[edge] > *r && regions_next(graph, *r, edge) > *r)
                all.at[all.count++] = trunk_triangle(mesh, *r, graph->around[edge]);
    return all;
}

static bool is_near(const triangle *t, const window_box *box, double margin) {
    pd_vec3 corners[] = {t->corners[0]->at, t->corners[1]->at, t->corners[2]->at};
    float stretch = pd_at_least(t->corners[0]->stretch,
                                pd_at_least(t->corners[1]->stretch, t->corners[2]->stretch));
    return window_box_is_near(box, corners, 3, margin * stretch);
}

// A triangle's children stray from it by less than their own influence, which is half of its own.
// So the margin of each octave holds those of all finer ones.
static double margin_of(const valley_plan *plan, int octave) {
    static_assert((int)(100 * (MAX_STRAY_IN_EDGES + STRETCH_GROWTH * INFLUENCE_IN_EDGES)) <
                  (int)(200 * INFLUENCE_IN_EDGES));
    return INFLUENCE_IN_EDGES * plan->octaves[octave].edge / plan->radius;
}

// Goes from a neighbourhood of the octave before `octave`, which may be larger than is needed.
static neighbourhood narrow(network *mesh, neighbourhood coarse, int octave,
                            const window_box *box) {
    double margin = margin_of(mesh->plan, octave);
    triangle_list kept = {.at = TAKE(mesh, triangle *, 4 * coarse.triangles.count)};
    int river_count = coarse.river_count;
    for (int k = 0; k < coarse.triangles.count; k++) {
        if (!is_near(coarse.triangles.at[k], box, 2 * margin))
            continue;
        triangle *children = children_of(mesh, coarse.triangles.at[k], octave - 1);
        for (triangle *t = children; t < children + 4; t++) {
            if (!is_near(t, box, margin))
                continue;
            kept.at[kept.count++] = t;
            for (int side = 0; side < 3; side++)
                river_count += t->streams[side] && t->streams[side]->wide_from == octave;
        }
    }
    if (river_count == coarse.river_count)
        return (neighbourhood){
            .triangles = kept, .rivers = coarse.rivers, .river_count = river_count};

    neighbourhood fine = {.triangles = kept, .rivers = TAKE(mesh, const stream *, river_count)};
    for (; fine.river_count < coarse.river_count; fine.river_count++)
        fine.rivers[fine.river_count] = coarse.rivers[fine.river_count];
    for (int k = 0; k < kept.count; k++) {
        for (int side = 0; side < 3; side++) {
            const stream *s = triangle_own_stream(kept.at[k], side);
            if (s && s->wide_from == octave)
                fine.rivers[fine.river_count++] = s;
        }
    }
    return fine;
}

neighbourhood network_near(network *mesh, int octave, window area, const window_box *box) {
    if (mesh->last_near[octave].found.triangles.at &&
        window_holds(mesh->last_near[octave].area, area))
        return mesh->last_near[octave].found;
    neighbourhood found =
        octave == 0 ? (neighbourhood){.triangles = trunk_triangles_near(
                                          mesh, box, MAX_STRETCH * (float)margin_of(mesh->plan, 0))}
                    : narrow(mesh, network_near(mesh, octave - 1, area, box), octave, box);
    mesh->last_near[octave].area = area;
    return mesh->last_near[octave].found = found;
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
