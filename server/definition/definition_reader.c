// Reads a planet's id, seed, shape and layers, fills in the defaults, and gives it its version.
#include "server/definition/definition_reader.h"

#include "server/base/alloc.h"
#include "server/base/attempt.h"
#include "server/base/random.h"
#include "server/definition/fingerprint.h"
#include "server/definition/heightmap_reader.h"
#include "server/definition/palette_reader.h"
#include "server/terrain/planet/layer_types.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

constexpr double MIN_RADIUS_METRES = 100.0;
constexpr double MAX_RADIUS_METRES = 1e8;

// The distance between samples at a planet's deepest level is at least this, as a limit and by
// default.
constexpr double MIN_SPACING_METRES = 0.001;
constexpr double DEFAULT_SPACING_METRES = 0.02;

#define MAX_EXACT_INTEGER (0x1p53 - 1)

const setting planet_settings[] = {
    {"id", SETTING_OTHER},
    {"seed", SETTING_OTHER},
    {"radius", SETTING_NUMBER, offsetof(terrain_definition, shape.radius), .initial = EARTH_RADIUS,
     .min = MIN_RADIUS_METRES, .max = MAX_RADIUS_METRES, .unit = "metres"},
    {"polar_radius", SETTING_NUMBER, offsetof(terrain_definition, shape.polar_radius),
     .initial = UNSET, .min = MIN_RADIUS_METRES / 2, .max = MAX_RADIUS_METRES, .unit = "metres"},
    {"mapping", SETTING_CHOICE, offsetof(terrain_definition, shape.mapping),
     .initial = PD_SPHERIFIED, .choices = pd_mapping_names},
    {SETTING(terrain_definition, max_level, SETTING_INTEGER), .initial = UNSET, .min = 0,
     .max = PD_MAX_LEVEL},
    {SETTING(terrain_definition, sea_level, SETTING_NUMBER), .initial = UNSET, .min = -MAX_HEIGHT,
     .max = MAX_HEIGHT, .unit = "metres"},
    {"regions", SETTING_OTHER},
    {"terrain", SETTING_OTHER},
    {"color", SETTING_OTHER},
    {"$schema", SETTING_OTHER},
    {0},
};

static bool read_id(const cJSON *json, planet_definition *out, problem *why) {
    const char *rule = "1 to 64 of a-z, 0-9, _ and -, starting with a letter or digit";
    const cJSON *value = reader_member(json, "id");
    if (!value)
        return FAIL(why, "id: missing; a planet needs one, of %s", rule);
    const char *id = cJSON_IsString(value) ? value->valuestring : "";
    size_t length = strlen(id);
    if (length == 0 || length > MAX_ID_LENGTH || strspn(id, ID_CHARACTERS) < length || *id == '_' ||
        *id == '-')
        return reader_refuse("id", rule, value, why);
    memcpy(out->id, id, length);
    return true;
}

// An integer is the same seed as its digits in quotes.
static bool read_seed(const cJSON *value, uint64_t *seed, problem *why) {
    char digits[sizeof "-9223372036854775808"];
    const char *text = value ? cJSON_GetStringValue(value) : "0";
    if (!text) {
        double number = cJSON_GetNumberValue(value);
        if (fabs(number) > MAX_EXACT_INTEGER)
            return FAIL(why, "seed: JSON cannot carry an integer beyond %.0f exactly; quote it",
                        MAX_EXACT_INTEGER);
        if (number != floor(number)) // Other JSON types give NaN, and so fail here too.
            return reader_refuse("seed", "an integer or a string", value, why);
        snprintf(digits, sizeof digits, "%" PRId64, (int64_t)number);
        text = digits;
    }
    *seed = random_branch(0, text);
    return true;
}

static int deepest_level(pd_shape shape, double min_spacing) {
    int level = 0;
    while (level < PD_MAX_LEVEL && pd_spacing(shape, level + 1 + PD_TILE_DEPTH) >= min_spacing)
        level++;
    return level;
}

