#include "server/terrain/noise.h"

#include "server/terrain/random.h"

#include <assert.h>

static pd_vec3 random_direction(uint64_t *state) {
    for (;;) {
        pd_vec3 point;
        point.x = random_between(state, -1, 1);
        point.y = random_between(state, -1, 1);
        point.z = random_between(state, -1, 1);
        if (pd_length(point) <= 1 && pd_length(point) > 0.1)
            return pd_unit(point);
    }
}

static octave random_lattice(double cells_per_radius, uint64_t *state) {
    pd_vec3 first = random_direction(state);
    pd_vec3 second = pd_unit(pd_cross(first, random_direction(state)));
    pd_vec3 axes[3] = {first, second, pd_cross(first, second)};
    octave lattice = {.salt = (uint32_t)random_next(state)};
    for (int k = 0; k < 3; k++) {
        lattice.axes[k] = pd_scale(axes[k], cells_per_radius);
        lattice.offsets[k] =
            random_between(state, 0, 1) + pd_rounder(1.0 / (1 << NOISE_FRACTION_BITS));
    }
    return lattice;
}

void octaves_plan(octaves *plan, spectrum first, double spacings_per_cell, pd_shape shape,
                  int finest, uint64_t seed) {
    double cell = first.wavelength, amplitude = first.amplitude;
    int count = 0;
    *plan = (octaves){0};
    for (int depth = BASE_DEPTH; depth <= MAX_DEPTH; depth++) {
        while (depth <= finest && cell >= spacings_per_cell * pd_spacing(shape, depth)) {
            assert(count < MAX_OCTAVES);
            plan->at[count] = random_lattice(shape.radius / cell, &seed);
            plan->at[count++].amplitude = (float)amplitude;
            cell /= 2;
            amplitude *= first.gain;
        }
        plan->first[depth + 1] = count;
    }
}

double octaves_reach(const octaves *plan, int depth) {
    double sum = 0;
    for (int k = plan->first[depth]; k < plan->first[depth + 1]; k++)
        sum += plan->at[k].amplitude;
    return sum;
}

PD_KERNEL(add_octave, (const octave *next, const strip *samples, float *sum),
          (next, samples, sum)) {
    octave o = *next;
    strip s = *samples;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++)
        sum[k] += o.amplitude * noise_at(&o, vectors_get(s.direction, k));
}

void octaves_add(const octaves *plan, const strip *samples, float *channel) {
    for (int k = plan->first[samples->depth]; k < plan->first[samples->depth + 1]; k++)
        add_octave(&plan->at[k], samples, channel);
}
