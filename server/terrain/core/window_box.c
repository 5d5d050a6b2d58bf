#include "server/terrain/core/window_box.h"

// The sides of a window curve between the points that are measured, by less than this share of it.
constexpr double BULGE = 0.04;

window_box window_box_around(window area, pd_mapping mapping) {
    pd_vec3 points[3][3];
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            points[row][column] = window_direction(area, mapping, column * (area.columns - 1) / 2,
                                                   row * (area.rows - 1) / 2);
    window_box box = {.centre = points[1][1]};
    pd_vec3 longer = area.columns >= area.rows ? pd_sub(points[1][2], points[1][0])
                                               : pd_sub(points[2][1], points[0][1]);
    if (window_samples(area) == 1)
        longer = pd_sub(window_direction(window_grow(area, 1), mapping, 0, 1), box.centre);
    box.axes[1] = pd_unit(pd_cross(box.centre, longer));
    box.axes[0] = pd_cross(box.axes[1], box.centre);
    for (int axis = 0; axis < 2; axis++)
        for (int k = 0; k < 9; k++)
            box.half[axis] =
                fmax(box.half[axis], fabs(pd_dot(points[k / 3][k % 3], box.axes[axis])));
    double longest = fmax(box.half[0], box.half[1]);
    for (int axis = 0; axis < 2; axis++)
        box.half[axis] += BULGE * longest * sqrt(longest);
    return box;
}
