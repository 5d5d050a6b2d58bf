// Loads the planets that a config holds or names, or else the built-in ones.
#include "server/config/planet_list_reader.h"

#include "server/base/alloc.h"

#include <string.h>

static const char terra_json[] = {
#embed "config/planets/terra.json" suffix(, )
    0};
static const char luna_json[] = {
#embed "config/planets/luna.json" suffix(, )
    0};
static const char isles_json[] = {
#embed "config/planets/isles.json" suffix(, )
    0};
static const char grotto_json[] = {
#embed "config/planets/grotto.json" suffix(, )
    0};

static const char *const built_in_planets[] = {terra_json, luna_json, isles_json, grotto_json};

bool planet_list_add(const cJSON *json, const char *file, config *out, problem *why) {
    const char *id = cJSON_GetStringValue(reader_member(json, "id"));
    if (*out->only && id && strcmp(id, out->only) != 0)
        return true;
    served_planet *served = served_planet_load(
        json, (source_file){.path = file, .all = &out->files}, out->loading, why);
    if (!served)
        return false;
    bool taken = false;
    for (int k = 0; k < out->planet_count; k++)
        taken |= strcmp(out->planets[k]->definition->id, served->definition->id) == 0;
    out->planets[out->planet_count++] = served;
    return !taken ||
           FAIL(why, "id: duplicate; another planet is called \"%s\"", served->definition->id);
}

// Takes over `json`, which is null if it did not parse.
static bool adopt_planet(cJSON *json, const char *file, config *out, problem *why) {
    bool added = json && planet_list_add(json, file, out, why);
    cJSON_Delete(json);
    return added;
}

static bool add_listed_planet(const cJSON *item, int index, const char *file, config *out,
                              problem *why) {
    if (cJSON_IsObject(item))
        return planet_list_add(item, file, out, why) || FAIL_WITHIN(why, "planets[%d].", index);
    if (!cJSON_IsString(item))
        return reader_refuse("", "a planet or the path of one", item, why) ||
               FAIL_WITHIN(why, "planets[%d]: ", index);
    const char *path =
        source_file_add((source_file){.path = file, .all = &out->files}, item->valuestring).path;
    return adopt_planet(reader_parse_file(path, why), path, out, why) ||
           FAIL_WITHIN(why, "planets[%d]: %s: ", index, path);
}

static bool add_built_in_planets(const char *file, config *out, problem *why) {
    for (int k = 0; k < COUNT_OF(built_in_planets); k++) {
        const char *text = built_in_planets[k];
        if (!adopt_planet(reader_parse(text, strlen(text), why), file, out, why))
            return false;
    }
    return true;
}

bool planet_list_read(const cJSON *list, const char *file, config *out, problem *why) {
    if (!list)
        return add_built_in_planets(file, out, why);
    if (!cJSON_IsArray(list) || !list->child || cJSON_GetArraySize(list) > MAX_PLANETS)
        return reader_refuse("planets", "a list of 1 to 1024 planets", list, why);
    int index = 0;
    for (const cJSON *item = list->child; item; item = item->next)
        if (!add_listed_planet(item, index++, file, out, why))
            return false;
    return true;
}
