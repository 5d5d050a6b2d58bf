#include "server/config/config.h"

#include "server/base/alloc.h"
#include "server/base/embed.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

EMBED(terra_json, "config/planets/terra.json");
EMBED(luna_json, "config/planets/luna.json");
EMBED(isles_json, "config/planets/isles.json");
EMBED(grotto_json, "config/planets/grotto.json");

static const char *const built_in_planets[] = {terra_json, luna_json, isles_json, grotto_json};

enum { MAX_WORKERS = 1024, MAX_PORT = 65535 };

const setting config_settings[] = {
    {"listen", SETTING_OTHER},
    {SETTING(config, workers, SETTING_INTEGER), UNSET, 1, MAX_WORKERS},
    {SETTING(config, max_queue, SETTING_INTEGER), 16384, 1, 1000000, "jobs"},
    {SETTING(config, timeout, SETTING_INTEGER), 60, 1, 3600, "seconds"},
    {"cache", SETTING_OTHER},
    {"public_url", SETTING_OTHER},
    {"cors", SETTING_OTHER},
    {"hosts", SETTING_OTHER},
    {"trusted_proxies", SETTING_OTHER},
    {"keys", SETTING_OTHER},
    {"access_log", SETTING_OTHER},
    {"planets", SETTING_OTHER},
    {"$schema", SETTING_OTHER},
    {0},
};

const setting cache_settings[] = {
    {"path", SETTING_OTHER},
    {SETTING(cache_config, memory_mb, SETTING_INTEGER), 256, 0, 1 << 20, "MB"},
    {SETTING(cache_config, disk_mb, SETTING_INTEGER), 4096, 0, 1 << 26, "MB"},
    {0},
};

int usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

endpoint_url endpoint_to_url(endpoint where) {
    endpoint_url url;
    snprintf(url.text, sizeof url.text, strchr(where.host, ':') ? "http://[%s]:%d" : "http://%s:%d",
             where.host, where.port);
    return url;
}

bool config_set_listen(config *settings, const char *text, problem *why) {
    endpoint parsed;
    char port[6];
    int end = 0;
    if (sscanf(text, "[%255[^]]]:%5[0-9]%n", parsed.host, port, &end) != 2)
        (void)sscanf(text, "%255[^:]:%5[0-9]%n", parsed.host, port, &end);
    if (!end || text[end] || (parsed.port = (int)strtol(port, NULL, 10)) > MAX_PORT)
        return FAIL(why,
                    "listen: must be HOST:PORT with a port from 0 to %d, such as 127.0.0.1:8080 or "
                    "[::]:8080, not \"%.80s\"",
                    MAX_PORT, text);
    settings->listen = parsed;
    return true;
}

bool config_set_workers(config *settings, const char *text, problem *why) {
    return setting_parse(setting_find(config_settings, "workers"), settings, text, why);
}

void config_set_cache_path(config *settings, const char *path) {
    deallocate(settings->cache.path);
    settings->cache.path = must(strdup(path));
}

static char *default_cache_path(void) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    buffer path = {0};
    if (base && *base == '/')
        buffer_format(&path, "%s/planetd/planetd.db", base);
    else if (home && *home)
        buffer_format(&path, "%s/.cache/planetd/planetd.db", home);
    return (char *)path.bytes;
}

static bool read_cache(const cJSON *root, const char *file, cache_config *cache, problem *why) {
    const char *path = NULL;
    if (!reader_section(root, "cache", cache_settings, cache, why))
        return false;
    if (!reader_text(reader_member(root, "cache"), "path", &path, why))
        return FAIL_WITHIN(why, "cache.");
    cache->path = path ? reader_resolve(file, path) : default_cache_path();
    return true;
}

// Scheme and host, and a path only where allowed.
static bool is_url(const char *text, bool with_path) {
    const char *host = strstr(text, "://");
    if (!host || host == text || !host[3] || host[3] == '/')
        return false;
    for (const char *c = host + 3; *c; c++)
        if (*c <= ' ' || *c > '~' || strchr("\"<>\\?#*{}", *c) || (*c == '/' && !with_path))
            return false;
    return text + strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789+.-") == host;
}

static bool read_public_url(const cJSON *root, config *out, problem *why) {
    const char *url = "";
    if (!reader_text(root, "public_url", &url, why))
        return false;
    if (*url && (strncmp(url, "http", 4) != 0 || !is_url(url, true)))
        return reader_refuse("public_url", "a URL such as https://example.com/terrain",
                             reader_member(root, "public_url"), why);
    size_t length = strlen(url);
    out->public_url = must(strndup(url, length - (length && url[length - 1] == '/')));
    return true;
}

