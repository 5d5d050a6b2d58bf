// The water that runs near each sample of a window.
#ifndef CHANNELS_H
#define CHANNELS_H

#include "server/terrain/valleys/valley_plan.h"

// A value for each sample. They are all null if no water is near the window.
typedef struct {
    float *outside;    // metres beyond the water's edge; negative in it, and INFINITY far from it
    float *bank;       // the height of the top of its banks
    float *half_width; // likewise
} channels;

// Leaves out the streams that are narrower than `least_half_width`.
channels channels_near(const valley_plan *plan, window area, float least_half_width,
                       arena *scratch);

#endif
