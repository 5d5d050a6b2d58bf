#include "server/terrain/layer.h"

#include <string.h>

extern const layer_type fbm_layer, ridged_layer, plates_layer, erosion_layer, rivers_layer,
    craters_layer, deposition_layer, heightmap_layer, caves_layer;

const layer_type *const layer_types[] = {
    &fbm_layer,     &ridged_layer,     &plates_layer,    &erosion_layer, &rivers_layer,
    &craters_layer, &deposition_layer, &heightmap_layer, &caves_layer,   NULL};

const layer_type *layer_type_named(const char *name) {
    for (const layer_type *const *type = layer_types; *type; type++)
        if (strcmp((*type)->name, name) == 0)
            return *type;
    return NULL;
}

const setting no_settings[] = {{0}};
