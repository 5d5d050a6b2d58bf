#include "server/definition/fingerprint.h"

#include "server/definition/palette_reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

// Raise a producer's revision when its output changes, and then run `make golden`.
const producer_revision producer_revisions[] = {
    {.name = "manifest", .revision = 5},
    {.name = "height", .revision = 1},
    {.name = "water", .revision = 1},
    {.name = "color", .revision = 1},
    {.name = "normal", .revision = 1},
    {.name = "surface", .revision = 1},
    {.name = "materials", .revision = 1},
    {.name = "streams", .revision = 1},
    {.name = "mesh", .revision = 4},
    {.name = "voxel", .revision = 2, .layers = {"caves"}},
    {.name = "tile", .revision = 3},
    {.name = "tileset", .revision = 5},
    {.name = "xyz", .revision = 2},
    {.name = "select", .revision = 2},
    {.name = "sample", .revision = 2},
    {.name = "raycast", .revision = 1},
    {.name = "regions", .revision = 1, .layers = {"plates", "rivers", "valleys"}},
    {.name = "rivers", .revision = 1, .layers = {"rivers", "valleys"}},
    {.name = "globe", .revision = 1},
    {.name = "map", .revision = 2},
    {.name = "patch", .revision = 3},
    {.name = "batch", .revision = 1},
    {0},
};

static bool can_use(const terrain_definition *ground, const producer_revision *producer) {
    for (int n = 0; n < MAX_ENABLING_LAYERS && producer->layers[n]; n++)
        for (int k = 0; k < ground->layer_count; k++)
            if (strcmp(ground->layers[k].type->name, producer->layers[n]) == 0)
                return true;
    return !producer->layers[0];
}

static void describe(const setting *table, const void *owner, buffer *out) {
    for (const setting *row = table; row->name; row++) {
        if (row->type != SETTING_OTHER) {
            buffer_format(out, " %s=", row->name);
            setting_write(row, owner, out);
        }
    }
}

uint64_t definition_fingerprint(const planet_definition *definition,
                                const producer_revision *producers) {
    const terrain_definition *ground = &definition->ground;
    buffer text = {};
    buffer_format(&text, "terrain %d %" PRIx64 " %" PRIx64, TERRAIN_REVISION, ground->seed,
                  definition->data_digest);
    describe(planet_settings, ground, &text);
    describe(region_settings, &definition->regions, &text);
    for (const layer_definition *l = ground->layers; l < ground->layers + ground->layer_count;
         l++) {
        buffer_format(&text, "\n%s %d", l->type->name, l->type->revision);
        describe(l->type->settings, l->settings, &text);
    }
    buffer_format(&text, "\ncolour %d", COLOUR_REVISION);
    palette_describe(&definition->colours, &text);
    for (const producer_revision *producer = producers; producer->name; producer++)
        if (can_use(ground, producer))
            buffer_format(&text, "\n%s %d", producer->name, producer->revision);
    uint64_t hash = XXH3_64bits(text.bytes, text.size);
    deallocate(text.bytes);
    return hash;
}
