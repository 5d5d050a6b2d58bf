#include "server/terrain/look/false_colour.h"

#include "server/base/random.h"
#include "server/terrain/climate/biomes.h"
#include "server/terrain/core/synthesis.h"

static const uint8_t biome_colours[BIOMES][3] = {
    [BIOME_OCEAN] = {30, 70, 130},    [BIOME_FRESH_WATER] = {70, 150, 220},
    [BIOME_ICE] = {240, 244, 250},    [BIOME_TUNDRA] = {160, 150, 165},
    [BIOME_TAIGA] = {40, 105, 95},    [BIOME_GRASSLAND] = {165, 195, 95},
    [BIOME_FOREST] = {60, 145, 60},   [BIOME_DESERT] = {230, 200, 130},
    [BIOME_SAVANNA] = {195, 160, 60}, [BIOME_RAINFOREST] = {10, 90, 35},
};

void false_colour_biomes(const terrain *ground, window area, uint8_t *pixels, arena *scratch) {
    heightfield samples = synthesise(ground, area, WANT_LOOK, scratch);
    attributes a = samples.about;
    for (int k = 0; k < window_samples(area); k++) {
        biome here = biome_at(samples.height[k], a.water[k], ground->sea_level, a.temperature[k],
                              a.moisture[k]);
        memcpy(pixels + 3 * k, biome_colours[here], 3);
    }
}

// Each plate has a random colour, which is darker under the sea.
void false_colour_plates(const terrain *ground, const regions *graph, const uint8_t *plates,
                         window area, uint8_t *pixels, arena *scratch) {
    enum { DARKEST = 90, SPREAD = 150 };
    const double *height = synthesise(ground, area, WANT_HEIGHT, scratch).height;
    window_axes axes = window_prepare_axes(area, ground->shape.mapping, scratch);
    vectors directions = vectors_take(window_samples(area), scratch);
    window_directions(&axes, 0, area.rows, directions);
    for (int k = 0, region = -1; k < window_samples(area); k++) {
        region = regions_locate(graph, vectors_get(directions, k), k % area.columns ? region : -1);
        uint64_t bits = random_next(&(uint64_t){plates[region]});
        for (int c = 0; c < 3; c++, bits /= SPREAD)
            *pixels++ =
                (uint8_t)((DARKEST + bits % SPREAD) / (height[k] < ground->sea_level ? 2 : 1));
    }
}
