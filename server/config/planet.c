#include "server/config/planet.h"

#include "server/base/alloc.h"
#include "server/base/random.h"
#include "server/config/charts.h"
#include "server/config/colours.h"
#include "server/config/fingerprint.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MIN_RADIUS 100.0
#define MAX_RADIUS 1e8
#define MIN_SPACING 0.001
#define DEFAULT_MIN_SPACING 0.02
#define MAX_EXACT_INTEGER (0x1p53 - 1)

const setting planet_settings[] = {
    {"id", SETTING_OTHER},
    {"seed", SETTING_OTHER},
    {"radius", SETTING_NUMBER, offsetof(terrain, shape.radius), EARTH_RADIUS, MIN_RADIUS,
     MAX_RADIUS, "metres"},
    {"polar_radius", SETTING_NUMBER, offsetof(terrain, shape.polar_radius), UNSET, MIN_RADIUS / 2,
     MAX_RADIUS, "metres"},
    {"mapping", SETTING_CHOICE, offsetof(terrain, shape.mapping), PD_SPHERIFIED,
     .choices = pd_mapping_names},
    {SETTING(terrain, max_level, SETTING_INTEGER), UNSET, 0, PD_MAX_LEVEL},
    {SETTING(terrain, sea_level, SETTING_NUMBER), UNSET, -MAX_HEIGHT, MAX_HEIGHT, "metres"},
    {"regions", SETTING_OTHER},
    {"terrain", SETTING_OTHER},
    {"color", SETTING_OTHER},
    {"$schema", SETTING_OTHER},
    {0},
};

static bool read_id(const cJSON *definition, planet *world, problem *why) {
    const char *rule = "1 to 64 of a-z, 0-9, _ and -, starting with a letter or digit";
    const cJSON *value = reader_member(definition, "id");
    if (!value)
        return FAIL(why, "id: missing; a planet needs one, of %s", rule);
    const char *id = cJSON_IsString(value) ? value->valuestring : "";
    size_t length = strspn(id, ID_CHARACTERS);
    if (length == 0 || length > MAX_ID_LENGTH || id[length] || *id == '_' || *id == '-')
        return reader_refuse("id", rule, value, why);
    memcpy(world->id, id, length);
    return true;
}

// An integer is the same seed as its digits in quotes.
static bool read_seed(const cJSON *value, uint64_t *seed, problem *why) {
    char digits[24];
    const char *text = value ? cJSON_GetStringValue(value) : "0";
    if (!text) {
        double number = cJSON_GetNumberValue(value);
        if (fabs(number) > MAX_EXACT_INTEGER)
            return FAIL(why, "seed: JSON cannot carry an integer beyond %.0f exactly; quote it",
                        MAX_EXACT_INTEGER);
        if (number != floor(number)) // as for NaN, which is what other types give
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

static bool settle_shape(terrain *ground, problem *why) {
    pd_shape *shape = &ground->shape;
    if (isnan(shape->polar_radius))
        shape->polar_radius = shape->radius;
    if (shape->polar_radius > shape->radius || shape->polar_radius < shape->radius / 2)
        return FAIL(why, "polar_radius: must be from half the radius to the radius, %.15g to %.15g",
                    shape->radius / 2, shape->radius);
    if (ground->max_level < 0)
        ground->max_level = deepest_level(*shape, DEFAULT_MIN_SPACING);
    if (ground->max_level > deepest_level(*shape, MIN_SPACING))
        return FAIL(why,
                    "max_level: must be from 0 to %d at this radius; level %d would put samples "
                    "closer than 1 mm",
                    deepest_level(*shape, MIN_SPACING), ground->max_level);
    return true;
}

static bool refuse_type(const cJSON *value, problem *why) {
    buffer known = {0};
    for (const layer_type *const *type = layer_types; *type; type++)
        buffer_format(&known, "%s%s", known.size ? ", " : "one of ", (*type)->name);
    if (value)
        reader_refuse("type", (char *)known.bytes, value, why);
    else
        problem_set(why, STATUS_MALFORMED, "type: missing; must be %s", (char *)known.bytes);
    deallocate(known.bytes);
    return false;
}

static bool read_layer(const cJSON *definition, source_file holder, planet *world, problem *why) {
    const cJSON *name = reader_member(definition, "type");
    const layer_type *type = cJSON_IsString(name) ? layer_type_named(name->valuestring) : NULL;
    if (!type)
        return refuse_type(name, why);
    void *layer = terrain_add_layer(&world->ground, type);
    return reader_settings(definition, type->settings, "type", layer, why) &&
           (type != &heightmap_layer ||
            charts_read(definition, holder, layer, &world->data_digest, why));
}

static bool read_layers(const cJSON *list, source_file holder, planet *world, problem *why) {
    if (!list) {
        terrain_add_layer(&world->ground, layer_type_named("fbm"));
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
        if (!read_layer(item, holder, world, why))
            return FAIL_WITHIN(why, "terrain[%d].", index);
    }
    return true;
}

static bool read_definition(const cJSON *definition, source_file holder, planet *world,
                            problem *why) {
    terrain *ground = &world->ground;
    terrain_init(ground);
    settings_reset(planet_settings, ground);
    return reader_settings(definition, planet_settings, NULL, ground, why) &&
           read_id(definition, world, why) &&
           read_seed(reader_member(definition, "seed"), &ground->seed, why) &&
           settle_shape(ground, why) &&
           reader_section(definition, "regions", region_settings, &ground->region_options, why) &&
           read_layers(reader_member(definition, "terrain"), holder, world, why) &&
           colours_read(definition, &world->colours, why);
}

static bool prepare(planet *world, problem *why) {
    if (!terrain_prepare(&world->ground, why))
        return false;
    palette_complete(&world->colours, &world->ground);
    world->sights = places_find(&world->ground);
    return true;
}

static planet *find_unchanged(planet *const *previous, uint64_t source_digest) {
    for (planet *const *world = previous; world && *world; world++)
        if ((*world)->source_digest == source_digest && !reader_files_changed(&(*world)->files))
            return planet_retain(*world);
    return NULL;
}

static bool build(const cJSON *definition, const char *path, planet *world, problem *why) {
    if (!read_definition(definition, (source_file){path, &world->files}, world, why))
        return false;
    snprintf(world->version, sizeof world->version, "%016" PRIx64,
             planet_fingerprint(world, producer_revisions));
    return prepare(world, why);
}

planet *planet_read(const cJSON *definition, source_file holder, planet *const *previous,
                    problem *why) {
    uint64_t source_digest = reader_digest(definition, random_branch(0, holder.path));
    planet *world = find_unchanged(previous, source_digest);
    bool ready = world;
    if (!world) {
        world = planet_retain(ALLOCATE(planet, 1));
        world->source_digest = source_digest;
        ready = build(definition, holder.path, world, why);
    }
    reader_copy_files(&world->files, holder.all);
    if (ready)
        return world;
    planet_release(world);
    return NULL;
}

planet *planet_retain(planet *world) {
    atomic_fetch_add(&world->references, 1);
    return world;
}

void planet_release(planet *world) {
    if (world && atomic_fetch_sub(&world->references, 1) == 1) {
        terrain_release(&world->ground);
        reader_forget_files(&world->files);
        deallocate(world);
    }
}
