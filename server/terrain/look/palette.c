#include "server/terrain/look/palette.h"

// About how much greater the relief of all levels is than that of level 0.
constexpr double FINER_RELIEF = 1.5;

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

// By slope, in degrees.
static const gradient cliffs = {
    4, {{25, 0x70664f00}, {33, 0x776c5ab0}, {40, 0x757068ff}, {58, 0x55514eff}}};

// By depth, in metres on a planet of Earth's size.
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

// Where biomes colour the land, only the seabed and the beach go by height. The heights are in
// metres on a planet of Earth's size.
static const gradient shore = {
    4, {{-60, 0x6f7060ff}, {-1, 0xa09674ff}, {0.7, 0xc0b390ff}, {2.5, 0xb0a67c00}}};

// Bands of rock, by height in units of the caves' wavelength.
static const gradient strata = {9,
                                {{0, 0x9a8468ff},
                                 {0.02, 0xb39c7cff},
                                 {0.032, 0x7c6450ff},
                                 {0.06, 0x96684aff},
                                 {0.085, 0xa8886aff},
                                 {0.1, 0xc0b096ff},
                                 {0.115, 0x746a60ff},
                                 {0.15, 0x8c7c6aff},
                                 {0.18, 0x9a8468ff}}};

// The strata, in the colours of another gradient. Rock has no alpha, so one with any keeps the
// default.
static gradient strata_like(const gradient *source) {
    gradient bands = strata;
    for (int k = 0; k < source->count; k++)
        if ((uint8_t)source->stops[k].rgba != UINT8_MAX)
            return strata;
    for (int k = 0; k < bands.count - 1; k++)
        bands.stops[k].rgba = source->stops[k % source->count].rgba;
    bands.stops[bands.count - 1].rgba = bands.stops[0].rgba;
    return bands;
}

// No default may cover or replace the colours that a definition gives by height.
palette palette_with_defaults(const palette *given, palette_subject subject) {
    palette colours = *given;
    bool dry = isnan(subject.sea_level);
    double datum = dry ? (subject.lowest + subject.highest) / 2 : subject.sea_level;
    double below = FINER_RELIEF * fmax(datum - subject.lowest, 1),
           above = FINER_RELIEF * fmax(subject.highest - datum, 1);
    double scale = relief_scale(subject.shape);
    colours.biomes = subject.has_climate && !dry;
    bool height_given = colours.height.count > 0;
    colours.slope_first = height_given && !colours.slope.count;
    if (!height_given)
        colours.height = colours.biomes
                             ? stretched(shore, datum, scale, subject.has_landforms ? 1 : scale)
                             : stretched(dry ? barren : living, datum, below, above);
    colours.default_shore = colours.biomes && !height_given;
    colours.default_slope = !colours.slope.count;
    if (!colours.slope.count)
        colours.slope = cliffs;
    if (!colours.water.count)
        colours.water = stretched(sea, 0, scale, scale);
    if (!colours.rock.count && subject.strata_span > 0)
        colours.rock = stretched(height_given ? strata_like(&colours.height) : strata, 0, 0,
                                 subject.strata_span);
    return colours;
}
