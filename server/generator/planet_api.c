// The library's definitions and planets.
#include "server/definition/definition_reader.h"
#include "server/generator/error_boundary.h"
#include "server/terrain/planet/planet.h"

pd_definition *pd_definition_parse(const char *json, size_t size, const char *path,
                                   pd_error *error) {
    problem why;
    buffer files = {};
    cJSON *root = reader_parse(json, size, &why);
    pd_definition *definition = root ? definition_read(root, path, &files, &why) : nullptr;
    source_files_release(&files);
    cJSON_Delete(root);
    if (!definition)
        problem_to_error(&why, error);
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
