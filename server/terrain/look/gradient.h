// Colour gradients: their stops, and the one way in which they are evaluated.
#ifndef GRADIENT_H
#define GRADIENT_H

#include "common/simd.h"

enum { MAX_STOPS = 32 };
enum { RED, GREEN, BLUE, ALPHA, COLOUR_CHANNELS };

typedef struct {
    double at;
    uint32_t rgba; // sRGB, as 0xRRGGBBAA
} gradient_stop;

// The stops ascend strictly. Before the first and after the last, their colours hold.
typedef struct {
    int count;
    gradient_stop stops[MAX_STOPS];
} gradient;

// A gradient as a start and a sum of clamped ramps, which vectorises because it needs no look-up.
// Red, green and blue run to 255, and alpha to 1.
typedef struct {
    int count;
    float start[COLOUR_CHANNELS];
    float shows_from, shows_to; // outside these, it is clear
    struct {
        float from, scale, rise[COLOUR_CHANNELS];
    } ramps[MAX_STOPS];
} ramp_sum;

ramp_sum gradient_to_ramps(const gradient *g);

// The colours at `lanes` inputs, which is a constant of at most PD_LANES.
PD_INLINE void ramp_sum_at(const ramp_sum *sum, const float *input, int lanes,
                           float out[COLOUR_CHANNELS][PD_LANES]) {
    for (int c = 0; c < COLOUR_CHANNELS; c++) {
        PD_INDEPENDENT
        for (int k = 0; k < lanes; k++)
            out[c][k] = sum->start[c];
    }
    for (int r = 0; r < sum->count; r++) {
        PD_INDEPENDENT
        for (int k = 0; k < lanes; k++) {
            float t = pd_clamp((input[k] - sum->ramps[r].from) * sum->ramps[r].scale, 0, 1);
            for (int c = 0; c < COLOUR_CHANNELS; c++)
                out[c][k] += t * sum->ramps[r].rise[c];
        }
    }
}

// The colour at one input.
static inline void ramp_sum_colour(const ramp_sum *sum, float input, float rgba[COLOUR_CHANNELS]) {
    float out[COLOUR_CHANNELS][PD_LANES];
    ramp_sum_at(sum, &input, 1, out);
    for (int c = 0; c < COLOUR_CHANNELS; c++)
        rgba[c] = out[c][0];
}

#endif
