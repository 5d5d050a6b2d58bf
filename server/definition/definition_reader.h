// Reads a planet's definition from JSON.
#ifndef DEFINITION_READER_H
#define DEFINITION_READER_H

#include "server/definition/json_reader.h"
#include "server/terrain/planet/definition.h"

// The keys at the top of a definition. Their offsets are into a terrain_definition.
extern const setting planet_settings[];

// Returns one reference to a definition that is resolved and has its version, or null. The files
// that it names are added to the holder's list, whatever the result.
planet_definition *definition_read(const cJSON *json, source_file holder, problem *why);

#endif
