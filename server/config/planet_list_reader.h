// Reads a config's planets.
#ifndef PLANET_LIST_READER_H
#define PLANET_LIST_READER_H

#include "server/config/config.h"

// Loads one planet into the config, unless `out->only` names another. `file` holds the JSON.
bool planet_list_add(const cJSON *json, const char *file, config *out, problem *why);

// Loads each planet of a `planets` list, or the built-in ones if `list` is null.
bool planet_list_read(const cJSON *list, const char *file, config *out, problem *why);

#endif
