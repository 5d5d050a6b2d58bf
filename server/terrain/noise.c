#include "server/terrain/simplex.h"

#include "server/base/alloc.h"
#include "server/base/random.h"

#include <assert.h>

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

octave simplex_octave(double wavelength, double amplitude, uint64_t *seed) {
    octave o = random_lattice(1 / wavelength, seed);
    pd_vec3 skew = pd_scale(pd_add(pd_add(o.axes[0], o.axes[1]), o.axes[2]), 1.0 / 3);
    for (int k = 0; k < 3; k++)
        o.axes[k] = pd_add(o.axes[k], skew);
    o.amplitude = (float)amplitude;
    return o;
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

PD_KERNEL(add_octave, (const octave *next, const pd_vec3 *directions, int count, float *sum),
          (next, directions, count, sum)) {
    octave o = *next;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++)
        sum[k] += o.amplitude * noise_at(&o, directions[k]);
}

float *noise_field(const pd_vec3 *directions, int count, spectrum first, int octave_count,
                   uint64_t *seed) {
    float *sum = ALLOCATE(float, count);
    for (int k = 0; k < octave_count; k++) {
        octave next = random_lattice(1 / first.wavelength, seed);
        next.amplitude = (float)first.amplitude;
        add_octave(&next, directions, count, sum);
        first.wavelength /= 2;
        first.amplitude *= first.gain;
    }
    return sum;
}
