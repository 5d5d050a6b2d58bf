// Writes JSON text. Whether a value needs a comma is decided from the last byte written.
#include "server/base/json_writer.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

static void begin_value(buffer *out, const char *key) {
    int last = out->size ? out->bytes[out->size - 1] : '[';
    if (last != '[' && last != '{')
        buffer_text(out, ",");
    if (key) {
        buffer_text(out, "\"");
        buffer_text(out, key);
        buffer_text(out, "\":");
    }
}

void json_open(buffer *out, const char *key, char bracket) {
    begin_value(out, key);
    buffer_append(out, &bracket, 1);
}

void json_close(buffer *out, char bracket) {
    buffer_append(out, &bracket, 1);
}

static void begin_nested(json_writer *json, const char *key, char opener, char closer) {
    assert(json->depth < JSON_MAX_DEPTH);
    json->closers[json->depth++] = closer;
    json_open(&json->text, key, opener);
}

void json_begin_object(json_writer *json, const char *key) {
    begin_nested(json, key, '{', '}');
}

void json_begin_array(json_writer *json, const char *key) {
    begin_nested(json, key, '[', ']');
}

void json_end(json_writer *json) {
    assert(json->depth > 0);
    json_close(&json->text, json->closers[--json->depth]);
}

void json_embed(json_writer *json, const char *key, const json_writer *value) {
    assert(value->depth == 0 && value->text.size > 0);
    begin_value(&json->text, key);
    buffer_append(&json->text, value->text.bytes, value->text.size);
}

void json_bool(buffer *out, const char *key, bool value) {
    begin_value(out, key);
    buffer_text(out, value ? "true" : "false");
}

void json_number(buffer *out, const char *key, double value) {
    begin_value(out, key);
    if (isnan(value))
        buffer_text(out, "null");
    else
        buffer_number(out, value);
}

void json_numbers(buffer *out, const char *key, const double *values, int count) {
    json_open(out, key, '[');
    for (int k = 0; k < count; k++)
        json_number(out, nullptr, values[k]);
    json_close(out, ']');
}

void json_vec3(buffer *out, const char *key, pd_vec3 value) {
    json_numbers(out, key, (double[]){value.x, value.y, value.z}, 3);
}

void json_decimal(buffer *out, const char *key, double value) {
    const int places = 6;
    const double largest = 1e12; // buffer_decimal holds at most 18 digits
    if (!(fabs(value) < largest)) {
        json_number(out, key, value);
        return;
    }
    begin_value(out, key);
    buffer_decimal(out, value, places);
}

static void add_components(buffer *out, pd_vec3 value) {
    json_decimal(out, nullptr, value.x);
    json_decimal(out, nullptr, value.y);
    json_decimal(out, nullptr, value.z);
}

void json_decimal_vec3(buffer *out, const char *key, pd_vec3 value) {
    json_open(out, key, '[');
    add_components(out, value);
    json_close(out, ']');
}

void json_box(buffer *out, const char *key, const pd_box *box) {
    json_open(out, key, '[');
    add_components(out, box->centre);
    for (int axis = 0; axis < 3; axis++)
        add_components(out, pd_scale(box->axes[axis], box->half[axis]));
    json_close(out, ']');
}

static void write_string(buffer *out, const char *key, const uint8_t *text, size_t size) {
    begin_value(out, key);
    uint8_t *at = buffer_reserve(out, 2 * size + 2); // the quotes, and an escape for every byte
    *at++ = '"';
    for (size_t k = 0; k < size; k++) {
        if (text[k] == '"' || text[k] == '\\')
            *at++ = '\\';
        *at++ = isprint(text[k]) ? text[k] : '?';
    }
    *at++ = '"';
    out->size = (size_t)(at - out->bytes);
}

void json_text(buffer *out, const char *key, const char *text) {
    write_string(out, key, (const uint8_t *)text, strlen(text));
}

void json_string(buffer *out, const char *key, const char *format, ...) {
    buffer text = {};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);

    write_string(out, key, text.bytes, text.size);
    deallocate(text.bytes);
}

void json_raw(buffer *out, const char *key, const char *format, ...) {
    begin_value(out, key);
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(out, format, arguments);
    va_end(arguments);
}
