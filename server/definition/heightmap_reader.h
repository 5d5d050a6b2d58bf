// The files that a `heightmap` layer names.
#ifndef HEIGHTMAP_READER_H
#define HEIGHTMAP_READER_H

#include "server/definition/json_reader.h"
#include "server/terrain/layers/heightmap.h"

// Gives the layer its maps, and folds what they hold into `*digest`.
bool heightmap_read(const cJSON *json, source_file holder, heightmap_settings *layer,
                    uint64_t *digest, problem *why);

#endif
