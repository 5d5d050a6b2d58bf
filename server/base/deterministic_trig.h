// Sines, cosines and angles without libm, whose last bits vary between machines.
#ifndef DETERMINISTIC_TRIG_H
#define DETERMINISTIC_TRIG_H

#include "common/simd.h"

enum { COSINE_SERIES_DEGREE = 16, ARCTANGENT_SERIES_DEGREE = 11 };

// Returns (cos, sin, 0) of an angle in turns. It sums the Taylor series for a quarter of the angle,
// which converges quickly, and doubles the angle twice. The angle is offset by half a turn to
// centre it on zero, so the result is negated.
static inline pd_vec3 on_circle(double turns) {
    double x = (turns - floor(turns) - 0.5) * PD_PI / 2, c = 1, s = 1;
    for (int n = COSINE_SERIES_DEGREE; n > 0; n -= 2) {
        c = 1 - c * (x * x) * (1.0 / (n * (n - 1)));
        s = 1 - s * (x * x) * (1.0 / (n * (n + 1)));
    }
    s *= x;
    double cosine = c * c - s * s, sine = 2 * c * s;
    return (pd_vec3){sine * sine - cosine * cosine, -2 * sine * cosine, 0};
}

// Like atan2(y, x), but in turns, from -1/2 to 1/2, and to ten digits. Halving the angle twice
// keeps the series short. It vectorises.
PD_INLINE double turns_of(double x, double y) {
    double abs_x = fabs(x), abs_y = fabs(y), larger = abs_x > abs_y ? abs_x : abs_y;
    double smaller = abs_x > abs_y ? abs_y : abs_x, sum = 0;
    for (int halving = 0; halving < 2; halving++)
        larger += sqrt(larger * larger + smaller * smaller);
    double t = smaller / (larger + 1e-300); // The tiny term avoids 0 / 0 at the origin.
    for (int n = ARCTANGENT_SERIES_DEGREE; n > 0; n -= 2)
        sum = 1.0 / n - t * t * sum;
    double turns = t * sum * (2 / PD_PI);
    turns = abs_x > abs_y ? turns : 0.25 - turns;
    turns = x < 0 ? 0.5 - turns : turns;
    return y < 0 ? -turns : turns;
}

// Fills `out` with points at even steps of longitude on the circle of radius `ring` at height `z`.
// `start` and `step` are in turns.
static inline void along_parallel(double ring, double z, double start, double step, int count,
                                  pd_vec3 *out) {
    pd_vec3 at = pd_scale(on_circle(start), ring), turn = on_circle(step);
    for (int k = 0; k < count; k++) {
        out[k] = (pd_vec3){at.x, at.y, z};
        at = (pd_vec3){at.x * turn.x - at.y * turn.y, at.x * turn.y + at.y * turn.x};
    }
}

// The direction of a latitude and a longitude in degrees.
static inline pd_vec3 on_sphere(double lat, double lon) {
    pd_vec3 north = on_circle(lat / 360), east = on_circle(lon / 360);
    return (pd_vec3){north.x * east.x, north.x * east.y, north.y};
}

#endif
