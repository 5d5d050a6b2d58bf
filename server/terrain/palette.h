// The gradients that colour a planet.
#ifndef PALETTE_H
#define PALETTE_H

#include "server/terrain/terrain.h"

// Part of every planet's version. Raise it when the default gradients, the tint, the climate or the
// painting change.
enum { COLOUR_REVISION = 3 };

enum { MAX_STOPS = 32 };

typedef struct {
    double at;
    uint32_t rgba; // sRGB, as 0xRRGGBBAA
} gradient_stop;

// The stops ascend strictly. Before the first and after the last, their colours hold.
typedef struct {
    int count;
    gradient_stop stops[MAX_STOPS];
} gradient;

// Each gradient is laid over the one before by its alpha.
typedef struct {
    gradient height;  // metres
    gradient slope;   // degrees
    gradient water;   // metres of depth
    gradient rock;    // metres of height, repeating; it colours caves and has no alpha
    double noise;     // how strongly the tint breaks them up
    bool biomes;      // whether they lie under the gradients, with snow and ice on top
    bool slope_first; // whether the slope's gradient lies under the height's
} palette;

// Red, green, blue and alpha, from 0 to 255.
void gradient_at(const gradient *g, double at, float rgba[4]);

// Gives each gradient that has no stops a default that suits the planet.
void palette_complete(palette *colours, const terrain *ground);

#endif
