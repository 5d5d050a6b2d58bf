// Gradient noise on the sphere, one octave at a time.
#ifndef NOISE_H
#define NOISE_H

#include "common/shape.h"
#include "server/terrain/core/float3.h"
#include "server/terrain/core/layer.h"

// Enough to halve the longest wavelength down to the finest spacing.
enum { MAX_OCTAVES = 48 };

// A grid carries an octave without aliasing when a lattice cell spans this many spacings.
constexpr double SPACINGS_PER_CELL = 3.0;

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
double octaves_amplitude(const octaves *plan, int depth);

// One octave under each sample of a strip, from -1 to 1 with mean 0, and so without its amplitude.
// It is in the strip's spare array.
const float *noise_under(const octave *o, const strip *samples);

// A sum of octaves at each of some directions, with the wavelength in radii. The caller frees it.
float *noise_field(const pd_vec3 *directions, int count, spectrum first, int octave_count,
                   uint64_t *seed);

// Where a point lies along one axis of the lattice.
typedef struct {
    uint32_t low, high; // hashes of the planes on either side
    float offset;       // from the low plane, 0..1
    float blend;        // the high plane's weight
} lattice_span;

// A direction's coordinate along one axis of the lattice, in fixed point.
PD_INLINE uint32_t lattice_coordinate(const octave *o, int axis, pd_vec3 direction) {
    return pd_low_bits(pd_dot(o->axes[axis], direction) + o->offsets[axis]);
}

// The blend is Perlin's quintic fade.
PD_INLINE lattice_span lattice_span_at(int axis, uint32_t fixed) {
    const uint32_t cell = 1U << NOISE_FRACTION_BITS;
    const uint32_t prime = axis == 0 ? 0x9e3779b1U : axis == 1 ? 0x85ebca77U : 0xc2b2ae3dU;
    float t = (float)(int32_t)(fixed % cell) * (1.0f / (float)cell);
    return (lattice_span){.low = fixed / cell * prime,
                          .high = (fixed + cell) / cell * prime,
                          .offset = t,
                          .blend = t * t * t * (10 + t * (6 * t - 15))};
}

PD_INLINE lattice_span lattice_locate(const octave *o, int axis, pd_vec3 direction) {
    return lattice_span_at(axis, lattice_coordinate(o, axis, direction));
}

// The hash of a corner. `planes` is the XOR of the hashes of its three planes and the salt.
PD_INLINE uint32_t lattice_hash(uint32_t planes) {
    return (planes ^ planes >> 15) * 0x2c1b3c6dU;
}

// One of three overlapping fields of a hash, as a signed number within ±2^31.
PD_INLINE float hash_field(uint32_t hash, int field) {
    return (float)(int32_t)(hash << 8 * field);
}

PD_INLINE float lattice_corner(uint32_t planes, float x, float y, float z) {
    uint32_t hash = lattice_hash(planes);
    return hash_field(hash, 0) * x + hash_field(hash, 1) * y + hash_field(hash, 2) * z;
}

// Raw gradient noise can reach eight times its standard deviation, but almost never nears that. So
// it is limited smoothly to half as much, which it does reach, and bounds are then tight.
PD_INLINE float noise_ease(float raw) {
    float t = pd_clamp(raw, -1, 1);
    return t * (1.5f - 0.5f * t * t);
}

PD_INLINE float3 vector_corner(uint32_t planes) {
    uint32_t hash = lattice_hash(planes);
    return (float3){hash_field(hash, 0), hash_field(hash, 1), hash_field(hash, 2)};
}

PD_INLINE float3 vector_square(uint32_t plane, lattice_span x, lattice_span y) {
    uint32_t low = plane ^ y.low, high = plane ^ y.high;
    return float3_mix(
        float3_mix(vector_corner(low ^ x.low), vector_corner(low ^ x.high), x.blend),
        float3_mix(vector_corner(high ^ x.low), vector_corner(high ^ x.high), x.blend), y.blend);
}

// A smooth random vector, whose components reach the octave's amplitude.
PD_INLINE float3 vector_noise_at(const octave *o, pd_vec3 direction) {
    lattice_span x = lattice_locate(o, 0, direction), y = lattice_locate(o, 1, direction);
    lattice_span z = lattice_locate(o, 2, direction);
    float3 v = float3_mix(vector_square(o->salt ^ z.low, x, y),
                          vector_square(o->salt ^ z.high, x, y), z.blend);
    float scale = o->amplitude * 0x1p-31f;
    return (float3){v.x * scale, v.y * scale, v.z * scale};
}

#endif
