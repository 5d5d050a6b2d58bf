// Parses a URL into a call, and makes the call's canonical cache key.
#include "server/api/call.h"
#include "server/producers/query_string.h"
#include "server/producers/router.h"

#include <assert.h>
#include <string.h>

enum { MAX_LINE = 1024 };

// Moves `*path` past "id", "id@version" and the slash after them.
static bool parse_planet(const char **path, api_call *call, problem *why) {
    const char *name = *path;
    size_t length = strcspn(name, "/");
    *path += length + (name[length] == '/');
    call->versioned = memchr(name, '@', length);
    call->served = catalog_find(call->service->planets, name, length, why);
    return call->served;
}

// The resource is left holding only what the key says, so one key never stands for two answers.
static void make_key(api_call *call, const char *path, bool has_query) {
    resource *r = &call->resource;
    char *end = call->key;
    if (r->definition) {
        end = stpcpy(stpcpy(end, r->definition->id), "@");
        end = stpcpy(stpcpy(end, r->definition->version), "/");
    }
    end = stpcpy(end, path);
    if (has_query && r->route->parameters) {
        buffer query = {};
        parameters_normalise(r->route->parameters, &r->query);
        parameters_write(r->route->parameters, &r->query, &query);
        assert(end + query.size < call->key + sizeof call->key);
        if (query.size)
            *(char *)mempcpy(end, query.bytes, query.size) = '\0';
        deallocate(query.bytes);
    }
}

// The arguments are as for path_parse.
static bool parse_resource(const char *method, const char *path, const char *query, api_call *call,
                           problem *why) {
    call->resource.definition = call->served ? call->served->definition : nullptr;
    if (!path_parse(routes, method, path, query, &call->resource, why))
        return false;
    make_key(call, path, query);
    return true;
}

const char *url_planet(const char *path) {
    bool named = strncmp(path, PLANETS_PATH "/", sizeof PLANETS_PATH) == 0;
    return named ? path + sizeof PLANETS_PATH : nullptr;
}

bool call_parse(service *daemon, const char *method, const char *target, api_call *out,
                problem *why) {
    *out = (api_call){.service = daemon};
    char decoded[MAX_PATH];
    if (!path_decode(target, decoded, why))
        return false;
    const char *under = url_planet(decoded), *path = under ? under : decoded;
    return (!under || parse_planet(&path, out, why)) &&
           parse_resource(method, path, strchr(target, '?'), out, why);
}

bool call_parse_under(service *daemon, served_planet *served, const char *path, size_t length,
                      api_call *out, problem *why) {
    *out = (api_call){.service = daemon, .served = served_planet_retain(served), .versioned = true};
    if (length == 0 || length > MAX_LINE || memchr(path, '\0', length))
        return FAIL(why, "a line must be a path of 1 to %d characters", MAX_LINE);
    char line[MAX_LINE + 1], decoded[MAX_PATH];
    *(char *)mempcpy(line, path, length) = '\0';
    return path_decode(line, decoded, why) &&
           parse_resource("GET", decoded, strchr(line, '?'), out, why);
}
