// A JSON writer that places the commas. Unlike cJSON's, its numbers keep every digit.
//
// Each call takes the key of its value, or NULL inside an array and at the top.
#ifndef JSON_H
#define JSON_H

#include "common/box.h"
#include "server/base/buffer.h"

// `bracket` is '{' or '['. Closing needs the matching '}' or ']'.
void json_open(buffer *out, const char *key, char bracket);
void json_close(buffer *out, char bracket);

// NaN is written as null.
void json_number(buffer *out, const char *key, double value);
void json_numbers(buffer *out, const char *key, const double *values, int count);
void json_vec3(buffer *out, const char *key, pd_vec3 value);

// Rounded to a micrometre, and far faster to write. NaN is written as null.
void json_decimal(buffer *out, const char *key, double value);
void json_decimal_vec3(buffer *out, const char *key, pd_vec3 value);

// As in 3D Tiles: the centre, then three half axes.
void json_box(buffer *out, const char *key, const pd_box *box);

// The formatted text is escaped. Bytes outside ASCII become '?', so the JSON is valid whatever a
// client sent.
__attribute__((format(printf, 3, 4))) void json_string(buffer *out, const char *key,
                                                       const char *format, ...);

// The formatted text must itself be JSON.
__attribute__((format(printf, 3, 4))) void json_raw(buffer *out, const char *key,
                                                    const char *format, ...);

#endif
