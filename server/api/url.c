// From a URL to a resource and its canonical key.
#include "server/api/query_string.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PATH = 200, MAX_LINE = 1024, MAX_DIGITS = 9, MAX_SHELL = 999999999 };

// How many numbers each kind of address has.
enum { WEB_MAP_NUMBERS = 3, TILE_NUMBERS, MAX_CAPTURES };

typedef struct {
    const char *start;
    int length;
} span;

// Returns the number of placeholders matched, or -1.
static int match(const char *pattern, const char *path, span *captures) {
    int count = 0;
    for (; *pattern; pattern++) {
        if (*pattern == '{') {
            const char *start = path;
            while (*path && *path != '/' && *path != '.')
                path++;
            captures[count++] = (span){start, (int)(path - start)};
            while (*pattern != '}')
                pattern++;
        } else if (*pattern != *path++) {
            return -1;
        }
    }
    return *path ? -1 : count;
}

// Lists the patterns that start like the path, or else what patterns start with.
static bool refuse_path(const resource *r, const char *path, problem *why) {
    buffer alike = {0}, starts = {0};
    const char *previous = "";
    for (const route *row = routes; row->pattern; row++) {
        if (!*row->pattern || (*row->pattern == '/') == (r->world != NULL))
            continue;
        int length = r->world ? (int)strcspn(row->pattern, "/") : (int)strlen(row->pattern);
        if (r->world && strncmp(row->pattern, path, (size_t)length) == 0)
            buffer_format(&alike, "%s%s", alike.size ? ", " : "", row->pattern);
        if (strncmp(row->pattern, previous, (size_t)length + 1) != 0)
            buffer_format(&starts, "%s%.*s", starts.size ? ", " : "", length, row->pattern);
        previous = row->pattern;
    }
    problem_set(why, STATUS_NOT_FOUND, "nothing is at \"%.80s\"; try %s", path,
                (char *)(alike.size ? alike.bytes : starts.bytes));
    deallocate(alike.bytes);
    deallocate(starts.bytes);
    return false;
}

// Only one spelling of a number is taken, so that caches downstream hold each tile once.
static bool parse_index(span text, const char *name, int max, int *value, problem *why) {
    bool digits = text.length > 0 && (text.length == 1 || *text.start != '0');
    *value = 0;
    for (int k = 0; digits && k < text.length; k++) {
        digits = isdigit((unsigned char)text.start[k]);
        *value = k < MAX_DIGITS && digits ? *value * 10 + (text.start[k] - '0') : INT32_MAX;
    }
    if (digits && *value <= max)
        return true;
    return FAIL_WITH(why, digits ? STATUS_NOT_FOUND : STATUS_MALFORMED,
                     "%s must be a whole number from 0 to %d%s, not \"%.*s\"", name, max,
                     digits ? " here" : " in plain digits", text.length, text.start);
}

static bool parse_shell(span text, int *shell, problem *why) {
    bool negative = text.length > 1 && text.start[0] == '-' && text.start[1] != '0';
    span digits = {text.start + negative, text.length - negative};
    if (!parse_index(digits, "shell, after any minus,", MAX_SHELL, shell, why))
        return false;
    *shell = negative ? -*shell : *shell;
    return true;
}

// A web map's address has no face, and a chunk's ends with its shell.
static bool parse_tile(const span *parts, int count, resource *r, problem *why) {
    pd_tile *t = &r->tile;
    int deepest = route_deepest(r->route, &r->world->ground);
    bool has_face = count >= TILE_NUMBERS;
    return (!has_face || parse_index(*parts++, "face", PD_FACES - 1, &t->face, why)) &&
           parse_index(parts[0], has_face ? "level" : "z", deepest, &t->level, why) &&
           parse_index(parts[1], "x", (1 << t->level) - 1, &t->x, why) &&
           parse_index(parts[2], "y", (1 << t->level) - 1, &t->y, why) &&
           (count <= TILE_NUMBERS || parse_shell(parts[3], &r->shell, why));
}

static bool takes(const route *row, const char *method) {
    return row->flags & ROUTE_POST ? strcmp(method, "POST") == 0
                                   : strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
}

