// Carves the streams' channels into a strip, and fills those and the lakes with water.
#ifndef CHANNEL_SHAPES_H
#define CHANNEL_SHAPES_H

#include "server/terrain/valleys/nearby_water.h"
#include "server/terrain/valleys/stream_pieces.h"

// A stream starts to be drawn, and to be carved, at these half widths in spacings.
constexpr float THINNEST_DRAWN = 0.0064f;
constexpr float THINNEST_CARVED = 0.25f;

// What carving needs beside the water.
typedef struct {
    valley_scale scale;
    float sea_level;
    bool all_streams;  // whether the ground is pulled to those that are too thin to carve
    float *ruggedness; // is lowered along the water
} carving;

// Moves the heights that are wanted in place of `own` to the channels' beds and banks. It allows
// for whatever else the strip's heights hold, such as rough rock.
void channels_carve_wanted(const carving *how, nearby_water water, const float *own, float *wanted,
                           const strip *samples);

// Moves the strip's own heights towards them, by at most `limit`.
void channels_carve(const carving *how, nearby_water water, float limit, const strip *samples);

void channels_fill(const valley_plan *plan, nearby_water water, const strip *samples);
// Marks the streams in the strip's look, however thin they are.
void channels_draw(const valley_plan *plan, nearby_water water, const strip *samples);
void lake_fill(const valley_plan *plan, const lake *filled, const strip *samples);

#endif
