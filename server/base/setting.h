// A setting is declared once, beside the code that uses it. Config files, query strings, error
// messages and planet versions all follow from the declaration.
#ifndef SETTING_H
#define SETTING_H

#include "server/base/buffer.h"
#include "server/base/problem.h"

#include <math.h>

typedef enum {
    SETTING_NUMBER,  // double
    SETTING_INTEGER, // int
    SETTING_CHOICE,  // int or enum: an index into `choices`
    SETTING_OTHER,   // text or a structure, which the table's owner reads by itself
} setting_type;

// The initial value of a setting that is optional, or whose default follows from others. An
// integer holds it as -1.
#define UNSET NAN

// A table of these ends with a null name.
typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): rows are written in this order
    const char *name;
    setting_type type;
    size_t offset; // of the field that holds it
    double initial, min, max;
    const char *unit;           // or null
    const char *const *choices; // ended by null
    bool required;              // of a query parameter
} setting;

// The start of a table row for the field of the same name.
#define SETTING(owner, field, kind) .name = #field, .type = (kind), .offset = offsetof(owner, field)

const setting *setting_find(const setting *table, const char *name);

// Gives every field its initial value.
void settings_reset(const setting *table, void *owner);

// A choice reads as its index, and an unset integer as UNSET.
double setting_get(const setting *row, const void *owner);

// These check the value, and on failure say what is allowed. setting_parse takes a choice by its
// name and a number as decimal text.
bool setting_set(const setting *row, void *owner, double value, problem *why);
bool setting_parse(const setting *row, void *owner, const char *text, problem *why);

// Fails with what is allowed, and what was given instead.
bool setting_refuse(const setting *row, const char *given, problem *why);

// Writes the value as setting_parse reads it.
void setting_write(const setting *row, const void *owner, buffer *out);

#endif
