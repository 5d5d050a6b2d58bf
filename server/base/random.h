// Seeded pseudo-random numbers that are the same on every machine (SplitMix64).
#ifndef RANDOM_H
#define RANDOM_H

#include "common/vec3.h"

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

// Uniform in [low, high). It uses the top 53 bits, which is what a double holds.
static inline double random_between(uint64_t *state, double low, double high) {
    return low + (high - low) * ((double)(random_next(state) >> 11) * 0x1p-53);
}

constexpr double MIN_BALL_RADIUS_SQUARED = 0.01;

// Uniform within the unit ball, but never near its centre, so that it can be normalised.
static inline pd_vec3 random_in_ball(uint64_t *state) {
    for (;;) {
        pd_vec3 point;
        point.x = random_between(state, -1, 1);
        point.y = random_between(state, -1, 1);
        point.z = random_between(state, -1, 1);
        if (pd_dot(point, point) <= 1 && pd_dot(point, point) > MIN_BALL_RADIUS_SQUARED)
            return point;
    }
}

static inline pd_vec3 random_direction(uint64_t *state) {
    return pd_unit(random_in_ball(state));
}

// A new, unrelated state for each pair of state and name.
static inline uint64_t random_branch(uint64_t state, const char *name) {
    for (; *name; name++)
        state = random_next(&state) ^ (unsigned char)*name;
    return random_next(&state);
}

#endif
