// Checks, stores and prints the values of settings.
#include "server/base/setting.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const setting *setting_find(const setting *table, const char *name) {
    for (const setting *row = table; row->name; row++)
        if (strcmp(row->name, name) == 0)
            return row;
    return nullptr;
}

static void put(const setting *row, void *owner, double value) {
    void *field = (char *)owner + row->offset;
    if (row->type == SETTING_NUMBER)
        *(double *)field = value + 0.0; // -0 and 0 are one value
    else if (row->type != SETTING_OTHER)
        *(int *)field = isnan(value) ? -1 : (int)value;
}

void settings_reset(const setting *table, void *owner) {
    for (const setting *row = table; row->name; row++)
        put(row, owner, row->initial);
}

double setting_get(const setting *row, const void *owner) {
    const void *field = (const char *)owner + row->offset;
    if (row->type == SETTING_NUMBER)
        return *(const double *)field;
    return *(const int *)field < 0 ? UNSET : (double)*(const int *)field;
}

bool setting_refuse(const setting *row, const char *given, problem *why) {
    buffer allowed = {};
    if (row->type == SETTING_CHOICE) {
        for (int k = 0; row->choices[k]; k++)
            buffer_format(&allowed, "%s%s", k ? ", " : "one of ", row->choices[k]);
    } else {
        buffer_format(&allowed, "a %snumber from %.15g to %.15g",
                      row->type == SETTING_INTEGER ? "whole " : "", row->min, row->max);
        if (row->unit)
            buffer_format(&allowed, " (%s)", row->unit);
    }
    problem_set(why, STATUS_MALFORMED, "%s: must be %s, not %.80s", row->name,
                (char *)allowed.bytes, given);
    deallocate(allowed.bytes);
    return false;
}

bool setting_set(const setting *row, void *owner, double value, problem *why) {
    bool typed =
        row->type == SETTING_NUMBER || (row->type == SETTING_INTEGER && value == floor(value));
    if (!typed || !(value >= row->min && value <= row->max)) {
        char given[32];
        snprintf(given, sizeof given, "%.15g", value);
        return setting_refuse(row, given, why);
    }
    put(row, owner, value);
    return true;
}

bool setting_parse(const setting *row, void *owner, const char *text, problem *why) {
    if (row->type == SETTING_CHOICE) {
        for (int k = 0; row->choices[k]; k++) {
            if (strcmp(row->choices[k], text) == 0) {
                put(row, owner, k);
                return true;
            }
        }
    } else if (*text && !text[strspn(text, "0123456789+-.eE")]) {
        char *end;
        double value = strtod(text, &end);
        if (!*end)
            return setting_set(row, owner, value, why);
    }
    char given[80];
    snprintf(given, sizeof given, "\"%.64s\"", text);
    return setting_refuse(row, given, why);
}

void setting_write(const setting *row, const void *owner, buffer *out) {
    double value = setting_get(row, owner);
    if (row->type == SETTING_CHOICE)
        buffer_text(out, row->choices[(int)value]);
    else
        buffer_number(out, value);
}
