// Names the biomes, and picks the one for a sample.
#include "server/terrain/climate/biomes.h"

#include <math.h>

const char *const biome_names[BIOMES] = {
    [BIOME_OCEAN] = "ocean",     [BIOME_FRESH_WATER] = "fresh_water",
    [BIOME_ICE] = "ice",         [BIOME_TUNDRA] = "tundra",
    [BIOME_TAIGA] = "taiga",     [BIOME_GRASSLAND] = "grassland",
    [BIOME_FOREST] = "forest",   [BIOME_DESERT] = "desert",
    [BIOME_SAVANNA] = "savanna", [BIOME_RAINFOREST] = "rainforest",
};

biome biome_at(double height, double water, double sea_level, float temperature, float moisture) {
    const double widest_step = 1; // of heights, in metres; rounding moves the sea by up to half
    bool wet = water > height;
    if (temperature < (wet ? CLIMATE_SEA_ICE : CLIMATE_SNOW))
        return BIOME_ICE;
    if (wet)
        return fabs(water - sea_level) <= widest_step / 2 ? BIOME_OCEAN : BIOME_FRESH_WATER;
    // Given each biome's own number as its value, the rules return the biome.
    float numbers[BIOMES];
    for (biome b = 0; b < BIOMES; b++)
        numbers[b] = (float)b;
    return (biome)biome_choose(numbers, temperature, moisture, false);
}