// Copies a list of strings that each pass a test. The copy ends with NULL.
static bool read_strings(const cJSON *list, const char *rule, bool (*is_valid)(const char *text),
                         char ***out, problem *why) {
    if (!cJSON_IsArray(list))
        return reader_refuse(list->string, rule, list, why);
    char **next = *out = ALLOCATE(char *, cJSON_GetArraySize(list) + 1);
    for (const cJSON *item = list->child; item; item = item->next) {
        if (!cJSON_IsString(item) || !is_valid(item->valuestring))
            return reader_refuse(list->string, rule, item, why);
        *next++ = must(strdup(item->valuestring));
    }
    return true;
}

static void free_strings(char **list) {
    for (char **item = list; item && *item; item++)
        deallocate(*item);
    deallocate(list);
}

static bool is_origin(const char *text) {
    return is_url(text, false);
}

static bool read_cors(const cJSON *value, config *out, problem *why) {
    const char *rule = "\"*\" or a list of origins such as \"https://example.com\", with no path";
    if (!value)
        return true;
    bool any = cJSON_IsString(value) && strcmp(value->valuestring, "*") == 0;
    out->cors = any ? CORS_ANY : CORS_LISTED;
    return any || read_strings(value, rule, is_origin, &out->origins, why);
}

static bool is_host_name(const char *text) {
    return *text && !text[strspn(text, ID_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ.")];
}

static bool read_hosts(const cJSON *list, config *out, problem *why) {
    const char *rule = "a list of names such as \"tiles.example.com\", with no scheme or port";
    return !list || read_strings(list, rule, is_host_name, &out->hosts, why);
}

static bool read_trusted_proxies(const cJSON *list, config *out, problem *why) {
    const char *rule = "a list of addresses or ranges, such as \"10.0.0.9\" or \"10.0.0.0/8\"";
    if (list && !cJSON_IsArray(list))
        return reader_refuse(list->string, rule, list, why);
    out->trusted_proxies = ALLOCATE(ip_range, cJSON_GetArraySize(list));
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next)
        if (!cJSON_IsString(item) ||
            !ip_parse_range(item->valuestring, &out->trusted_proxies[out->trusted_proxy_count++]))
            return reader_refuse(list->string, rule, item, why);
    return true;
}

bool config_trusts(const config *settings, ip_address peer) {
    for (int k = 0; k < settings->trusted_proxy_count; k++)
        if (ip_in_range(peer, settings->trusted_proxies[k]))
            return true;
    return false;
}

// No message here quotes a value, so that no key reaches a log.
static bool read_keys(const cJSON *list, config *out, problem *why) {
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._~+/=-";
    if (list && (!cJSON_IsArray(list) || !list->child || cJSON_GetArraySize(list) > MAX_KEYS))
        return FAIL(why, "keys: must be a list of 1 to %d strings", MAX_KEYS);
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        const char *key = cJSON_IsString(item) ? item->valuestring : "";
        size_t length = strspn(key, allowed);
        if (length == 0 || length >= sizeof(access_key) || key[length])
            return FAIL(why, "keys[%d]: must be 1 to %zu letters, digits and ._~+/=-",
                        out->key_count, sizeof(access_key) - 1);
        memcpy(out->keys[out->key_count++].text, key, length);
    }
    return true;
}

static bool read_access_log(const cJSON *root, const char *file, config *out, problem *why) {
    const char *path = NULL;
    if (!reader_text(root, "access_log", &path, why))
        return false;
    out->access_log = path ? reader_resolve(strcmp(path, "-") == 0 ? "" : file, path) : NULL;
    return true;
}

static uint64_t restart_digest_of(const cJSON *root) {
    uint64_t digest = 0;
    for (const cJSON *value = root ? root->child : NULL; value; value = value->next) {
        if (strcmp(value->string, "planets") != 0 && strcmp(value->string, "keys") != 0)
            digest += reader_digest(value, 0);
    }
    return digest;
}

