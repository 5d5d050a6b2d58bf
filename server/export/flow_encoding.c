#include "server/export/flow_encoding.h"

constexpr double LEAST_FLOW = 0.001; // cubic metres a second
// The ratio between two codes is the square of this, which is 10 to the power of 9 / 508.
constexpr double HALF_STEP = 1.0416373294417085;

// It counts the steps, because the last bits of libm's logarithm vary by machine.
uint8_t flow_to_byte(float flow) {
    if (flow <= 0)
        return 0;
    uint8_t code = 1;
    double limit = LEAST_FLOW * HALF_STEP;
    for (; code < UINT8_MAX && flow > limit; code++)
        limit *= HALF_STEP * HALF_STEP;
    return code;
}
