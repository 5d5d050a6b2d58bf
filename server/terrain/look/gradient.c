#include "server/terrain/look/gradient.h"

constexpr double NARROWEST_RAMP = 1e-9;

static float channel_of(uint32_t rgba, int channel) {
    return (float)(rgba >> 8 * (ALPHA - channel) & UINT8_MAX) / (channel == ALPHA ? 255.0f : 1);
}

ramp_sum gradient_to_ramps(const gradient *g) {
    ramp_sum sum = {.count = g->count - 1, .shows_from = -INFINITY, .shows_to = INFINITY};
    for (int c = 0; c < COLOUR_CHANNELS; c++)
        sum.start[c] = channel_of(g->stops[0].rgba, c);
    for (int k = 0; k < sum.count; k++) {
        const gradient_stop *a = &g->stops[k], *b = a + 1;
        sum.ramps[k].from = (float)a->at;
        sum.ramps[k].scale = (float)(1 / fmax(b->at - a->at, NARROWEST_RAMP));
        for (int c = 0; c < COLOUR_CHANNELS; c++)
            sum.ramps[k].rise[c] = channel_of(b->rgba, c) - channel_of(a->rgba, c);
        if (k == 0 && channel_of(a->rgba, ALPHA) == 0)
            sum.shows_from = (float)a->at;
        if (k == sum.count - 1 && channel_of(b->rgba, ALPHA) == 0)
            sum.shows_to = (float)b->at;
    }
    return sum;
}
