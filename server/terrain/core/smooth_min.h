// The lesser of two values, with the corner between them rounded.
#ifndef SMOOTH_MIN_H
#define SMOOTH_MIN_H

#include "common/simd.h"

#include <math.h>

// The result lies below the plain minimum by at most this share of `blend`.
constexpr float SMOOTH_MIN_DIP = 0.25f;

// It is the plain minimum where the two differ by `blend` or more.
PD_INLINE float smooth_min(float a, float b, float blend) {
    float overlap = pd_clamp(1 - fabsf(a - b) / blend, 0, 1);
    return (a < b ? a : b) - SMOOTH_MIN_DIP * blend * overlap * overlap;
}

#endif
