// Heights in metres, packed into the numbers that images and raw files hold.
#ifndef HEIGHT_ENCODINGS_H
#define HEIGHT_ENCODINGS_H

#include <stdint.h>

// Maps `min` to 0 and `max` to 65535, and clamps heights beyond them. If the two are equal, every
// value is 0.
void heights_to_16_bits(const double *heights, int count, double min, double max, uint16_t *values);

void heights_to_floats(const double *heights, int count, float *values);

// Raises each water level that lies below the ground to the height of that ground.
void water_raise_to_ground(double *water, const double *heights, int count);

// Writes red, green and blue bytes for each height, in the Terrarium encoding of web maps.
void heights_to_terrarium(const double *heights, int count, uint8_t *pixels);

#endif
