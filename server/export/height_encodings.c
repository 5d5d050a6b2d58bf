// Packs heights into 16 bits, into floats, or into Terrarium's 24 bits.
#include "server/export/height_encodings.h"

#include "common/simd.h"

constexpr double TERRARIUM_OFFSET = 32768.0; // code 0 stands for this many metres below height 0
enum { TERRARIUM_STEPS_PER_METRE = 256, TERRARIUM_MAX_CODE = 0xffffff };

PD_KERNEL(to_16_bits,
          (const double *heights, int count, double min, double scale, uint16_t *values),
          (heights, count, min, scale, values)) {
    for (int k = 0; k < count; k++) {
        double value = (heights[k] - min) * scale + 0.5;
        value = value > 0 ? value : 0;
        values[k] = (uint16_t)(int32_t)(value < UINT16_MAX ? value : UINT16_MAX);
    }
}

void heights_to_16_bits(const double *heights, int count, double min, double max,
                        uint16_t *values) {
    to_16_bits(heights, count, min, min < max ? UINT16_MAX / (max - min) : 0, values);
}

void heights_to_floats(const double *heights, int count, float *values) {
    for (int k = 0; k < count; k++)
        values[k] = (float)heights[k];
}

void water_raise_to_ground(double *water, const double *heights, int count) {
    for (int k = 0; k < count; k++)
        water[k] = water[k] > heights[k] ? water[k] : heights[k];
}

void heights_to_terrarium(const double *heights, int count, uint8_t *pixels) {
    for (int k = 0; k < count; k++) {
        double steps = (heights[k] + TERRARIUM_OFFSET) * TERRARIUM_STEPS_PER_METRE + 0.5;
        uint32_t code = steps < 0                    ? 0
                        : steps > TERRARIUM_MAX_CODE ? TERRARIUM_MAX_CODE
                                                     : (uint32_t)steps;
        for (int channel = 0; channel < 3; channel++)
            pixels[3 * k + channel] = (uint8_t)(code >> 8 * (2 - channel));
    }
}
