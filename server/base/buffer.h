// Bytes that grow at the end. A zeroed buffer is empty; deallocate(bytes) releases one.
#ifndef BUFFER_H
#define BUFFER_H

#include "server/base/alloc.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} buffer;

// Makes room for `size` more bytes and returns where they go. The caller adds what it used to
// `out->size`.
void *buffer_reserve(buffer *out, size_t size);

// Grows by `size` uninitialised bytes and returns them.
void *buffer_extend(buffer *out, size_t size);

void buffer_append(buffer *out, const void *bytes, size_t size);
void buffer_text(buffer *out, const char *text);

// A NUL follows the text, outside `size`.
[[gnu::format(printf, 2, 3)]] void buffer_format(buffer *out, const char *format, ...);
void buffer_vformat(buffer *out, const char *format, va_list arguments);

// Text that reads back as exactly this double.
void buffer_number(buffer *out, double value);

// A value rounded to at most `places` decimals, ten times faster than printf. Its digits must
// number 18 or fewer.
void buffer_decimal(buffer *out, double value, int places);

// The same, where there is room for MAX_DECIMAL characters. Returns their end.
enum { MAX_DECIMAL = 32 };
char *put_decimal(char *at, double value, int places);

// Appends `byte` until the size is a multiple of four.
void buffer_align(buffer *out, uint8_t byte);

#endif
