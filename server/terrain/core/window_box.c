#include "server/terrain/core/window_box.h"

// A window is measured at its corners, and also between them if it is more than this share of a
// face.
constexpr double LARGE_SHARE = 1.0 / 64;
// Its sides curve between those points by less than this times the square of their distance.
constexpr double BULGE = 0.25;

window_box window_box_around(window area, pd_mapping mapping) {
    if (window_samples(area) == 1)
        area.columns = 2;
    int steps = max_int(area.columns, area.rows) > ldexp(LARGE_SHARE, area.depth) ? 2 : 1,
        count = 0;
    pd_vec3 points[9], sum = {};
    for (int row = 0; row <= steps; row++) {
        for (int column = 0; column <= steps; column++) {
            points[count] = window_direction(area, mapping, column * (area.columns - 1) / steps,
                                             row * (area.rows - 1) / steps);
            sum = pd_add(sum, points[count++]);
        }
    }
    window_box box = {.centre = pd_unit(sum)};
    pd_vec3 longer =
        pd_sub(points[area.columns >= area.rows ? steps : count - 1 - steps], points[0]);
    box.axes[1] = pd_unit(pd_cross(box.centre, longer));
    box.axes[0] = pd_cross(box.axes[1], box.centre);
    double bulge = BULGE * pd_dot(longer, longer) / (steps * steps);
    for (int axis = 0; axis < 2; axis++) {
        for (int k = 0; k < count; k++) {
            double extent = fabs(pd_dot(points[k], box.axes[axis])) + bulge;
            box.half[axis] = extent > box.half[axis] ? extent : box.half[axis];
        }
    }
    return box;
}
