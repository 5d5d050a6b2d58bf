// Simplex noise in space, one octave at a time.
#ifndef SIMPLEX_H
#define SIMPLEX_H

#include "server/terrain/core/noise.h"

// A grid carries an octave without aliasing when its wavelength spans this many spacings.
constexpr double SPACINGS_PER_SIMPLEX = 4.0;

// Takes points in metres. Its axes are skewed, so that cubes of its lattice are six simplices.
octave simplex_octave(double wavelength, double amplitude, uint64_t *seed);

PD_INLINE float simplex_corner(uint32_t planes, float x, float y, float z) {
    float weight = 0.5f - (x * x + y * y + z * z);
    weight = weight > 0 ? weight * weight : 0;
    return weight * weight * lattice_corner(planes, x, y, z);
}

// The corner that is one step along each of the axes chosen.
PD_INLINE float simplex_step(uint32_t salt, const lattice_span s[3], float3 offset, float unskew,
                             bool x, bool y, bool z) {
    uint32_t planes =
        salt ^ (x ? s[0].high : s[0].low) ^ (y ? s[1].high : s[1].low) ^ (z ? s[2].high : s[2].low);
    return simplex_corner(planes, offset.x + (x ? unskew - 1 : unskew),
                          offset.y + (y ? unskew - 1 : unskew),
                          offset.z + (z ? unskew - 1 : unskew));
}

// In -1..1, with mean 0, and eased into its limit as gradient noise is.
PD_INLINE float simplex_at(const octave *o, pd_vec3 point) {
    const float limit = 0.0125f * 0x1p31f, sixth = 1.0f / 6;
    const lattice_span s[] = {lattice_locate(o, 0, point), lattice_locate(o, 1, point),
                              lattice_locate(o, 2, point)};
    float x = s[0].offset, y = s[1].offset, z = s[2].offset, shift = (x + y + z) * sixth;
    float3 offset = {x - shift, y - shift, z - shift};
    // The path to the far corner takes the axes in the order of their offsets.
    bool xy = x >= y, xz = x >= z, yz = y >= z;
    float raw = simplex_step(o->salt, s, offset, 0, false, false, false) +
                simplex_step(o->salt, s, offset, sixth, xy & xz, !xy & yz, !xz & !yz) +
                simplex_step(o->salt, s, offset, 2 * sixth, xy | xz, !xy | yz, !xz | !yz) +
                simplex_step(o->salt, s, offset, 3 * sixth, true, true, true);
    return noise_ease(raw * (1 / limit));
}

#endif
