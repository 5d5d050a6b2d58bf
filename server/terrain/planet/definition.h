// A planet as its file states it, with every default filled in. It is cheap to make, and is all
// that naming a tile needs: parsing a URL, a cache hit, a 304 and a reload.
#ifndef DEFINITION_H
#define DEFINITION_H

#include "server/graph/regions.h"
#include "server/terrain/look/palette.h"

#include <stdatomic.h>

enum { MAX_ID_LENGTH = 64, VERSION_LENGTH = 16 };
#define ID_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_-"

// Reference-counted, and immutable once it is resolved.
typedef struct pd_definition {
    atomic_int references;
    char id[MAX_ID_LENGTH + 1];
    char version[VERSION_LENGTH + 1]; // a fingerprint of all that shapes the planet's output
    uint64_t data_digest;             // of what its files hold
    terrain_definition ground;
    region_options regions;
    palette colours; // a gradient that it leaves out has no stops
} planet_definition;

// One reference to a definition with no layers.
planet_definition *definition_create(void);

// Returns the new layer's settings, at their initial values. There must be room for it.
void *definition_add_layer(planet_definition *definition, const layer_type *type);

// Fills in the layers' remaining defaults, and checks their settings.
bool definition_resolve(planet_definition *definition, problem *why);

planet_definition *definition_retain(planet_definition *definition);

// Accepts null.
void definition_release(planet_definition *definition);

// The place in the list of the first layer of this type, or -1.
int definition_find_layer(const planet_definition *definition, const layer_type *type);

static inline bool definition_has_layer(const planet_definition *definition,
                                        const layer_type *type) {
    return definition_find_layer(definition, type) >= 0;
}

#endif
