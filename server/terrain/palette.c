#include "server/terrain/palette.h"

// Heights and depths here are fractions of the planet's relief above and below its datum.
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

static const gradient rock = {3, {{24, 0x6f675e00}, {36, 0x6f675ee0}, {55, 0x57524dff}}};

static const gradient sea = {5,
                             {{0, 0x4f8f9040},
                              {0.0001, 0x3b7f86b0},
                              {0.0008, 0x23607cf0},
                              {0.03, 0x17456cff},
                              {0.4, 0x0d2a52ff}}};

static gradient stretched(gradient fractions, double datum, double below, double above) {
    for (gradient_stop *stop = fractions.stops; stop < fractions.stops + fractions.count; stop++)
        stop->at = datum + stop->at * fmax(stop->at < 0 ? below : above, 1);
    return fractions;
}

void palette_complete(palette *colours, const terrain *ground) {
    bool dry = isnan(ground->sea_level);
    double datum = dry ? (ground->min_height + ground->max_height) / 2 : ground->sea_level;
    double below = datum - ground->min_height, above = ground->max_height - datum;
    if (!colours->height.count)
        colours->height = stretched(dry ? barren : living, datum, below, above);
    if (!colours->slope.count)
        colours->slope = rock;
    if (!colours->water.count)
        colours->water = stretched(sea, 0, 0, below);
}
