// Reads a planet's definition from JSON.
#ifndef DEFINITION_READER_H
#define DEFINITION_READER_H

#include "server/definition/json_reader.h"
#include "server/terrain/planet/definition.h"

// The keys at the top of a definition. Their offsets are into a terrain_definition.
extern const setting planet_settings[];

// Returns one reference to a definition that is resolved and has its version, or null, which may be
// for lack of memory. `path` is that of the file that held the JSON. Whatever the result, `files`
// becomes a list of the files that were read, for the caller to release.
planet_definition *definition_read(const cJSON *json, const char *path, buffer *files,
                                   problem *why);

#endif
