// Heights in metres, packed into the integers that images and raw files hold.
#ifndef HEIGHT_ENCODINGS_H
#define HEIGHT_ENCODINGS_H

#include <stdint.h>

// Maps `min` to 0 and `max` to 65535, and clamps heights beyond them. If the two are equal, every
// value is 0.
void heights_to_16_bits(const double *heights, int count, double min, double max, uint16_t *values);

// Writes red, green and blue bytes for each height, in the Terrarium encoding of web maps.
void heights_to_terrarium(const double *heights, int count, uint8_t *pixels);

#endif
