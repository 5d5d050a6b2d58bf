// A rectangle on the unit sphere that holds a window, for finding what lies near it.
#ifndef WINDOW_BOX_H
#define WINDOW_BOX_H

#include "server/terrain/core/window.h"

typedef struct {
    pd_vec3 centre, axes[2];
    double half[2];
} window_box;

window_box window_box_around(window area, pd_mapping mapping);

// False only if all of the polygon between some directions is further than `margin` from the box.
static inline bool window_box_is_near(const window_box *box, const pd_vec3 *points, int count,
                                      double margin) {
    for (int axis = 0; axis < 2; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int k = 0; k < count; k++) {
            double at = pd_dot(points[k], box->axes[axis]);
            low = at < low ? at : low;
            high = at > high ? at : high;
        }
        if (low > box->half[axis] + margin || high < -box->half[axis] - margin)
            return false;
    }
    // The axes alone cannot tell the far side of the planet from the near one.
    return pd_dot(points[0], box->centre) > -0.5;
}

#endif
