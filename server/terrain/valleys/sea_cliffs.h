// Waves cut a platform into a rugged coast, and leave a cliff behind it.
//
// The cut keeps heights in their order, and its top is the same throughout a river's basin. So all
// that drained still does.
#ifndef SEA_CLIFFS_H
#define SEA_CLIFFS_H

#include "common/simd.h"

// How far above the sea a coast of this relief is cut, in metres.
static inline float sea_cliff_top(float relief) {
    const float per_relief = 0.014f;
    return 1 + per_relief * relief;
}

// `sea_level` may be -INFINITY.
PD_INLINE float sea_cliff_cut(float height, float sea_level, float top) {
    // The cut fades out over these shares of its height: above the platform, and below it.
    const float face = 0.35f, edge = 2;
    const float platform_slope = 0.1f; // over that of the uncut ground
    float above = height - sea_level, size = fabsf(above);
    float cut = pd_clamp(top + (top - size) * (above > 0 ? 1 / face : 1 / edge), 0, size);
    return height - copysignf(cut * (1 - platform_slope) * (1 - 1 / top), above);
}

#endif
