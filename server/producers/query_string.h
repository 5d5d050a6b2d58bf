// Reads and writes the part of a URL after its "?".
#ifndef QUERY_STRING_H
#define QUERY_STRING_H

#include "server/producers/resource.h"

enum { MAX_QUERY = 340 };

// Returns false if the text does not fit. An escaped NUL or a broken escape stays as it was
// written, and so matches no route or value.
bool percent_decode(const char *text, size_t length, char *out, size_t capacity);

// Reads the parameters of the resource's route into `r->query`. Unknown names are skipped, because
// stock clients add their own.
bool query_string_parse(const char *query, resource *r, problem *why);

// Writes the canonical form of a query, which is "" or starts with "?". Unlike in a URL, a name
// that the route does not know is an error.
bool query_string_canonical(const route *one, const char *query, char out[MAX_QUERY], problem *why);

// Copies the decoded value of any parameter. Returns false if it is absent or does not fit.
bool url_parameter(const char *target, const char *name, char *value, size_t capacity);

// Appends the canonical query string with its "?", or nothing when all values are the defaults.
void parameters_write(const setting *known, const parameters *values, buffer *out);

// Turns each -0 into 0, which is the one difference between values that parameters_write loses.
void parameters_normalise(const setting *known, parameters *values);

#endif
