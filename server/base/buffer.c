#include "server/base/buffer.h"

#include "server/base/alloc.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SHORT_TEXT = 256, LEAST_CAPACITY = 64 };

void *buffer_reserve(buffer *out, size_t size) {
    if (!out->bytes || out->size + size > out->capacity) {
        size_t capacity = 2 * out->size + (size > LEAST_CAPACITY ? size : LEAST_CAPACITY);
        out->bytes = reallocate(out->bytes, capacity);
        out->capacity = capacity;
    }
    return out->bytes + out->size;
}

void *buffer_extend(buffer *out, size_t size) {
    void *added = buffer_reserve(out, size);
    out->size += size;
    return added;
}

void buffer_append(buffer *out, const void *bytes, size_t size) {
    if (size)
        memcpy(buffer_extend(out, size), bytes, size);
}

void buffer_text(buffer *out, const char *text) {
    buffer_append(out, text, strlen(text));
}

void buffer_vformat(buffer *out, const char *format, va_list arguments) {
    for (size_t room = SHORT_TEXT;;) {
        va_list copy;
        va_copy(copy, arguments);
        size_t length = (size_t)vsnprintf(buffer_reserve(out, room), room, format, copy);
        va_end(copy);
        if (length < room) {
            out->size += length;
            return;
        }
        room = length + 1;
    }
}

void buffer_format(buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(out, format, arguments);
    va_end(arguments);
}

void buffer_number(buffer *out, double value) {
    if (fabs(value) < 1e15 && value == (double)(int64_t)value) {
        buffer_decimal(out, value, 0);
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%.15g", value + 0.0);
    if (strtod(text, nullptr) != value)
        snprintf(text, sizeof text, "%.17g", value);
    buffer_text(out, text);
}

char *put_decimal(char *at, double value, int places) {
    double scale = 1;
    for (int place = 0; place < places; place++)
        scale *= 10;
    uint64_t digits = (uint64_t)(int64_t)(fabs(value) * scale + 0.5);
    for (; places > 0 && digits % 10 == 0; places--)
        digits /= 10;

    char text[2 * MAX_DECIMAL] = "", *end = text + MAX_DECIMAL, *start = end;
    int negative = value < 0 && digits > 0;
    do {
        *--start = (char)('0' + digits % 10);
        digits /= 10;
        if (--places == 0)
            *--start = '.';
    } while (digits > 0 || places >= 0);
    if (negative)
        *--start = '-';
    memcpy(at, start, MAX_DECIMAL);
    return at + (end - start);
}

void buffer_decimal(buffer *out, double value, int places) {
    char *at = buffer_reserve(out, MAX_DECIMAL);
    out->size += (size_t)(put_decimal(at, value, places) - at);
}

void buffer_align(buffer *out, uint8_t byte) {
    while (out->size % 4)
        buffer_append(out, &byte, 1);
}
