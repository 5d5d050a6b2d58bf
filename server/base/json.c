#include "server/base/json.h"

#include <ctype.h>
#include <stdlib.h>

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
        json_number(out, NULL, values[k]);
    json_close(out, ']');
}

void json_vec3(buffer *out, const char *key, pd_vec3 value) {
    json_numbers(out, key, (double[]){value.x, value.y, value.z}, 3);
}

void json_decimal(buffer *out, const char *key, double value) {
    const int places = 6;
    const double largest = 1e12; // whose digits buffer_decimal can hold
    if (!(fabs(value) < largest)) {
        json_number(out, key, value);
        return;
    }
    begin_value(out, key);
    buffer_decimal(out, value, places);
}

static void add_components(buffer *out, pd_vec3 value) {
    json_decimal(out, NULL, value.x);
    json_decimal(out, NULL, value.y);
    json_decimal(out, NULL, value.z);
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

void json_string(buffer *out, const char *key, const char *format, ...) {
    buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);

    begin_value(out, key);
    buffer_text(out, "\"");
    for (size_t k = 0; k < text.size; k++) {
        uint8_t c = isprint(text.bytes[k]) ? text.bytes[k] : '?';
        if (c == '"' || c == '\\')
            buffer_text(out, "\\");
        buffer_append(out, &c, 1);
    }
    buffer_text(out, "\"");
    deallocate(text.bytes);
}

void json_raw(buffer *out, const char *key, const char *format, ...) {
    begin_value(out, key);
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(out, format, arguments);
    va_end(arguments);
}
