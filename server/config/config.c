// Loads a config file, which holds either the server's settings and planets or a single planet.
#include "server/config/config.h"

#include "server/config/planet_list_reader.h"
#include "server/config/server_settings_reader.h"

#include <stdio.h>
#include <string.h>

static bool read_root(const cJSON *root, const char *file, config *out, problem *why) {
    if (root && !cJSON_IsObject(root))
        return reader_refuse("", "an object", root, why);
    bool one_planet = reader_member(root, "id") || reader_member(root, "terrain");
    if (one_planet && !reader_member(root, "planets"))
        return server_settings_read(nullptr, file, out, why) &&
               planet_list_add(root, file, out, why);
    return server_settings_read(root, file, out, why) &&
           planet_list_read(reader_member(root, "planets"), file, out, why);
}

bool config_load(config_source source, config *out, problem *why) {
    const char *path = source.path, *only = source.only ? source.only : "";
    *out = (config){.loading = source.loading};
    snprintf(out->only, sizeof out->only, "%.*s", (int)strspn(only, ID_CHARACTERS), only);
    settings_reset(config_settings, out);
    settings_reset(cache_settings, &out->cache);
    if (!path)
        return read_root(nullptr, "", out, why);
    source_file_add((source_file){.path = "", .all = &out->files}, path);
    cJSON *root = reader_parse_file(path, why);
    bool loaded = root && read_root(root, path, out, why);
    cJSON_Delete(root);
    return loaded || FAIL_WITHIN(why, "%s: ", path);
}

void config_release(config *settings) {
    for (int k = 0; k < settings->planet_count; k++)
        served_planet_release(settings->planets[k]);
    source_files_release(&settings->files);
    server_settings_release(settings);
}
