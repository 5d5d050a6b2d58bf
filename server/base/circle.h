// Sines and cosines without libm, whose last bits vary between machines.
#ifndef CIRCLE_H
#define CIRCLE_H

#include "common/vec3.h"

// (cos, sin, 0) of any number of turns. It is the fourth power of a small rotation, whose series is
// short.
static inline pd_vec3 on_circle(double turns) {
    double x = (turns - floor(turns) - 0.5) * PD_PI / 2, c = 1, s = 1;
    for (int n = 16; n > 0; n -= 2) {
        c = 1 - c * (x * x) * (1.0 / (n * (n - 1)));
        s = 1 - s * (x * x) * (1.0 / (n * (n + 1)));
    }
    s *= x;
    double cosine = c * c - s * s, sine = 2 * c * s;
    return (pd_vec3){sine * sine - cosine * cosine, -2 * sine * cosine, 0};
}

// The direction of a latitude and a longitude in degrees.
static inline pd_vec3 on_sphere(double lat, double lon) {
    pd_vec3 north = on_circle(lat / 360), east = on_circle(lon / 360);
    return (pd_vec3){north.x * east.x, north.x * east.y, north.y};
}

#endif
