// Writes JSON text into a buffer, and places the commas. Unlike in cJSON, numbers keep every digit.
//
// Each call takes the key of its value, or null inside an array and at the top.
#ifndef JSON_WRITER_H
#define JSON_WRITER_H

#include "common/box.h"
#include "server/base/buffer.h"

enum { JSON_MAX_DEPTH = 16 };

// A document that tracks which objects and arrays are open. Write values into `text` with the
// functions below. A zeroed writer is empty, and deallocate(text.bytes) releases one.
typedef struct {
    buffer text;
    int depth;
    char closers[JSON_MAX_DEPTH];
} json_writer;

void json_begin_object(json_writer *json, const char *key);
void json_begin_array(json_writer *json, const char *key);

// Closes the innermost open object or array.
void json_end(json_writer *json);

// Copies another writer's finished document into this one, as a value.
void json_embed(json_writer *json, const char *key, const json_writer *value);

// Opens an object or an array without tracking it, for a response that is written over several
// calls. `bracket` is '{' or '[', and closing needs the matching '}' or ']'.
void json_open(buffer *out, const char *key, char bracket);
void json_close(buffer *out, char bracket);

void json_bool(buffer *out, const char *key, bool value);

// NaN is written as null.
void json_number(buffer *out, const char *key, double value);
void json_numbers(buffer *out, const char *key, const double *values, int count);
void json_vec3(buffer *out, const char *key, pd_vec3 value);

// These round to six decimal places, and are far faster. NaN is written as null.
void json_decimal(buffer *out, const char *key, double value);
void json_decimal_vec3(buffer *out, const char *key, pd_vec3 value);

// Writes a box as 3D Tiles does: the centre, then three half axes.
void json_box(buffer *out, const char *key, const pd_box *box);

// These escape the text. Bytes outside printable ASCII become '?', so the JSON is valid whatever a
// client sent.
void json_text(buffer *out, const char *key, const char *text);
[[gnu::format(printf, 3, 4)]] void json_string(buffer *out, const char *key, const char *format,
                                               ...);

// The formatted text must itself be JSON.
[[gnu::format(printf, 3, 4)]] void json_raw(buffer *out, const char *key, const char *format, ...);

#endif
