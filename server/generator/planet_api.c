// The library's definitions and planets.
#include "server/definition/definition_reader.h"
#include "server/generator/error_boundary.h"
#include "server/terrain/planet/planet.h"

typedef struct {
    const char *text, *path;
    size_t size;
    cJSON *json; // attempts do not track it, so it is deleted outside
} parsing;

static void *parse(void *context, problem *why) {
    parsing *p = context;
    buffer files = {};
    p->json = reader_parse(p->text, p->size, why);
    planet_definition *definition =
        p->json ? definition_read(p->json, (source_file){.path = p->path, .all = &files}, why)
                : nullptr;
    source_files_release(&files);
    return definition;
}

pd_definition *pd_definition_parse(const char *json, size_t size, const char *path,
                                   pd_error *error) {
    parsing p = {.text = json, .size = size, .path = path};
    pd_definition *definition = make_or_report(parse, &p, error);
    cJSON_Delete(p.json);
    return definition;
}

const char *pd_definition_id(const pd_definition *definition) {
    return definition->id;
}

const char *pd_definition_version(const pd_definition *definition) {
    return definition->version;
}

void pd_definition_release(pd_definition *definition) {
    definition_release(definition);
}

static void *prepare(void *definition, problem *why) {
    return planet_prepare(definition, why);
}

pd_planet *pd_planet_prepare(pd_definition *definition, pd_error *error) {
    return make_or_report(prepare, definition, error);
}

void pd_planet_release(pd_planet *prepared) {
    planet_destroy(prepared);
}
