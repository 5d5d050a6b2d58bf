// Makes each triangle, node and stream of the network when it is first asked for.
#include "server/terrain/valleys/network_memory.h"
#include "server/terrain/valleys/sources.h"

enum { MIDDLE_CHILD = 3 };

// A region's node, and the triangles of which it is the corner with the lowest number.
typedef struct trunk_node {
    node own;
    struct trunk_node *next_in_bucket;
    triangle *triangles[]; // for each of its edges, the one to the left
} trunk_node;

static trunk_node *trunk_node_of(network *mesh, int region) {
    trunk_node **bucket = &mesh->regions[region % REGION_BUCKETS];
    for (trunk_node *n = *bucket; n; n = n->next_in_bucket)
        if (n->own.region == region)
            return n;
    const regions *graph = mesh->plan->geo->graph;
    size_t list_size =
        (size_t)(graph->first[region + 1] - graph->first[region]) * sizeof(triangle *);
    trunk_node *n = network_take(mesh, sizeof *n + list_size);
    *n = (trunk_node){.own = node_of_trunk(mesh->plan, region), .next_in_bucket = *bucket};
    memset((void *)n->triangles, 0, list_size);
    return *bucket = n;
}

static stream *trunk_stream(network *mesh, const node *upper, const node *to) {
    if (mesh->plan->trunks[upper->region].receiver != to->region)
        return nullptr;
    node *from = &trunk_node_of(mesh, upper->region)->own;
    if (!from->outflow) {
        from->outflow = NETWORK_TAKE(mesh, stream, 1);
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

triangle *network_trunk_triangle(network *mesh, int from, int to) {
    const regions *graph = mesh->plan->geo->graph;
    int edge = graph->first[from];
    while (graph->around[edge] != to)
        edge++;
    int third = regions_next(graph, from, edge);
    if (to < from || third < from)
        return network_trunk_triangle(mesh, to, third);
    trunk_node *first = trunk_node_of(mesh, from);
    triangle **slot = &first->triangles[edge - graph->first[from]];
    if (*slot)
        return *slot;
    triangle made = {
        .corners = {&first->own, &trunk_node_of(mesh, to)->own, &trunk_node_of(mesh, third)->own}};
    *slot = NETWORK_TAKE(mesh, triangle, 1);
    **slot = made;
    return *slot;
}

static int corner_of(const triangle *t, const node *corner) {
    return t->corners[0] == corner ? 0 : t->corners[1] == corner ? 1 : 2;
}

// A child at a corner keeps that corner's number, so its outer sides have its parent's numbers.
triangle *network_neighbour(network *mesh, triangle *t, int side, int octave) {
    if (t->neighbours[side])
        return t->neighbours[side];
    const node *from = t->corners[side], *to = t->corners[next_side(side)];
    triangle *found;
    if (octave == 0) {
        found = network_trunk_triangle(mesh, to->region, from->region);
    } else {
        triangle *uncle = network_neighbour(mesh, t->parent, side, octave - 1);
        const node *old_corner = t->corners[t - t->parent->children];
        found = network_children(mesh, uncle, octave - 1) + corner_of(uncle, old_corner);
    }
    found->neighbours[corner_of(found, to)] = t;
    return t->neighbours[side] = found;
}

// `octave` is the triangle's. The middle of its side belongs to the next.
static node *middle_of(network *mesh, triangle *t, int side, int octave) {
    if (t->middles[side])
        return t->middles[side];
    triangle *other = network_neighbour(mesh, t, side, octave);
    int other_side = corner_of(other, t->corners[next_side(side)]);
    stream *along = network_stream(mesh, t, side, octave);
    const node *from = t->corners[side], *to = t->corners[next_side(side)];
    const node *left = t->corners[previous_side(side)],
               *right = other->corners[previous_side(other_side)];
    // Both triangles must see the diamond the same way round.
    diamond d = (along ? along->upper == from : from->id < to->id)
                    ? diamond_of(mesh->plan, from, to, left, right)
                    : diamond_of(mesh->plan, to, from, right, left);
    node *middle = NETWORK_TAKE(mesh, node, 1);
    if (along) {
        along->halves = NETWORK_TAKE(mesh, stream, 2);
        stream_split(mesh->plan, octave + 1, along, &d, middle, along->halves);
    } else {
        *middle = source_between(mesh->plan, octave + 1, &d);
    }
    return t->middles[side] = other->middles[other_side] = middle;
}

// Sends the source in the middle of a side to its steepest neighbour.
static const node *routed_middle(network *mesh, triangle *t, int side, int octave) {
    node *source = t->middles[side];
    if (source->receiver || network_stream(mesh, t, side, octave))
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
    source->outflow = NETWORK_TAKE(mesh, stream, 1);
    *source->outflow = stream_from_source(source, receiver);
    source->receiver = receiver;
    return source;
}

// The stream on the half of a side that ends at one of its corners.
static stream *stream_on_half(network *mesh, triangle *t, int side, const node *corner,
                              int octave) {
    const stream *whole = network_stream(mesh, t, side, octave);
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
    const triangle *siblings = t->parent->children;
    if (t == &siblings[MIDDLE_CHILD])
        return stream_across(mesh, t->parent, side, next_side(side), octave - 1);
    int child = t == &siblings[0] ? 0 : t == &siblings[1] ? 1 : 2;
    if (side == next_side(child))
        return stream_across(mesh, t->parent, child, previous_side(child), octave - 1);
    return stream_on_half(mesh, t->parent, side, t->corners[child], octave - 1);
}

stream *network_stream(network *mesh, triangle *t, int side, int octave) {
    if (!t->stream_known[side]) {
        t->streams[side] = find_stream(mesh, t, side, octave);
        t->stream_known[side] = true;
    }
    return t->streams[side];
}

triangle *network_children(network *mesh, triangle *t, int octave) {
    if (t->children)
        return t->children;
    for (int side = 0; side < 3; side++)
        middle_of(mesh, t, side, octave);
    triangle *children = NETWORK_TAKE(mesh, triangle, 4), *centre = &children[MIDDLE_CHILD];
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

pd_vec3 network_trunk_point(network *mesh, int region, double fraction) {
    triangle *t = network_trunk_triangle(mesh, region, mesh->plan->trunks[region].receiver);
    int side = corner_of(t, &trunk_node_of(mesh, region)->own);
    for (int octave = 0; octave < mesh->plan->last_octave && fraction > 0 && fraction < 1;
         octave++) {
        bool lower_half = fraction >= 0.5;
        t = network_children(mesh, t, octave) + (lower_half ? next_side(side) : side);
        fraction = 2 * fraction - lower_half;
    }
    return pd_unit(pd_add(pd_scale(t->corners[side]->at, 1 - fraction),
                          pd_scale(t->corners[next_side(side)]->at, fraction)));
}
