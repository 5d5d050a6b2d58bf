#include "server/terrain/core/simplex.h"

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
    *plan = (octaves){};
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

double octaves_amplitude(const octaves *plan, int depth) {
    double sum = 0;
    for (int k = plan->first[depth]; k < plan->first[depth + 1]; k++)
        sum += plan->at[k].amplitude;
    return sum;
}

PD_INLINE float lattice_edge(uint32_t planes, lattice_span x, float y, float z) {
    return pd_mix(lattice_corner(planes ^ x.low, x.offset, y, z),
                  lattice_corner(planes ^ x.high, x.offset - 1, y, z), x.blend);
}

PD_INLINE float lattice_square(uint32_t plane, lattice_span x, lattice_span y, float z) {
    return pd_mix(lattice_edge(plane ^ y.low, x, y.offset, z),
                  lattice_edge(plane ^ y.high, x, y.offset - 1, z), y.blend);
}

enum { RUN = 16 * PD_LANES };

// Three short loops overlap better, and need fewer registers, than one long one.
PD_KERNEL(fill_run, (const octave *next, vectors directions, int count, float *out),
          (next, directions, count, out)) {
    const float limit = 0.75f * 0x1p31f; // the raw value that is eased to 1
    octave o = *next;
    uint32_t cell[3][RUN];
    PD_INDEPENDENT
    for (int k = 0; k < count; k++)
        for (int axis = 0; axis < 3; axis++)
            cell[axis][k] = lattice_coordinate(&o, axis, vectors_get(directions, k));
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        lattice_span x = lattice_span_at(0, cell[0][k]), y = lattice_span_at(1, cell[1][k]),
                     z = lattice_span_at(2, cell[2][k]);
        out[k] = pd_mix(lattice_square(o.salt ^ z.low, x, y, z.offset),
                        lattice_square(o.salt ^ z.high, x, y, z.offset - 1), z.blend);
    }
    for (int k = 0; k < count; k++)
        out[k] = noise_ease(out[k] * (1 / limit));
}

const float *noise_under(const octave *o, const strip *samples) {
    for (int start = 0; start < samples->count; start += RUN)
        fill_run(o, vectors_from(samples->direction, start), min_int(samples->count - start, RUN),
                 samples->spare + start);
    return samples->spare;
}

float *noise_field(const pd_vec3 *directions, int count, spectrum first, int octave_count,
                   uint64_t *seed) {
    octave plan[MAX_OCTAVES];
    for (int k = 0; k < octave_count; k++) {
        plan[k] = random_lattice(1 / first.wavelength, seed);
        plan[k].amplitude = (float)first.amplitude;
        first.wavelength /= 2;
        first.amplitude *= first.gain;
    }
    float *sum = ALLOCATE(float, count), noise[RUN];
    double x[RUN], y[RUN], z[RUN];
    for (int start = 0; start < count; start += RUN) {
        int length = min_int(count - start, RUN);
        for (int k = 0; k < length; k++)
            vectors_set((vectors){x, y, z}, k, directions[start + k]);
        for (const octave *o = plan; o < plan + octave_count; o++) {
            fill_run(o, (vectors){x, y, z}, length, noise);
            for (int k = 0; k < length; k++)
                sum[start + k] += o->amplitude * noise[k];
        }
    }
    return sum;
}