static bool add_planet(const cJSON *json, const char *file, config *out, problem *why) {
    const char *id = cJSON_GetStringValue(reader_member(json, "id"));
    if (*out->only && id && strcmp(id, out->only) != 0)
        return true;
    served_planet *served =
        served_planet_load(json, (source_file){file, &out->files}, out->loading, why);
    if (!served)
        return false;
    bool taken = false;
    for (int k = 0; k < out->planet_count; k++)
        taken |= strcmp(out->planets[k]->definition->id, served->definition->id) == 0;
    out->planets[out->planet_count++] = served;
    return !taken ||
           FAIL(why, "id: duplicate; another planet is called \"%s\"", served->definition->id);
}

// Takes over `json`, which is NULL if it did not parse.
static bool adopt_planet(cJSON *json, const char *file, config *out, problem *why) {
    bool added = json && add_planet(json, file, out, why);
    cJSON_Delete(json);
    return added;
}

static bool add_listed_planet(const cJSON *item, int index, const char *file, config *out,
                              problem *why) {
    if (cJSON_IsObject(item))
        return add_planet(item, file, out, why) || FAIL_WITHIN(why, "planets[%d].", index);
    if (!cJSON_IsString(item))
        return reader_refuse("", "a planet or the path of one", item, why) ||
               FAIL_WITHIN(why, "planets[%d]: ", index);
    const char *path = reader_refer((source_file){file, &out->files}, item->valuestring).path;
    return adopt_planet(reader_parse_file(path, why), path, out, why) ||
           FAIL_WITHIN(why, "planets[%d]: %s: ", index, path);
}

static bool read_planets(const cJSON *list, const char *file, config *out, problem *why) {
    if (!list) {
        for (int k = 0; k < COUNT_OF(built_in_planets); k++) {
            const char *text = built_in_planets[k];
            if (!adopt_planet(reader_parse(text, strlen(text), why), file, out, why))
                return false;
        }
        return true;
    }
    if (!cJSON_IsArray(list) || !list->child || cJSON_GetArraySize(list) > MAX_PLANETS)
        return reader_refuse("planets", "a list of 1 to 1024 planets", list, why);
    int index = 0;
    for (const cJSON *item = list->child; item; item = item->next)
        if (!add_listed_planet(item, index++, file, out, why))
            return false;
    return true;
}

// `root` is NULL for the defaults.
static bool read_server(const cJSON *root, const char *file, config *out, problem *why) {
    const char *listen = "127.0.0.1:8080";
    if (root && !reader_settings(root, config_settings, NULL, out, why))
        return false;
    out->restart_digest = restart_digest_of(root);
    if (out->workers < 0)
        out->workers = usable_cores();
    return reader_text(root, "listen", &listen, why) && config_set_listen(out, listen, why) &&
           read_cache(root, file, &out->cache, why) && read_public_url(root, out, why) &&
           read_cors(reader_member(root, "cors"), out, why) &&
           read_hosts(reader_member(root, "hosts"), out, why) &&
           read_trusted_proxies(reader_member(root, "trusted_proxies"), out, why) &&
           read_access_log(root, file, out, why) &&
           read_keys(reader_member(root, "keys"), out, why);
}

static bool read_root(const cJSON *root, const char *file, config *out, problem *why) {
    if (root && !cJSON_IsObject(root))
        return reader_refuse("", "an object", root, why);
    bool one_planet = reader_member(root, "id") || reader_member(root, "terrain");
    if (one_planet && !reader_member(root, "planets"))
        return read_server(NULL, file, out, why) && add_planet(root, file, out, why);
    return read_server(root, file, out, why) &&
           read_planets(reader_member(root, "planets"), file, out, why);
}

bool config_load(config_source source, config *out, problem *why) {
    const char *path = source.path, *only = source.only ? source.only : "";
    *out = (config){.loading = source.loading};
    snprintf(out->only, sizeof out->only, "%.*s", (int)strspn(only, ID_CHARACTERS), only);
    settings_reset(config_settings, out);
    settings_reset(cache_settings, &out->cache);
    if (!path)
        return read_root(NULL, "", out, why);
    reader_refer((source_file){"", &out->files}, path);
    cJSON *root = reader_parse_file(path, why);
    bool loaded = root && read_root(root, path, out, why);
    cJSON_Delete(root);
    return loaded || FAIL_WITHIN(why, "%s: ", path);
}

void config_release(config *settings) {
    for (int k = 0; k < settings->planet_count; k++)
        served_planet_release(settings->planets[k]);
    reader_forget_files(&settings->files);
    free_strings(settings->origins);
    free_strings(settings->hosts);
    deallocate(settings->trusted_proxies);
    deallocate(settings->access_log);
    deallocate(settings->public_url);
    deallocate(settings->cache.path);
}
