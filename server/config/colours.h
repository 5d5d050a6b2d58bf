// A planet's `color` object.
#ifndef COLOURS_H
#define COLOURS_H

#include "server/config/reader.h"
#include "server/terrain/palette.h"

extern const setting colour_settings[];

// From a planet's definition. Gradients that it leaves out get no stops.
bool colours_read(const cJSON *definition, palette *out, problem *why);

// Text that differs whenever the palette does.
void colours_describe(const palette *colours, buffer *out);

#endif
