#include "server/terrain/palette.h"

// The heights of these two are fractions of the planet's relief above and below its datum.
static const gradient living = {8,
                                {{-0.05, 0x8a8468ff},
                                 {0, 0xc2b48aff},
                                 {0.002, 0x62803fff},
                                 {0.08, 0x486b33ff},
                                 {0.2, 0x6b7043ff},
                                 {0.32, 0x7d7260ff},
                                 {0.42, 0x8c8680ff},
                                 {0.48, 0xf2f4f7ff}}};

static const gradient barren = {
    4, {{-0.6, 0x5a4f48ff}, {-0.1, 0x85705cff}, {0.2, 0xa58f74ff}, {0.6, 0xcbbfaeff}}};

static const gradient rock = {
    4, {{25, 0x70664f00}, {33, 0x776c5ab0}, {40, 0x757068ff}, {58, 0x55514eff}}};

// In Earth's metres.
static const gradient sea = {6,
                             {{0, 0x55786c50},
                              {1.2, 0x47747cd0},
                              {6, 0x3a6e88fc},
                              {90, 0x1f5474ff},
                              {900, 0x15406aff},
                              {6000, 0x0e2c58ff}}};

static gradient stretched(gradient fractions, double datum, double below, double above) {
    for (gradient_stop *stop = fractions.stops; stop < fractions.stops + fractions.count; stop++)
        stop->at = datum + stop->at * (stop->at < 0 ? below : above);
    return fractions;
}

// Where biomes colour the land, only the seabed and the beach go by height. In Earth's metres.
static const gradient shore = {
    4, {{-60, 0x6f7060ff}, {-1, 0xa09674ff}, {0.7, 0xc0b390ff}, {2.5, 0xb0a67c00}}};

void palette_complete(palette *colours, const terrain *ground) {
    bool dry = isnan(ground->sea_level);
    double datum = dry ? (ground->min_height + ground->max_height) / 2 : ground->sea_level;
    double below = fmax(datum - ground->min_height, 1), above = fmax(ground->max_height - datum, 1);
    double scale = relief_scale(ground->shape);
    colours->biomes = ground->geography && !dry;
    if (!colours->height.count)
        colours->height = colours->biomes ? stretched(shore, datum, scale, scale)
                                          : stretched(dry ? barren : living, datum, below, above);
    if (!colours->slope.count)
        colours->slope = rock;
    if (!colours->water.count)
        colours->water = stretched(sea, 0, scale, scale);
}
