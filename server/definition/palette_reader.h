// A planet's `color` object.
#ifndef PALETTE_READER_H
#define PALETTE_READER_H

#include "server/definition/json_reader.h"
#include "server/terrain/look/palette.h"

extern const setting palette_settings[];

// From a planet's definition. Gradients that it leaves out get no stops.
bool palette_read(const cJSON *json, palette *out, problem *why);

// Text that differs whenever the palette does.
void palette_describe(const palette *colours, buffer *out);

#endif
