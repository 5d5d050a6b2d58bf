// Kernels: plain loops, written once, compiled for each instruction set and chosen at run time.
//
// A kernel must round alike at every width: no fused multiply-add (the build turns contraction
// off), no floating-point sums across lanes, and no libm beyond sqrt and fabs. On arm64 the
// baseline is NEON.
#ifndef PD_SIMD_H
#define PD_SIMD_H

#include "common/vec3.h"

#include <stdint.h>
#include <string.h>

typedef enum { PD_BASELINE, PD_AVX2, PD_AVX512 } pd_simd;

// The widest vector holds this many floats. A loop whose count is a multiple has no scalar tail.
enum { PD_LANES = 16 };

// The instruction set in use: the CPU's best, unless capped.
extern pd_simd pd_simd_active;

// A count that is a multiple of this has no scalar tail in the instruction set in use.
static inline int pd_simd_lanes(void) {
    return pd_simd_active == PD_AVX512 ? PD_LANES : PD_LANES / 2;
}

// Caps the instruction set at "baseline", "avx2" or "avx512"; false for any other name. Null and
// "" cap nothing. Call it before other threads start.
bool pd_simd_cap(const char *name);

const char *pd_simd_name(void);

// For a kernel's helpers, which are only vectorised when they are inlined.
#define PD_INLINE [[gnu::always_inline]] static inline

// Put before a loop in which no iteration reads what another writes.
#ifdef __clang__
#define PD_INDEPENDENT _Pragma("clang loop vectorize(assume_safety) interleave_count(1)")
#else
#define PD_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

// Defines `static void name parameters`, whose body follows. `arguments` repeats their names.
// NOLINTBEGIN(bugprone-macro-parentheses)
#ifdef __x86_64__
#define PD_KERNEL(name, parameters, arguments)                                                     \
    PD_INLINE void name##_body parameters;                                                         \
    [[gnu::target("avx512f,avx512dq,avx512bw,avx512vl")]] static void name##_avx512 parameters {   \
        name##_body arguments;                                                                     \
    }                                                                                              \
    [[gnu::target("avx2")]] static void name##_avx2 parameters {                                   \
        name##_body arguments;                                                                     \
    }                                                                                              \
    [[gnu::noinline]] static void name##_baseline parameters {                                     \
        name##_body arguments;                                                                     \
    }                                                                                              \
    static void name parameters {                                                                  \
        if (pd_simd_active == PD_AVX512)                                                           \
            name##_avx512 arguments;                                                               \
        else if (pd_simd_active == PD_AVX2)                                                        \
            name##_avx2 arguments;                                                                 \
        else                                                                                       \
            name##_baseline arguments;                                                             \
    }                                                                                              \
    PD_INLINE void name##_body parameters
#else
#define PD_KERNEL(name, parameters, arguments) static void name parameters
#endif
// NOLINTEND(bugprone-macro-parentheses)

// `multiple` must be a power of two.
PD_INLINE int pd_round_up(int count, int multiple) {
    return (count + multiple - 1) & -multiple;
}

// Adding this to a double below 2^51 units rounds it to whole units, and leaves their number in
// the low bits of the sum. `unit` is a power of two. Unlike floor or a cast, that is one vector
// instruction on every CPU.
PD_INLINE double pd_rounder(double unit) {
    return 0x1.8p52 * unit;
}

// Rounds each component to a multiple of `unit`, a power of two.
PD_INLINE pd_vec3 pd_round_to(pd_vec3 v, double unit) {
    pd_vec3 rounder = pd_scale((pd_vec3){1, 1, 1}, pd_rounder(unit));
    return pd_sub(pd_add(v, rounder), rounder);
}

// The low 32 bits of a double's representation, where adding pd_rounder leaves the whole number.
PD_INLINE uint32_t pd_low_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint32_t)bits;
}

// A zero that is defined in another file, so that adding it makes a limit non-constant. With
// constant limits, gcc clamps by comparing and blending, and not by the vector minimum and maximum.
extern const float pd_hidden_zero;

// Unlike fmaxf and fminf, these vectorise. NaN becomes the limit.
PD_INLINE float pd_at_least(float value, float low) {
    low += pd_hidden_zero;
    return value > low ? value : low;
}

PD_INLINE float pd_at_most(float value, float high) {
    high += pd_hidden_zero;
    return value < high ? value : high;
}

// NaN becomes `low`.
PD_INLINE float pd_clamp(float value, float low, float high) {
    return pd_at_most(pd_at_least(value, low), high);
}

// Linear interpolation: a at t = 0, and b at t = 1.
PD_INLINE float pd_mix(float a, float b, float t) {
    return a + (b - a) * t;
}

// Eases from 0 to 1 as t does, and holds those values outside.
PD_INLINE float pd_smoothstep(float t) {
    float inside = pd_clamp(t, 0, 1);
    return inside * inside * (3 - 2 * inside);
}

#endif
