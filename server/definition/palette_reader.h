// A planet's `color` object.
#ifndef PALETTE_READER_H
#define PALETTE_READER_H

#include "server/definition/json_reader.h"
#include "server/terrain/look/palette.h"

extern const setting palette_settings[];

// `json` is the whole planet. Gradients that it leaves out get no stops.
bool palette_read(const cJSON *json, palette *out, problem *why);

// Appends text that differs whenever the palette does.
void palette_describe(const palette *colours, buffer *out);

#endif
