// The valley network: a mesh of triangles on the sphere, some of whose edges are streams.
//
// Octave 0 is the Delaunay triangulation of the regions. Each later octave splits every triangle in
// four. A stream's edge stays a stream, and the middle of any other edge becomes a source, which is
// raised above that edge and drains to the steepest of its six neighbours. So every node drains,
// no streams cross, and the cube's faces play no part.
//
// Triangles are made when they are first asked for, along with whatever they depend on, so a node
// is the same however it is reached. Each thread keeps its own, within a few megabytes.
#ifndef NETWORK_H
#define NETWORK_H

#include "server/terrain/core/window_box.h"
#include "server/terrain/valleys/streams.h"

typedef struct {
    const stream **at;
    int count;
} stream_list;

// Of one thread. What it returns lasts until network_close.
typedef struct network network;

// For work around a direction. Call network_close before opening another. If an attempt stops in
// between, nothing is kept.
network *network_open(const valley_plan *plan, pd_vec3 direction);
void network_close(network *mesh);

// How far from a window a stream of an octave can matter, in that octave's edges.
constexpr float INFLUENCE_IN_EDGES = 0.82f;

// A distance in metres as a margin on the unit sphere. A stream's reach is measured on a plane, so
// it may go a little further over the curve of the planet, the more so the longer the octave's
// edges are.
static inline double network_margin(const valley_plan *plan, int index, float metres) {
    const float curving = 4;
    return metres / plan->radius * (1 + curving * plan->octaves[index].edge / plan->radius);
}

// What can matter to a window, or to any finer window in it. The order of any two items is the same
// for every window.
typedef struct {
    stream_list valleys; // of one octave
    stream_list rivers;  // the streams that became wide at that octave or before
} neighbourhood;

// `box` is the window's.
neighbourhood network_near(network *mesh, int octave, window area, const window_box *box);

// Whether a window lies in the last one that this thread noted as having no water near it.
bool network_is_dry(const valley_plan *plan, window area);
void network_note_dry(network *mesh, window area);

// The point on the trunk from a region that is a fraction of the way down it.
pd_vec3 network_trunk_point(network *mesh, int region, double fraction);

#endif
