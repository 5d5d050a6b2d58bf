#include "common/shape.h"

enum { STEPS_PER_SPACING = 256, MAX_NEWTON_STEPS = 64 };

// The longest diagonal of a grid cell under any mapping, in nominal spacings.
constexpr double LONGEST_DIAGONAL = 1.85;

constexpr double MAX_STEP_METRES = 1.0;

// The nearest point of the spheroid is (x a²/(s + a² - b²), y likewise, z b²/s) for the one s > 0
// that puts it on the surface. That condition is convex in s, so Newton's method climbs to the
// root from below without overshooting.
pd_geodetic pd_position_to_geodetic(pd_shape shape, pd_vec3 position) {
    const double off_equator = 1e-30; // picks the northern answer where there are two
    double a = shape.radius, b = shape.polar_radius, gap = a * a - b * b;
    double axis_distance = sqrt(position.x * position.x + position.y * position.y);
    double z = fabs(position.z) < off_equator ? off_equator : position.z;

    double s = fmax(a * axis_distance - gap, b * fabs(z));
    for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        double p = a * axis_distance / (s + gap), q = b * z / s;
        double next = s + (p * p + q * q - 1) / (2 * (p * p / (s + gap) + q * q / s));
        if (!(next > s))
            break;
        s = next;
    }
    pd_vec3 normal = {position.x / (s + gap), position.y / (s + gap), z / s};
    return (pd_geodetic){.direction = pd_unit(normal), .height = (s - b * b) * pd_length(normal)};
}

double pd_spacing(pd_shape shape, int depth) {
    return ldexp(PD_PI / 2 * shape.radius, -depth);
}

// The sagitta of an arc is at most its radius times the square of its angle, over 8.
double pd_sag(pd_shape shape, int depth, double height) {
    double angle = LONGEST_DIAGONAL * pd_spacing(shape, depth) / shape.radius;
    double max_curvature_radius = shape.radius * shape.radius / shape.polar_radius;
    return (max_curvature_radius + fmax(height, 0)) * angle * angle / 8;
}

double pd_height_step(pd_shape shape, int depth) {
    return fmin(MAX_STEP_METRES, ldexp(1, ilogb(pd_spacing(shape, depth) / STEPS_PER_SPACING)));
}
