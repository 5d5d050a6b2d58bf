#include "server/terrain/planet/layer_types.h"

#include <string.h>

// clang-format off
#define LAYERS(ROW)                                                                                \
    ROW(fbm_layer) ROW(ridged_layer) ROW(plates_layer) ROW(erosion_layer) ROW(rivers_layer)        \
    ROW(craters_layer) ROW(deposition_layer) ROW(heightmap_layer) ROW(caves_layer) \
    ROW(valleys_layer)
// clang-format on

#define DECLARE(layer) extern const layer_type layer;
#define POINT_TO(layer) &(layer),
LAYERS(DECLARE)
const layer_type *const layer_types[] = {LAYERS(POINT_TO) nullptr};

const layer_type *layer_type_named(const char *name) {
    for (const layer_type *const *type = layer_types; *type; type++)
        if (strcmp((*type)->name, name) == 0)
            return *type;
    return nullptr;
}
