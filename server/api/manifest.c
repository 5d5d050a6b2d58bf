// Writes a planet's manifest, which a client reads before it asks for tiles, and the list of all
// planets.
#include "server/api/call.h"

#include "server/base/json_writer.h"
#include "server/producers/globes.h"
#include "server/terrain/look/materials.h"

static void write_places(const places *list, buffer *out) {
    json_open(out, "places", '[');
    for (const struct place *p = list->at; p < list->at + list->count; p++) {
        pd_lat_lon at = pd_direction_to_lat_lon(p->direction);
        json_raw(out, nullptr, "{\"name\":\"%s\",\"lat\":%.8f,\"lon\":%.8f", p->name, at.lat,
                 at.lon);
        if (p->underground)
            json_decimal(out, "height", p->height);
        json_close(out, '}');
    }
    json_close(out, ']');
}

// Writes the rock gradient, with which a client shades caves by itself.
static void write_caves(const planet *world, buffer *out) {
    if (!world->caves) {
        json_raw(out, "caves", "null");
        return;
    }
    const gradient *rock = &world->colours.rock;
    json_raw(out, "caves", "{\"rock\":[");
    for (const gradient_stop *stop = rock->stops; stop < rock->stops + rock->count; stop++) {
        json_open(out, nullptr, '[');
        json_decimal(out, nullptr, stop->at);
        json_string(out, nullptr, "#%06x", stop->rgba >> 8);
        json_close(out, ']');
    }
    buffer_text(out, "]}");
}

// Chunks have no UVs, so a tileset that has nothing but chunks can take no overlay.
static void write_overlays(const planet *world, buffer *out) {
    json_open(out, "overlays", '[');
    if (caves_first_level(world->caves) > 0) {
        json_string(out, nullptr, "biomes");
        if (world->plates)
            json_string(out, nullptr, "plates");
    }
    json_close(out, ']');
}

// Names the channels of a materials image, and the material that has what they leave.
static void write_materials(buffer *out) {
    json_open(out, "materials", '[');
    for (material m = MATERIAL_ROCK; m < MATERIAL_SOIL; m++)
        json_text(out, nullptr, material_names[m]);
    json_close(out, ']');
    json_text(out, "base_material", material_names[MATERIAL_SOIL]);
}

static void write_urls(const config *settings, const planet *world, buffer *out) {
    json_open(out, "urls", '{');
    for (const route *row = routes; row->pattern; row++)
        if (row->name)
            json_string(out, row->name, "%s" PLANETS_PATH "/%s@%s%s%s", settings->public_url,
                        world->definition->id, world->definition->version, *row->pattern ? "/" : "",
                        row->pattern);
    json_close(out, '}');
}

static void write_manifest(const config *settings, const planet *world, buffer *out) {
    const terrain *ground = &world->ground;
    json_open(out, nullptr, '{');
    json_string(out, "id", "%s", world->definition->id);
    json_string(out, "version", "%s", world->definition->version);
    json_number(out, "radius", ground->shape.radius);
    json_number(out, "polar_radius", ground->shape.polar_radius);
    json_string(out, "mapping", "%s", pd_mapping_names[ground->shape.mapping]);
    json_number(out, "max_level", ground->max_level);
    json_number(out, "min_height", world->min_height);
    json_number(out, "max_height", world->max_height);
    json_number(out, "sea_level", ground->sea_level);
    json_open(out, "height_step", '[');
    for (int level = 0; level <= ground->max_level; level++)
        json_number(out, nullptr, pd_height_step(ground->shape, level + PD_TILE_DEPTH));
    json_close(out, ']');
    write_caves(world, out);
    write_overlays(world, out);
    write_materials(out);
    globes_describe(world->definition, out);
    write_urls(settings, world, out);
    write_places(&world->places_of_interest, out);
    json_close(out, '}');
}

produce_result produce_manifest(resource *r, arena *scratch, buffer *out, problem *why) {
    write_manifest(api_call_of(r)->service->settings, api_call_of(r)->served->world, out);
    buffer_text(out, "\n");
    return PRODUCE_DONE;
}

produce_result produce_planet_list(resource *r, arena *scratch, buffer *out, problem *why) {
    const config *settings = api_call_of(r)->service->settings;
    json_open(out, nullptr, '{');
    json_open(out, "planets", '[');
    served_planet *served;
    for (int k = 0; (served = catalog_at(api_call_of(r)->service->planets, k)); k++) {
        write_manifest(settings, served->world, out);
        served_planet_release(served);
    }
    json_close(out, ']');
    problem failure;
    if (catalog_reload_error(api_call_of(r)->service->planets, &failure))
        json_string(out, "reload_error", "%s", failure.detail);
    else
        json_raw(out, "reload_error", "null");
    buffer_text(out, "}\n");
    return PRODUCE_DONE;
}
