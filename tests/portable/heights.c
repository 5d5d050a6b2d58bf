// The generator alone, for builds that have none of the daemon's libraries. For each tile address
// on standard input, it writes the heights to standard output as doubles. On a planet with caves,
// the densities of the two shells that meet at height 0 follow as floats, if they have a surface.
//
// heights SIMD SEED RADIUS POLAR_RADIUS MAPPING MAX_LEVEL SEA_LEVEL REGIONS
//         [LAYER | SETTING=VALUE]...
//
// REGIONS is their count, or -1 for the default.
#include "common/simd.h"
#include "server/base/random.h"
#include "server/mesh/chunk_model.h"
#include "server/terrain/core/synthesis.h"
#include "server/terrain/layers/heightmap.h"
#include "server/terrain/planet/layer_types.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIMD = 1, SEED, RADIUS, POLAR_RADIUS, MAPPING, MAX_LEVEL, SEA_LEVEL, REGIONS, LAYERS };

static int integer(const char *text) {
    return (int)strtol(text, nullptr, 10);
}

// The generator reads no files, so a heightmap gets the test's own pattern.
static void draw_elevation(heightmap_settings *layer) {
    layer->elevation = (equirect_raster){float_raster_create(layer->width, layer->width / 2), -180};
    for (int k = 0; k < layer->width * layer->width / 2; k++)
        float_raster_row(&layer->elevation.cells, k / layer->width)[k % layer->width] =
            (float)((uint16_t)(k * k) * layer->scale);
}

static bool add_layers(planet_definition *definition, char **words, problem *why) {
    const terrain_definition *ground = &definition->ground;
    for (; *words; words++) {
        char *equals = strchr(*words, '=');
        if (!equals) {
            definition_add_layer(definition, layer_type_named(*words));
            continue;
        }
        *equals = '\0';
        const layer_definition *last = &ground->layers[ground->layer_count - 1];
        if (!setting_parse(setting_find(last->type->settings, *words), last->settings, equals + 1,
                           why))
            return false;
    }
    if (ground->layers->type == &heightmap_layer)
        draw_elevation(ground->layers->settings);
    return true;
}

int main(int count, char **words) {
    if (count < LAYERS || !pd_simd_cap(words[SIMD]))
        return EXIT_FAILURE;
    planet_definition *definition = definition_create();
    terrain_definition *ground = &definition->ground;
    ground->seed = random_branch(0, words[SEED]);
    ground->shape = (pd_shape){strtod(words[RADIUS], nullptr), strtod(words[POLAR_RADIUS], nullptr),
                               (pd_mapping)integer(words[MAPPING])};
    ground->sea_level = strtod(words[SEA_LEVEL], nullptr);
    ground->max_level = integer(words[MAX_LEVEL]);
    definition->regions.count = integer(words[REGIONS]);
    problem why;
    bool valid =
        add_layers(definition, words + LAYERS, &why) && definition_resolve(definition, &why);
    planet *world = valid ? planet_prepare(definition, &why) : nullptr;
    if (!world) {
        log_line("%s", why.detail);
        return EXIT_FAILURE;
    }
    arena scratch = arena_create();
    // NOLINTNEXTLINE(cert-err34-c,bugprone-unchecked-string-to-number-conversion): the test's input
    for (pd_tile t; scanf(PD_TILE_FORMAT, &t.face, &t.level, &t.x, &t.y) == 4;) {
        heightfield samples =
            synthesise(&world->ground, window_of_tile(t, PD_TILE_DEPTH), WANT_HEIGHT, &scratch);
        fwrite(samples.height, sizeof(double), PD_TILE_SAMPLES, stdout);
        if (world->caves)
            for (int shell = -1; shell <= 0; shell++) {
                float *density = ARENA_ARRAY(&scratch, float, PD_CHUNK_SAMPLES);
                if (voxel_densities(world->caves, (pd_chunk){t, shell}, density, &scratch) ==
                    PD_MIXED)
                    fwrite(density, sizeof *density, PD_CHUNK_SAMPLES, stdout);
            }
        arena_rewind(&scratch, 0);
    }
    arena_destroy(&scratch);
    planet_destroy(world);
    definition_release(definition);
    return EXIT_SUCCESS;
}
