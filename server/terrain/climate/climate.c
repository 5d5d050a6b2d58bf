#include "server/terrain/climate/climate.h"

#include <math.h>

const char *const biome_names[BIOMES] = {"ocean",   "fresh_water", "ice",    "tundra",
                                         "taiga",   "grassland",   "forest", "desert",
                                         "savanna", "rainforest"};

biome biome_at(double height, double water, double sea_level, float temperature, float moisture) {
    const double widest_step = 1; // by which rounding can lift the sea
    bool wet = water > height;
    if (temperature < (wet ? CLIMATE_SEA_ICE : CLIMATE_SNOW))
        return BIOME_ICE;
    if (wet)
        return fabs(water - sea_level) <= widest_step / 2 ? BIOME_OCEAN : BIOME_FRESH_WATER;
    float numbers[BIOMES];
    for (biome b = 0; b < BIOMES; b++)
        numbers[b] = (float)b;
    return (biome)biome_choose(numbers, temperature, moisture, false);
}
