// The files that a `heightmap` layer names.
#ifndef CHARTS_H
#define CHARTS_H

#include "server/config/reader.h"
#include "server/terrain/heightmap.h"

// Gives the layer its maps, and folds what they hold into `*digest`.
bool charts_read(const cJSON *definition, source_file holder, heightmap *layer, uint64_t *digest,
                 problem *why);

#endif
