// The biomes, and the rules that pick one from temperature and moisture.
#ifndef BIOMES_H
#define BIOMES_H

#include "server/terrain/climate/temperature.h"

// Clients store these numbers, so new ones go at the end.
typedef enum {
    BIOME_OCEAN,
    BIOME_FRESH_WATER,
    BIOME_ICE,
    BIOME_TUNDRA,
    BIOME_TAIGA,
    BIOME_GRASSLAND,
    BIOME_FOREST,
    BIOME_DESERT,
    BIOME_SAVANNA,
    BIOME_RAINFOREST,
    BIOMES
} biome;

extern const char *const biome_names[BIOMES];

// Where biomes meet. The first three are in degrees Celsius, and the others are moistures.
constexpr float BIOME_TREE_LINE = -2.0f;
constexpr float BIOME_TEMPERATE = 6.0f;
constexpr float BIOME_TROPICAL = 20.0f;
constexpr float BIOME_ARID = 0.2f;
constexpr float BIOME_WOODED = 0.5f;

// Rises from 0 to 1 across `width`, centred on `edge`.
PD_INLINE float share_past(float value, float edge, float width) {
    return pd_smoothstep((value - edge) * (1 / width) + 0.5f);
}

// A border between biomes. Colours blend across `width`, centred `shift` beyond it.
typedef struct {
    float at, width, shift;
} biome_border;

// 0 below the border and 1 above it.
PD_INLINE float biome_side(float value, biome_border edge, bool blended) {
    return blended ? share_past(value, edge.at + edge.shift, edge.width)
                   : (float)(value >= edge.at);
}

// The rules for land that is free of ice. They pick that biome's entry of `values`, or blend the
// entries across the borders.
PD_INLINE float biome_choose(const float values[BIOMES], float temperature, float moisture,
                             bool blended) {
    const biome_border tree_line = {.at = BIOME_TREE_LINE, .width = 6},
                       temperate = {.at = BIOME_TEMPERATE, .width = 8},
                       tropical = {.at = BIOME_TROPICAL, .width = 8},
                       arid = {.at = BIOME_ARID, .width = 0.24f, .shift = 0.04f},
                       wooded = {.at = BIOME_WOODED, .width = 0.3f, .shift = 0.04f};
    float hot = biome_side(temperature, tropical, blended);
    float open = pd_mix(values[BIOME_GRASSLAND], values[BIOME_SAVANNA], hot);
    float woods = pd_mix(pd_mix(values[BIOME_TAIGA], values[BIOME_FOREST],
                                biome_side(temperature, temperate, blended)),
                         values[BIOME_RAINFOREST], hot);
    float land = pd_mix(pd_mix(values[BIOME_DESERT], open, biome_side(moisture, arid, blended)),
                        woods, biome_side(moisture, wooded, blended));
    return pd_mix(values[BIOME_TUNDRA], land, biome_side(temperature, tree_line, blended));
}

// `water` is the level of any water there.
biome biome_at(double height, double water, double sea_level, float temperature, float moisture);

#endif
