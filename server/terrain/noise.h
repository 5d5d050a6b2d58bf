// Gradient noise on the sphere, one octave at a time.
#ifndef NOISE_H
#define NOISE_H

#include "common/shape.h"
#include "common/simd.h"
#include "server/terrain/layer.h"

// Enough to halve the longest wavelength down to the finest spacing.
enum { MAX_OCTAVES = 48 };

// A grid carries an octave without aliasing when a lattice cell spans this many spacings.
#define SPACINGS_PER_CELL 3.0

// Lattice coordinates are 32-bit fixed point. They wrap every 16,384 cells, which never shows: the
// lattice is turned at random, so the ground does not meet the same slice of it twice.
enum { NOISE_FRACTION_BITS = 18 };

typedef struct {
    pd_vec3 axes[3];   // of the lattice, turned at random, in cells per planet radius
    double offsets[3]; // a random shift, plus the pd_rounder that leaves fixed point
    uint32_t salt;
    float amplitude;
} octave;

typedef struct {
    octave at[MAX_OCTAVES];
    int first[MAX_DEPTH + 2]; // depth d adds the octaves from first[d] up to first[d + 1]
} octaves;

typedef struct {
    double wavelength, amplitude; // of the first octave: its lattice cell and its peak
    double gain;                  // each octave's amplitude over the one before
} spectrum;

// The octaves down to grid depth `finest`. Each belongs to the first grid whose spacing fits
// `spacings_per_cell` times into its cell.
void octaves_plan(octaves *plan, spectrum first, double spacings_per_cell, pd_shape shape,
                  int finest, uint64_t seed);

// The sum of the amplitudes of the octaves that belong to one depth.
double octaves_reach(const octaves *plan, int depth);

// Adds the octaves that belong to a strip's depth to one of its channels.
void octaves_add(const octaves *plan, const strip *samples, float *channel);

// Where a point lies along one axis of the lattice.
typedef struct {
    uint32_t low, high; // hashes of the planes on either side
    float offset;       // from the low plane, 0..1
    float blend;        // the high plane's weight
} lattice_span;

PD_INLINE lattice_span lattice_locate(pd_vec3 axis, double shift, uint32_t prime,
                                      pd_vec3 direction) {
    const uint32_t cell = 1U << NOISE_FRACTION_BITS;
    uint32_t fixed = pd_low_bits(pd_dot(axis, direction) + shift);
    float t = (float)(int32_t)(fixed % cell) * (1.0f / (float)cell);
    return (lattice_span){fixed / cell * prime, (fixed + cell) / cell * prime, t,
                          t * t * t * (10 + t * (6 * t - 15))};
}

// A corner's gradient is three overlapping fields of its hash, each read as a signed number.
PD_INLINE float lattice_corner(uint32_t planes, float x, float y, float z) {
    uint32_t hash = (planes ^ planes >> 15) * 0x2c1b3c6dU;
    return (float)(int32_t)hash * x + (float)(int32_t)(hash << 8) * y +
           (float)(int32_t)(hash << 16) * z;
}

PD_INLINE float lattice_edge(uint32_t planes, lattice_span x, float y, float z) {
    return pd_mix(lattice_corner(planes ^ x.low, x.offset, y, z),
                  lattice_corner(planes ^ x.high, x.offset - 1, y, z), x.blend);
}

PD_INLINE float lattice_square(uint32_t plane, lattice_span x, lattice_span y, float z) {
    return pd_mix(lattice_edge(plane ^ y.low, x, y.offset, z),
                  lattice_edge(plane ^ y.high, x, y.offset - 1, z), y.blend);
}

// In -1..1, with mean 0. Raw gradient noise has a peak eight times its deviation that it almost
// never nears. Easing it into a limit at half of that gives a peak that is real, and tight bounds.
PD_INLINE float noise_at(const octave *o, pd_vec3 direction) {
    const float limit = 0.75f * 0x1p31f;
    lattice_span x = lattice_locate(o->axes[0], o->offsets[0], 0x9e3779b1U, direction);
    lattice_span y = lattice_locate(o->axes[1], o->offsets[1], 0x85ebca77U, direction);
    lattice_span z = lattice_locate(o->axes[2], o->offsets[2], 0xc2b2ae3dU, direction);
    float raw = pd_mix(lattice_square(o->salt ^ z.low, x, y, z.offset),
                       lattice_square(o->salt ^ z.high, x, y, z.offset - 1), z.blend);
    float t = pd_clamp(raw * (1 / limit), -1, 1);
    return t * (1.5f - 0.5f * t * t);
}

#endif