static bool resolve_shape(terrain_definition *ground, problem *why) {
    pd_shape *shape = &ground->shape;
    if (isnan(shape->polar_radius))
        shape->polar_radius = shape->radius;
    if (shape->polar_radius > shape->radius || shape->polar_radius < shape->radius / 2)
        return FAIL(why, "polar_radius: must be from half the radius to the radius, %.15g to %.15g",
                    shape->radius / 2, shape->radius);
    if (ground->max_level < 0)
        ground->max_level = deepest_level(*shape, DEFAULT_SPACING_METRES);
    if (ground->max_level > deepest_level(*shape, MIN_SPACING_METRES))
        return FAIL(why,
                    "max_level: must be from 0 to %d at this radius; level %d would put samples "
                    "closer than 1 mm",
                    deepest_level(*shape, MIN_SPACING_METRES), ground->max_level);
    return true;
}

static bool refuse_type(const cJSON *value, problem *why) {
    buffer known = {};
    for (const layer_type *const *type = layer_types; *type; type++)
        buffer_format(&known, "%s%s", known.size ? ", " : "one of ", (*type)->name);
    if (value)
        reader_refuse("type", (char *)known.bytes, value, why);
    else
        problem_set(why, STATUS_MALFORMED, "type: missing; must be %s", (char *)known.bytes);
    deallocate(known.bytes);
    return false;
}

static bool read_layer(const cJSON *json, source_file holder, planet_definition *out,
                       problem *why) {
    const cJSON *name = reader_member(json, "type");
    const layer_type *type = cJSON_IsString(name) ? layer_type_named(name->valuestring) : nullptr;
    if (!type)
        return refuse_type(name, why);
    void *layer = definition_add_layer(out, type);
    return reader_settings(json, type->settings, "type", layer, why) &&
           (type != &heightmap_layer ||
            heightmap_read(json, holder, layer, &out->data_digest, why));
}

static bool read_layers(const cJSON *list, source_file holder, planet_definition *out,
                        problem *why) {
    if (!list) {
        definition_add_layer(out, layer_type_named("fbm"));
        return true;
    }
    if (!cJSON_IsArray(list))
        return reader_refuse("terrain", "a list of layers", list, why);
    if (cJSON_GetArraySize(list) > MAX_LAYERS)
        return FAIL(why, "terrain: must have at most %d layers", MAX_LAYERS);
    int index = 0;
    for (const cJSON *item = list->child; item; item = item->next, index++) {
        if (!cJSON_IsObject(item))
            return reader_refuse("", "an object", item, why) ||
                   FAIL_WITHIN(why, "terrain[%d]: ", index);
        if (!read_layer(item, holder, out, why))
            return FAIL_WITHIN(why, "terrain[%d].", index);
    }
    return true;
}

static bool read_definition(const cJSON *json, source_file holder, planet_definition *out,
                            problem *why) {
    if (!cJSON_IsObject(json))
        return reader_refuse("", "an object", json, why);
    terrain_definition *ground = &out->ground;
    settings_reset(planet_settings, ground);
    return reader_settings(json, planet_settings, nullptr, ground, why) &&
           read_id(json, out, why) && read_seed(reader_member(json, "seed"), &ground->seed, why) &&
           resolve_shape(ground, why) &&
           reader_section(json, "regions", region_settings, &out->regions, why) &&
           read_layers(reader_member(json, "terrain"), holder, out, why) &&
           palette_read(json, &out->colours, why) && definition_resolve(out, why);
}

typedef struct {
    const cJSON *json;
    source_file holder;
    problem *why;
    planet_definition *result;
} reading;

static void read_and_version(void *context) {
    reading *r = context;
    planet_definition *definition = definition_create();
    if (!read_definition(r->json, r->holder, definition, r->why)) {
        definition_release(definition);
        return;
    }
    snprintf(definition->version, sizeof definition->version, "%016" PRIx64,
             definition_fingerprint(definition, producer_revisions));
    r->result = definition;
}

planet_definition *definition_read(const cJSON *json, const char *path, buffer *files,
                                   problem *why) {
    buffer named = {};
    reading r = {.json = json, .holder = {.path = path, .all = &named}, .why = why};
    bool finished = attempt_run((attempt){.work = read_and_version, .context = &r}, why);
    *files = finished ? named : (buffer){}; // An attempt that stops frees the list.
    return r.result;
}
