// The gradients that colour a planet.
#ifndef PALETTE_H
#define PALETTE_H

#include "server/terrain/core/terrain.h"
#include "server/terrain/look/gradient.h"

// Part of every planet's version. Raise it when the default gradients, the tint, the climate or the
// painting change.
enum { COLOUR_REVISION = 5 };

// Each gradient is laid over the one before by its alpha.
typedef struct {
    gradient height;  // metres
    gradient slope;   // degrees
    gradient water;   // metres of depth
    gradient rock;    // metres of height, repeating; it colours caves and has no alpha
    double noise;     // how strongly the tint breaks them up
    bool biomes;      // whether they lie under the gradients, with snow and ice on top
    bool slope_first; // whether the slope's gradient lies under the height's
    // The default gradients follow the landforms, and a definition's own go by height and slope
    // alone.
    bool default_shore, default_slope;
} palette;

// What default gradients are fitted to.
typedef struct {
    pd_shape shape;
    double sea_level;       // NaN for none
    double lowest, highest; // of the heights at level 0
    bool has_landforms;     // which say where beaches end
    bool has_climate;
    double strata_span; // the wavelength of its caves, or 0 for none
} palette_subject;

// Gives each gradient that has no stops a default that suits the planet.
palette palette_with_defaults(const palette *given, palette_subject subject);

#endif
