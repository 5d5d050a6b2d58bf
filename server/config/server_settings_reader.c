// The server's own settings, such as its address, cache, CORS origins and keys: their defaults, and
// how each is read and checked.
#include "server/config/server_settings_reader.h"

#include "server/base/alloc.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

enum { MAX_WORKERS = 1024, MAX_PORT = 65535 };

const setting config_settings[] = {
    {"listen", SETTING_OTHER},
    {SETTING(config, workers, SETTING_INTEGER), .initial = UNSET, .min = 1, .max = MAX_WORKERS},
    {SETTING(config, max_queue, SETTING_INTEGER), .initial = 16384, .min = 1, .max = 1000000,
     .unit = "jobs"},
    {SETTING(config, timeout, SETTING_INTEGER), .initial = 60, .min = 1, .max = 3600,
     .unit = "seconds"},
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
    {SETTING(cache_config, memory_mb, SETTING_INTEGER), .initial = 256, .min = 0, .max = 1 << 20,
     .unit = "MB"},
    {SETTING(cache_config, disk_mb, SETTING_INTEGER), .initial = 4096, .min = 0, .max = 1 << 26,
     .unit = "MB"},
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
    char port[sizeof "65535"];
    int end = 0;
    if (sscanf(text, "[%255[^]]]:%5[0-9]%n", parsed.host, port, &end) != 2)
        (void)sscanf(text, "%255[^:]:%5[0-9]%n", parsed.host, port, &end);
    parsed.port = end ? (int)strtol(port, nullptr, 10) : 0;
    if (!end || text[end] || parsed.port > MAX_PORT)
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
    buffer path = {};
    if (base && *base == '/')
        buffer_format(&path, "%s/planetd/planetd.db", base);
    else if (home && *home)
        buffer_format(&path, "%s/.cache/planetd/planetd.db", home);
    return (char *)path.bytes;
}

static bool read_cache(const cJSON *root, const char *file, cache_config *cache, problem *why) {
    const char *path = nullptr;
    if (!reader_section(root, "cache", cache_settings, cache, why))
        return false;
    if (!reader_text(reader_member(root, "cache"), "path", &path, why))
        return FAIL_WITHIN(why, "cache.");
    cache->path = path ? resolve_path(file, path) : default_cache_path();
    return true;
}

// Whether the text is a scheme and a host. It may go on to a path only if `with_path` is set.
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

// Copies a list of strings that each pass a test. The copy ends with null.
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
    if (!list)
        return;
    for (char **item = list; *item; item++)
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
    for (const cJSON *item = list ? list->child : nullptr; item; item = item->next)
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
    for (const cJSON *item = list ? list->child : nullptr; item; item = item->next) {
        const char *key = cJSON_IsString(item) ? item->valuestring : "";
        size_t length = strlen(key);
        if (length == 0 || length >= sizeof(access_key) || strspn(key, allowed) < length)
            return FAIL(why, "keys[%d]: must be 1 to %zu letters, digits and ._~+/=-",
                        out->key_count, sizeof(access_key) - 1);
        memcpy(out->keys[out->key_count++].text, key, length);
    }
    return true;
}

static bool read_access_log(const cJSON *root, const char *file, config *out, problem *why) {
    const char *path = nullptr;
    if (!reader_text(root, "access_log", &path, why))
        return false;
    out->access_log = path ? resolve_path(strcmp(path, "-") == 0 ? "" : file, path) : nullptr;
    return true;
}

// Hashes the settings that a reload cannot change. The hashes are added, so the keys' order does
// not count.
static uint64_t restart_digest_of(const cJSON *root) {
    uint64_t digest = 0;
    for (const cJSON *value = root ? root->child : nullptr; value; value = value->next) {
        if (strcmp(value->string, "planets") != 0 && strcmp(value->string, "keys") != 0)
            digest += reader_digest(value, 0);
    }
    return digest;
}

bool server_settings_read(const cJSON *root, const char *file, config *out, problem *why) {
    const char *listen = "127.0.0.1:8080";
    if (root && !reader_settings(root, config_settings, nullptr, out, why))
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

void server_settings_release(config *settings) {
    free_strings(settings->origins);
    free_strings(settings->hosts);
    deallocate(settings->trusted_proxies);
    deallocate(settings->access_log);
    deallocate(settings->public_url);
    deallocate(settings->cache.path);
}
