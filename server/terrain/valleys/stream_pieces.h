// The streams near a window, cut into straight pieces that follow their curves at its scale.
#ifndef STREAM_PIECES_H
#define STREAM_PIECES_H

#include "server/terrain/valleys/network.h"

// Each pair is for the upper end and the lower.
typedef struct {
    pd_vec3 at[2];
    float bed[2];
    float side[2];   // the slope of the valley's sides
    float3 gradient; // of the ground around it
    float flow[2];
    float steepness; // of the sides and that ground together
    float cliff_top; // see sea_cliffs.h
    float range;     // how far from it its sides count
    float floor;     // the half width of the valley's level floor
} stream_piece;

typedef struct {
    stream_piece *at;
    int count;
} piece_list;

// How a grid sees the network.
typedef struct {
    int octave;       // the finest that it carries
    int extra_splits; // how many grids come between the first that carries that octave and it
    float spacing;    // of its samples, in metres
    float edge;       // of an octave that would suit it, whether or not the network goes so far
} valley_scale;

valley_scale valley_scale_of(const valley_plan *plan, int depth);

// In the edges of the scale's octave: how far from its stream a valley's side counts.
constexpr float SIDE_REACH = 0.72f;
// In the scale's edges: how far beyond its banks a channel is blended into the ground.
constexpr float BANK_REACH = 0.3f;

// The valleys, wet or dry. The order of any two is the same for every window.
piece_list pieces_of_valleys(const valley_plan *plan, window area, arena *scratch);

// The streams with more than `least_flow`, likewise.
piece_list pieces_of_water(const valley_plan *plan, window area, float least_flow, arena *scratch);

typedef struct {
    const lake **at;
    int count;
} lake_list;

lake_list lakes_near(const valley_plan *plan, window area, arena *scratch);

#endif
