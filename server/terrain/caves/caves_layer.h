// The `caves` layer's field. Density is how far a point is inside the rock, roughly in metres.
//
// The ground's body is the distance under the terrain's surface, plus large octaves of noise that
// lean it into overhangs. Tunnels run where two smooth fields are both near 0, and a third swells
// them into chambers. Small octaves then roughen every wall.
#ifndef CAVES_LAYER_H
#define CAVES_LAYER_H

#include "common/chunk.h"
#include "server/terrain/core/global_height_range.h"
#include "server/terrain/core/simplex.h"
#include "server/terrain/core/smooth_min.h"

// The smooth fields that density is made of. All but the last are in metres.
typedef enum {
    CAVE_BODY,   // the large octaves, to which the depth under the terrain is added
    CAVE_ROUGH,  // the small octaves, and the ledges
    CAVE_SIDE,   // roughly the sideways distance from a tunnel's axis
    CAVE_STOREY, // roughly the vertical distance from it, which repeats for each storey of tunnels
    CAVE_SWELL,  // widens tunnels into chambers as it goes from 0 to 1
    CAVE_FIELDS
} cave_field;

// One addition to a field, made on the first grid that can carry it.
typedef struct {
    cave_field field;
    int depth;
    octave noise;  // or only its amplitude, for a wave
    double period; // in metres of height, for a wave; 0 for noise
} cave_term;

enum { MAX_CAVE_TERMS = MAX_OCTAVES + 8 };

// All that density depends on beside the fields.
typedef struct {
    float radius, swell; // of tunnels, and how much chambers add to that
    float blend;         // the width over which a mouth's lip is rounded
    float depth;         // under the ground, below which there are no tunnels
    float threshold;     // taken off the density everywhere
} cave_shape;

// Rock beyond it is cut away. `distance` is from the planet's centre, and NaN if there is no plane.
typedef struct {
    pd_vec3 normal;
    double distance, strength;
} cutting_plane;

// How far a point is inside the cut ground, given how far it is under the terrain.
PD_INLINE double depth_under_cut(cutting_plane cut, double under, pd_vec3 point) {
    double inside = cut.distance - pd_dot(point, cut.normal);
    return under + cut.strength * (inside < under ? inside - under : 0);
}

typedef struct {
    double wavelength, amplitude, gain, threshold;
    double tunnels, tunnel_spacing, chambers;
    double depth, ledges, ledge_spacing;
    double plane_height, plane_lat, plane_lon, plane_strength;
} cave_settings;

// It leaves the relief alone, so it has settings and nothing else.
extern const layer_type caves_layer;

typedef struct {
    cave_settings given;
    const terrain *ground; // that they lie in
    cave_shape shape;
    cutting_plane cut;
    cave_term terms[MAX_CAVE_TERMS]; // by depth
    int term_count;
    int first_depth;  // the first grid that differs from the heightfield by more than a cell
    int tunnel_depth; // the first that has tunnels
    // How far any finer lattice strays from the straight lines between a depth's samples.
    float slack[MAX_DEPTH + 1][CAVE_FIELDS];
    double below, above;           // the most by which any surface lies from the terrain's
    double lowest;                 // the height down to which the plane may cut, or INFINITY
    double min_height, max_height; // of every surface of the planet
} caves;

// Returns null if they are too large for the planet. The ground must outlive them, and deallocate
// releases them.
caves *caves_create(const cave_settings *given, const terrain *ground, const height_range *relief,
                    problem *why);

// The level at which chunks take over from meshes. Accepts null, for which they never do.
static inline int caves_first_level(const caves *c) {
    return c ? c->first_depth - PD_CHUNK_DEPTH : INT32_MAX;
}

// The lattice depth of the chunks that go with a level of heights. Like meshes, those chunks are
// PD_MESH_EXTRA_LEVELS finer than that level.
static inline int chunk_depth_for(int level) {
    return level + PD_MESH_EXTRA_LEVELS + PD_CHUNK_DEPTH;
}

// The density is the smooth minimum of the body and the distance from a tunnel's wall, roughened.
// It never falls as `body`, `rough` or `off_axis` rise, or as `swell` falls, so the same formula
// gives bounds. `off_axis` is the distance from the middle of a tunnel.
PD_INLINE float cave_density(cave_shape c, float body, float rough, float off_axis, float swell) {
    float wall = off_axis - (c.radius + c.swell * pd_smoothstep(swell));
    float tunnel = wall > body - c.depth ? wall : body - c.depth;
    return smooth_min(body, tunnel, c.blend) + rough - c.threshold;
}

#endif
