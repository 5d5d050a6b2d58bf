#include "common/simd.h"

static const char *const simd_names[] = {"baseline", "avx2", "avx512"};

pd_simd pd_simd_active;
const float pd_hidden_zero = 0;

static pd_simd best_supported(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        return PD_AVX512;
    if (__builtin_cpu_supports("avx2"))
        return PD_AVX2;
#endif
    return PD_BASELINE;
}

[[gnu::constructor]] static void choose_best(void) {
    pd_simd_active = best_supported();
}

bool pd_simd_cap(const char *name) {
    if (!name || !*name)
        return true;
    for (pd_simd cap = PD_BASELINE; cap <= PD_AVX512; cap++) {
        if (strcmp(name, simd_names[cap]) == 0) {
            pd_simd_active = cap < best_supported() ? cap : best_supported();
            return true;
        }
    }
    return false;
}

const char *pd_simd_name(void) {
    return simd_names[pd_simd_active];
}
