// Level of detail: which tiles a camera needs.
#ifndef PD_LOD_H
#define PD_LOD_H

#include "box.h"

PD_BEGIN_C

// A cut through the six quadtrees, stored as the set of tiles that are split. Its leaves cover the
// planet once, and those that share a side are at most one level apart.
typedef struct {
    pd_tile *splits; // each comes after its parent and after its neighbours' parents
    int count, capacity;
    uint64_t *ids; // a hash set of the splits
    uint32_t mask; // the size of `ids`, less 1
} pd_cut;

// Returns false when out of memory. Call pd_cut_destroy in either case.
bool pd_cut_init(pd_cut *cut, int max_splits);
void pd_cut_destroy(pd_cut *cut);
void pd_cut_clear(pd_cut *cut);

bool pd_cut_is_split(const pd_cut *cut, pd_tile tile);

// Whether a tile can be split without splitting any other.
bool pd_cut_allows(const pd_cut *cut, pd_tile tile);

// Splits a tile, after any others that keep the cut balanced. False when the cut is full.
bool pd_cut_split(pd_cut *cut, pd_tile tile);

// The cut's tiles are the six faces, then the four children of each split.
static inline int pd_cut_size(const pd_cut *cut) {
    return PD_FACES + 4 * cut->count;
}

pd_tile pd_cut_tile(const pd_cut *cut, int index);

// The leaf that covers a tile, or the tile itself if it is part of the cut.
pd_tile pd_cut_cover(const pd_cut *cut, pd_tile tile);

typedef struct {
    pd_vec3 position;    // in the planet frame, in metres
    pd_vec3 forward, up; // unit and at right angles; a zero `forward` looks everywhere
    double fov;          // vertical, in degrees
    double aspect;       // width over height
    double pixels;       // the view's height
    double error;        // the most pixels that the spacing of a tile's samples may span
} pd_view;

// Points a view: `heading` is clockwise from north and `pitch` is up from the horizon, in degrees.
void pd_view_aim(pd_view *view, pd_lat_lon place, double heading, double pitch);

// What selection needs to know about a planet.
typedef struct {
    pd_shape shape;
    int max_level;
    double min_height; // of the whole planet, in metres; the horizon is found from it
    // Gives a tile's range of heights. If it returns false for "not known yet", the tile is not
    // split.
    bool (*heights)(void *context, pd_tile tile, double *min, double *max);
    void *context;
} pd_lod_planet;

// Splits each tile that is in view, above the horizon and too coarse. Coarse tiles go first, so a
// cut that fills up lacks only the finest detail, and then the result is false.
bool pd_lod_select(const pd_lod_planet *planet, const pd_view *view, pd_cut *cut);

// One step of pd_lod_select, for a caller that spreads the work: clear the cut, then call this for
// each index below pd_cut_size, which grows. False when the cut is full.
bool pd_lod_step(const pd_lod_planet *planet, const pd_view *view, pd_cut *cut, int index);

PD_END_C

#endif
