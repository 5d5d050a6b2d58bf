// Reads a palette's gradients, and describes a palette for the planet's fingerprint.
#include "server/definition/palette_reader.h"

#include <stdlib.h>
#include <string.h>

// The gradients come first. A gradient's `min` and `max` bound the positions of its stops.
const setting palette_settings[] = {
    {SETTING(palette, height, SETTING_OTHER), .min = -MAX_HEIGHT, .max = MAX_HEIGHT,
     .unit = "metres"},
    {SETTING(palette, slope, SETTING_OTHER), .min = 0, .max = 90, .unit = "degrees"},
    {SETTING(palette, water, SETTING_OTHER), .min = 0, .max = MAX_HEIGHT, .unit = "metres"},
    {SETTING(palette, rock, SETTING_OTHER), .min = -MAX_HEIGHT, .max = MAX_HEIGHT,
     .unit = "metres"},
    {SETTING(palette, noise, SETTING_NUMBER), .initial = 1, .min = 0, .max = 3},
    {0},
};

enum { RGB_DIGITS = 6, RGBA_DIGITS = 8 };

static bool parse_colour(const char *text, uint32_t *rgba) {
    size_t digits = text && *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != RGB_DIGITS && digits != RGBA_DIGITS) || text[1 + digits])
        return false;
    *rgba = (uint32_t)strtoul(text + 1, nullptr, 16);
    if (digits == RGB_DIGITS)
        *rgba = *rgba << 8 | UINT8_MAX;
    return true;
}

static bool read_stop(const cJSON *pair, const setting *row, gradient *out, problem *why) {
    gradient_stop *stop = &out->stops[out->count];
    if (!cJSON_IsArray(pair) || cJSON_GetArraySize(pair) != 2 || !cJSON_IsNumber(pair->child) ||
        !parse_colour(cJSON_GetStringValue(pair->child->next), &stop->rgba))
        return reader_refuse("", "a pair such as [100, \"#rrggbb\"] or [100, \"#rrggbbaa\"]", pair,
                             why);
    stop->at = pair->child->valuedouble;
    if (stop->at < row->min || stop->at > row->max || (out->count && stop->at <= stop[-1].at))
        return FAIL(why, "must lie after the stop before it, and from %.15g to %.15g (%s)",
                    row->min, row->max, row->unit);
    out->count++;
    return true;
}

static bool read_gradient(const cJSON *list, const setting *row, gradient *out, problem *why) {
    if (!cJSON_IsArray(list) || !list->child || cJSON_GetArraySize(list) > MAX_STOPS)
        return reader_refuse(row->name, "a list of 1 to 32 stops", list, why);
    for (const cJSON *pair = list->child; pair; pair = pair->next)
        if (!read_stop(pair, row, out, why))
            return FAIL_WITHIN(why, "%s[%d]: ", row->name, out->count);
    return true;
}

bool palette_read(const cJSON *json, palette *out, problem *why) {
    settings_reset(palette_settings, out);
    if (!reader_section(json, "color", palette_settings, out, why))
        return false;
    for (const setting *row = palette_settings; row->type == SETTING_OTHER; row++) {
        const cJSON *list = reader_member(reader_member(json, "color"), row->name);
        if (list && !read_gradient(list, row, (gradient *)((char *)out + row->offset), why))
            return FAIL_WITHIN(why, "color.");
    }
    return true;
}

void palette_describe(const palette *colours, buffer *out) {
    buffer_format(out, "\nnoise %a", colours->noise);
    for (const setting *row = palette_settings; row->type == SETTING_OTHER; row++) {
        const gradient *g = (const gradient *)((const char *)colours + row->offset);
        buffer_format(out, "\n%s", row->name);
        for (int k = 0; k < g->count; k++)
            buffer_format(out, " %a %x", g->stops[k].at, g->stops[k].rgba);
    }
}
