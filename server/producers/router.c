// Matches a URL's path against a table of routes, and parses the tile address in it.
#include "server/producers/router.h"

#include "server/producers/query_string.h"

#include <ctype.h>
#include <string.h>

enum { MAX_CAPTURES = 5, MAX_DIGITS = 9, MAX_SHELL = 999999999 };

typedef struct {
    const char *start;
    int length;
} span;

// Fills in a capture for each placeholder.
static bool matches(const char *pattern, const char *path, span *captures) {
    for (; *pattern; pattern++) {
        if (*pattern == '{') {
            const char *start = path;
            while (*path && *path != '/' && *path != '.')
                path++;
            *captures++ = (span){.start = start, .length = (int)(path - start)};
            while (*pattern != '}')
                pattern++;
        } else if (*pattern != *path++) {
            return false;
        }
    }
    return !*path;
}

// Patterns with a leading slash are for URLs outside any planet, and the rest for URLs under one.
static bool is_in_scope(const route *row, const resource *r) {
    return (*row->pattern == '/') == !r->definition;
}

// Fails with a 404 that suggests the patterns which share the path's first segment. If none does,
// it suggests the patterns' first segments.
static bool refuse_path(const route *table, const resource *r, const char *path, problem *why) {
    buffer alike = {0}, starts = {};
    const char *previous = "";
    for (const route *row = table; row->pattern; row++) {
        if (!*row->pattern || !is_in_scope(row, r))
            continue;
        int length = r->definition ? (int)strcspn(row->pattern, "/") : (int)strlen(row->pattern);
        if (r->definition && strncmp(row->pattern, path, (size_t)length) == 0)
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
    for (int k = 0; k < text.length; k++) {
        digits &= isdigit((unsigned char)text.start[k]) != 0;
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
    span digits = {.start = text.start + negative, .length = text.length - negative};
    if (!parse_index(digits, "shell, after any minus,", MAX_SHELL, shell, why))
        return false;
    *shell = negative ? -*shell : *shell;
    return true;
}

static bool parse_address(const span *parts, resource *r, problem *why) {
    pd_tile *t = &r->tile;
    int deepest = route_deepest(r->route, &r->definition->ground);
    bool has_face = r->route->address != ADDRESS_WEB_MAP;
    const span *rest = parts + has_face;
    return (!has_face || parse_index(parts[0], "face", PD_FACES - 1, &t->face, why)) &&
           parse_index(rest[0], has_face ? "level" : "z", deepest, &t->level, why) &&
           parse_index(rest[1], "x", (1 << t->level) - 1, &t->x, why) &&
           parse_index(rest[2], "y", (1 << t->level) - 1, &t->y, why) &&
           (r->route->address != ADDRESS_CHUNK || parse_shell(rest[3], &r->shell, why));
}

static bool takes_method(const route *row, const char *method) {
    return row->flags & ROUTE_POST ? strcmp(method, "POST") == 0
                                   : strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
}

static bool parse_route(const route *table, const char *method, const char *path, resource *r,
                        problem *why) {
    size_t length = strlen(path);
    span captures[MAX_CAPTURES] = {};
    for (const route *row = table; row->pattern; row++) {
        if (length > 0 && (!*row->pattern || strchr(row->pattern, 0)[-1] != path[length - 1]))
            continue; // the last character rules out most rows quickly
        if (!is_in_scope(row, r) || !matches(row->pattern, path, captures))
            continue;
        r->route = row;
        if (takes_method(row, method))
            return row->address == ADDRESS_NONE || parse_address(captures, r, why);
    }
    if (!r->route)
        return refuse_path(table, r, path, why);
    return FAIL_WITH(why, STATUS_WRONG_METHOD, "this URL takes %s, not %.20s",
                     route_methods(table, r->route), method);
}

const char *route_methods(const route *table, const route *one) {
    bool gets = false, posts = false;
    for (const route *row = table; row->pattern; row++) {
        if (strcmp(row->pattern, one->pattern) != 0)
            continue;
        if (row->flags & ROUTE_POST)
            posts = true;
        else
            gets = true;
    }
    return gets && posts ? "GET, HEAD, POST, OPTIONS"
           : gets        ? "GET, HEAD, OPTIONS"
                         : "POST, OPTIONS";
}

bool path_decode(const char *target, char decoded[MAX_PATH], problem *why) {
    return percent_decode(target, strcspn(target, "?"), decoded, MAX_PATH) ||
           FAIL(why, "the path is longer than %d characters", MAX_PATH - 1);
}

bool path_parse(const route *table, const char *method, const char *path, const char *query,
                resource *r, problem *why) {
    if (!parse_route(table, method, path, r, why))
        return false;
    const setting *known = r->route->parameters;
    if (known) {
        settings_reset(known, &r->query);
        if (query && !query_string_parse(query + 1, r, why))
            return false;
        for (const setting *row = known; row->name; row++)
            if (row->required && isnan(setting_get(row, &r->query)))
                return setting_refuse(row, "missing", why);
    }
    return !r->route->check || r->route->check(r, why);
}
