// The ground between the streams: a blend of their beds, plus a rise that grows with the distance
// from them. It passes through every bed, and has its crests midway between.
#ifndef HILLSLOPES_H
#define HILLSLOPES_H

#include "server/terrain/valleys/sample_blocks.h"

// A value for each sample of a window.
typedef struct {
    float *height;    // which counts only as much as `cover`
    float *cover;     // 1, but 0 in the rare gaps that no stream is near
    float *steepness; // of the valleys' sides, from 0 to about 1
    float *crest;     // 0 on a valley's floor, and up to 1 on the crests
    float *cliff_top; // see sea_cliffs.h
} hillslopes;

hillslopes hillslopes_make(const valley_plan *plan, const sample_grid *grid, arena *scratch);

static inline hillslopes hillslopes_from(hillslopes all, int start) {
    return (hillslopes){.height = all.height + start,
                        .cover = all.cover + start,
                        .steepness = all.steepness + start,
                        .crest = all.crest + start,
                        .cliff_top = all.cliff_top + start};
}

#endif