static bool parse_route(const char *method, const char *path, resource *r, problem *why) {
    size_t length = strlen(path);
    for (const route *row = routes; row->pattern; row++) {
        if (length > 0 && (!*row->pattern || strchr(row->pattern, 0)[-1] != path[length - 1]))
            continue; // most rows differ only at their end
        span captures[MAX_CAPTURES];
        int count = (*row->pattern == '/') == !r->world ? match(row->pattern, path, captures) : -1;
        if (count < 0)
            continue;
        r->route = row;
        if (takes(row, method))
            return count < WEB_MAP_NUMBERS || !r->world || parse_tile(captures, count, r, why);
    }
    if (!r->route)
        return refuse_path(r, path, why);
    return FAIL_WITH(why, STATUS_WRONG_METHOD, "this URL takes %s, not %.20s",
                     route_methods(r->route), method);
}

// Moves `*path` past "id", "id@version" and the slash after them.
static bool parse_planet(const char **path, resource *r, problem *why) {
    const char *name = *path;
    size_t length = strcspn(name, "/");
    *path += length + (name[length] == '/');
    r->versioned = memchr(name, '@', length);
    r->world = catalog_find(r->service->planets, name, length, why);
    return r->world;
}

static void make_key(resource *r, const char *path, bool has_query) {
    char *end = r->key;
    if (r->world)
        end = stpcpy(stpcpy(stpcpy(stpcpy(end, r->world->id), "@"), r->world->version), "/");
    end = stpcpy(end, path);
    if (has_query) {
        buffer query = {0};
        parameters_write(r->route->parameters, &r->query, &query);
        assert(end + query.size < r->key + sizeof r->key);
        if (query.size)
            *(char *)mempcpy(end, query.bytes, query.size) = '\0';
        deallocate(query.bytes);
    }
}

const char *url_planet(const char *path) {
    bool named = strncmp(path, PLANETS_PATH "/", sizeof PLANETS_PATH) == 0;
    return named ? path + sizeof PLANETS_PATH : NULL;
}

static bool decode_path(const char *target, char decoded[MAX_PATH], problem *why) {
    return percent_decode(target, strcspn(target, "?"), decoded, MAX_PATH) ||
           FAIL(why, "the path is longer than %d characters", MAX_PATH - 1);
}

// `path` is decoded, and follows the planet's name if there is one. `query` is NULL or starts at
// "?".
static bool parse_path(const char *method, const char *path, const char *query, resource *out,
                       problem *why) {
    if (!parse_route(method, path, out, why))
        return false;
    bool has_query = out->route->parameters && query;
    if (out->route->parameters)
        settings_reset(out->route->parameters, &out->query);
    if (has_query && !query_string_parse(query + 1, out, why))
        return false;
    make_key(out, path, has_query);
    for (const setting *row = out->route->parameters; row && row->name; row++)
        if (row->required && isnan(setting_get(row, &out->query)))
            return setting_refuse(row, "missing", why);
    return !out->route->check || out->route->check(out, why);
}

bool resource_parse(service *daemon, const char *method, const char *target, resource *out,
                    problem *why) {
    *out = (resource){.service = daemon};
    char decoded[MAX_PATH];
    if (!decode_path(target, decoded, why))
        return false;
    const char *under = url_planet(decoded), *path = under ? under : decoded;
    return (!under || parse_planet(&path, out, why)) &&
           parse_path(method, path, strchr(target, '?'), out, why);
}

bool resource_parse_under(service *daemon, const planet *world, const char *path, size_t length,
                          resource *out, problem *why) {
    *out =
        (resource){.service = daemon, .world = planet_retain((planet *)world), .versioned = true};
    if (length == 0 || length > MAX_LINE || memchr(path, '\0', length))
        return FAIL(why, "a line must be a path of 1 to %d characters", MAX_LINE);
    char line[MAX_LINE + 1], decoded[MAX_PATH];
    *(char *)mempcpy(line, path, length) = '\0';
    return decode_path(line, decoded, why) &&
           parse_path("GET", decoded, strchr(line, '?'), out, why);
}
