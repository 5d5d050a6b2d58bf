// Parses query strings into parameters, and writes their canonical form.
#include "server/producers/query_string.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MAX_VALUE = 64 };

static int hex_value(char c) {
    return isdigit((unsigned char)c) ? c - '0' : tolower((unsigned char)c) - 'a' + 10;
}

bool percent_decode(const char *text, size_t length, char *out, size_t capacity) {
    const char *end = text + length, *last = out + capacity - 1;
    for (; text < end && out < last; text++, out++) {
        *out = *text;
        if (*text == '%' && end - text > 2 && isxdigit((unsigned char)text[1]) &&
            isxdigit((unsigned char)text[2]) && (text[1] != '0' || text[2] != '0')) {
            *out = (char)(hex_value(text[1]) << 4 | hex_value(text[2]));
            text += 2;
        }
    }
    *out = '\0';
    return text == end;
}

typedef struct {
    char name[MAX_VALUE];
    const char *value; // still encoded
    size_t length;
} pair;

// Reads one name and value, and moves `*query` past them.
static pair next_pair(const char **query) {
    const char *start = *query;
    size_t length = strcspn(start, "&"), name_length = strcspn(start, "=&");
    size_t skip = name_length + (name_length < length);
    *query += length + (start[length] == '&');
    pair found = {.value = start + skip, .length = length - skip};
    percent_decode(start, name_length, found.name, sizeof found.name);
    return found;
}

bool url_parameter(const char *target, const char *name, char *value, size_t capacity) {
    const char *mark = strchr(target, '?');
    for (const char *query = mark ? mark + 1 : ""; *query;) {
        pair p = next_pair(&query);
        if (strcmp(p.name, name) == 0)
            return percent_decode(p.value, p.length, value, capacity);
    }
    return false;
}

bool query_string_parse(const char *query, resource *r, problem *why) {
    const setting *known = r->route->parameters;
    uint32_t seen = 0;
    while (*query) {
        pair p = next_pair(&query);
        const setting *row = setting_find(known, p.name);
        if (!row)
            continue;

        char value[MAX_VALUE];
        double before = setting_get(row, &r->query);
        if (!percent_decode(p.value, p.length, value, sizeof value))
            return setting_refuse(row, "so long a value", why);
        if (!setting_parse(row, &r->query, value, why))
            return false;
        if (seen >> (row - known) & 1 && before != setting_get(row, &r->query))
            return FAIL(why, "%s: given twice, with different values", row->name);
        seen |= 1U << (row - known);
    }
    return true;
}

void parameters_normalise(const setting *known, parameters *values) {
    for (const setting *row = known; row->name; row++)
        if (row->type == SETTING_NUMBER && setting_get(row, values) == 0)
            setting_set(row, values, 0, &(problem){});
}

void parameters_write(const setting *known, const parameters *values, buffer *out) {
    const char *separator = "?";
    for (const setting *row = known; row->name; row++) {
        double value = setting_get(row, values);
        if (!isnan(value) && value != row->initial) {
            buffer_text(out, separator);
            buffer_text(out, row->name);
            buffer_text(out, "=");
            setting_write(row, values, out);
            separator = "&";
        }
    }
}

bool query_string_canonical(const route *one, const char *query, char out[MAX_QUERY],
                            problem *why) {
    resource r = {.route = one};
    query += *query == '?';
    for (const char *rest = query; *rest;) {
        pair p = next_pair(&rest);
        if (!one->parameters || !setting_find(one->parameters, p.name))
            return FAIL(why, "%s has no option \"%s\"", one->name, p.name);
    }
    buffer text = {};
    if (*query) {
        settings_reset(one->parameters, &r.query);
        if (!query_string_parse(query, &r, why))
            return false;
        parameters_write(one->parameters, &r.query, &text);
    }
    snprintf(out, MAX_QUERY, "%.*s", (int)text.size, text.size ? (char *)text.bytes : "");
    deallocate(text.bytes);
    return true;
}
