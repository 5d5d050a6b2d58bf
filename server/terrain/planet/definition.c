#include "server/terrain/planet/definition.h"

#include "server/terrain/valleys/valleys_layer.h"

#include <assert.h>

planet_definition *definition_create(void) {
    planet_definition *definition = definition_retain(ALLOCATE(planet_definition, 1));
    definition->ground.sea_level = UNSET;
    settings_reset(region_settings, &definition->regions);
    return definition;
}

void *definition_add_layer(planet_definition *definition, const layer_type *type) {
    terrain_definition *ground = &definition->ground;
    assert(ground->layer_count < MAX_LAYERS);
    void *settings = allocate(type->settings_size);
    settings_reset(type->settings, settings);
    ground->layers[ground->layer_count++] = (layer_definition){.type = type, .settings = settings};
    return settings;
}

// Valleys add their own detail to any regions, so a small planet has fewer, which leave its rivers
// some room to grow.
static int default_region_count(const planet_definition *definition) {
    const double most = 120000, fewest = 1000, least_side = 600; // metres
    if (!definition_has_layer(definition, &valleys_layer))
        return (int)most;
    double across = definition->ground.shape.radius / least_side;
    return (int)fmax(fewest, fmin(4 * PD_PI * across * across, most));
}

bool definition_resolve(planet_definition *definition, problem *why) {
    if (definition->regions.count < 0)
        definition->regions.count = default_region_count(definition);
    const terrain_definition *ground = &definition->ground;
    layer_scope scope = {
        .shape = ground->shape, .sea_level = ground->sea_level, .unresolved = INFINITY};
    for (int k = 0; k < ground->layer_count; k++) {
        const layer_type *type = ground->layers[k].type;
        void *settings = ground->layers[k].settings;
        scope.repeated = definition_find_layer(definition, type) < k;
        if (type->resolve && !type->resolve(settings, &scope, why))
            return FAIL_WITHIN(why, "terrain[%d]: %s ", k, type->name);
        if (type->unresolved)
            scope.unresolved = fmin(scope.unresolved, type->unresolved(settings, ground->shape));
        scope.after_geography |= type->reads_geography;
    }
    return true;
}

planet_definition *definition_retain(planet_definition *definition) {
    atomic_fetch_add(&definition->references, 1);
    return definition;
}

void definition_release(planet_definition *definition) {
    if (!definition || atomic_fetch_sub(&definition->references, 1) > 1)
        return;
    for (int k = 0; k < definition->ground.layer_count; k++) {
        layer_definition layer = definition->ground.layers[k];
        if (layer.type->release_settings)
            layer.type->release_settings(layer.settings);
        deallocate(layer.settings);
    }
    deallocate(definition);
}

int definition_find_layer(const planet_definition *definition, const layer_type *type) {
    for (int k = 0; k < definition->ground.layer_count; k++)
        if (definition->ground.layers[k].type == type)
            return k;
    return -1;
}
