// The part of a URL after its "?".
#ifndef QUERY_STRING_H
#define QUERY_STRING_H

#include "server/producers/resource.h"

enum { MAX_QUERY = 340 };

// False if the text does not fit. A NUL or a broken escape stays as it was written, and so matches
// nothing.
bool percent_decode(const char *text, size_t length, char *out, size_t capacity);

// Into the parameters of the resource's route. Unknown names are skipped, because stock clients add
// their own.
bool query_string_parse(const char *query, resource *r, problem *why);

// The one spelling of a query, which is "" or starts with "?". Unlike in a URL, a name that the
// route does not know is an error.
bool query_string_canonical(const route *one, const char *query, char out[MAX_QUERY], problem *why);

// The decoded value of any parameter. False if it is not there, or does not fit.
bool url_parameter(const char *target, const char *name, char *value, size_t capacity);

// The canonical query string, with its "?", or nothing when all values are the defaults.
void parameters_write(const setting *known, const parameters *values, buffer *out);

#endif
