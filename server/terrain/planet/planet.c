#include "server/terrain/planet/planet.h"

#include "server/terrain/look/implicit_layers.h"
#include "server/terrain/tectonics/plates_layer.h"
#include "server/terrain/valleys/valleys_layer.h"
#include "server/terrain/water/rivers_layer.h"

#include "server/base/random.h"

static void prepare_regions(planet *world, const planet_definition *definition) {
    bool needed = false;
    for (int k = 0; k < definition->ground.layer_count; k++)
        needed |= definition->ground.layers[k].type->reads_regions;
    if (!needed)
        return;
    world->regions = ALLOCATE(regions, 1);
    *world->regions =
        regions_create(definition->regions, random_branch(definition->ground.seed, "regions"));
}

// The geography is read once: for the first layer that needs it, or else after the last.
static const geography *geography_so_far(planet *world) {
    if (world->regions && !world->geography)
        world->geography = geography_create(&world->ground, world->regions);
    return world->geography;
}

static drainage_options water_settings(const planet_definition *definition) {
    int index = definition_find_layer(definition, &rivers_layer);
    if (index >= 0)
        return *(const drainage_options *)definition->ground.layers[index].settings;
    drainage_options defaults;
    settings_reset(rivers_layer.settings, &defaults);
    return defaults;
}

// A planet has one drainage. If it has valleys, its rivers run in those and carve none of their
// own.
static bool prepare_ground(planet *world, const planet_definition *definition, problem *why) {
    if (!terrain_begin(&definition->ground, &world->ground, why))
        return false;
    bool has_valleys = definition_find_layer(definition, &valleys_layer) >= 0;
    drainage_options water = water_settings(definition);
    for (int k = 0; k < definition->ground.layer_count; k++) {
        layer_definition layer = definition->ground.layers[k];
        if (!layer.type->prepare || (has_valleys && layer.type == &rivers_layer))
            continue;
        layer_context inputs = {.regions = world->regions,
                                .geography =
                                    layer.type->reads_geography ? geography_so_far(world) : nullptr,
                                .water = &water};
        if (!terrain_add_layer(&world->ground, layer, inputs, why))
            return FAIL_WITHIN(why, "terrain[%d]: ", k);
    }
    world->plates = plates_of(&world->ground);
    world->rivers = has_valleys ? valley_rivers_of(&world->ground) : rivers_of(&world->ground);
    return height_range_measure(&world->ground, &world->relief, why);
}

static bool prepare_caves(planet *world, const planet_definition *definition, problem *why) {
    int index = definition_find_layer(definition, &caves_layer);
    if (index >= 0) {
        world->caves = caves_create(definition->ground.layers[index].settings, &world->ground,
                                    &world->relief, why);
        if (!world->caves)
            return FAIL_WITHIN(why, "terrain[%d]: %s ", index, caves_layer.name);
    }
    world->min_height = world->caves ? world->caves->min_height : world->relief.min_height;
    world->max_height = world->caves ? world->caves->max_height : world->relief.max_height;
    return true;
}

static bool prepare_look(planet *world, const palette *given, problem *why) {
    layer_context inputs = {.geography = geography_so_far(world)};
    terrain *ground = &world->ground;
    if (!terrain_add_layer(ground, (layer_definition){.type = &tint_layer}, inputs, why) ||
        !terrain_add_layer(ground, (layer_definition){.type = &climate_layer}, inputs, why))
        return FAIL_WITHIN(why, "terrain: ");
    palette_subject subject = {.shape = ground->shape,
                               .sea_level = ground->sea_level,
                               .lowest = world->relief.lowest,
                               .highest = world->relief.highest,
                               .has_landforms = ground->has_landforms,
                               .has_climate = world->geography,
                               .strata_span = world->caves ? world->caves->given.wavelength : 0};
    world->colours = palette_with_defaults(given, subject);
    return true;
}

planet *planet_prepare(planet_definition *definition, problem *why) {
    planet *world = ALLOCATE(planet, 1);
    prepare_regions(world, definition);
    if (!prepare_ground(world, definition, why) || !prepare_caves(world, definition, why) ||
        !prepare_look(world, &definition->colours, why)) {
        planet_destroy(world);
        return nullptr;
    }
    world->places_of_interest = places_find(world);
    // This comes last, because an attempt that stops would not give the reference back.
    world->definition = definition_retain(definition);
    return world;
}

void planet_destroy(planet *world) {
    if (!world)
        return;
    deallocate(world->caves);
    terrain_release(&world->ground);
    geography_destroy(world->geography);
    if (world->regions)
        regions_destroy(world->regions);
    deallocate(world->regions);
    definition_release(world->definition);
    deallocate(world);
}
