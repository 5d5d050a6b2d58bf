#include "server/terrain/upsample.h"

#include "common/simd.h"

#include <stddef.h>

// The value midway between at[0] and at[stride].
#define MIDPOINT(type, at, stride)                                                                 \
    (((at)[0] + (at)[stride]) * (type)(150.0 / 256) +                                              \
     (((at)[-(stride)] + (at)[2 * (stride)]) * (type)(-25.0 / 256) +                               \
      ((at)[-2 * (stride)] + (at)[3 * (stride)]) * (type)(3.0 / 256)))

// First down the coarse columns, into one line for each row that falls between coarse rows; then
// along each line.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_UPSAMPLE(name, type)                                                                \
    PD_KERNEL(name##_kernel,                                                                       \
              (const type *coarse, int width, window strip, type *lines, type *out),               \
              (coarse, width, strip, lines, out)) {                                                \
        const int lanes = (int)(PD_LANES * sizeof(float) / sizeof(type));                          \
        ptrdiff_t stride = width;                                                                  \
        int odd_start = (int)(strip.j & 1);                                                        \
        int between = pd_round_up((strip.rows + odd_start) / 2 * width, lanes);                    \
        PD_INDEPENDENT                                                                             \
        for (int k = 0; k < between; k++)                                                          \
            lines[k] = MIDPOINT(type, coarse + k, stride);                                         \
                                                                                                   \
        ptrdiff_t pairs = pd_round_up((strip.columns + 1) / 2, lanes);                             \
        for (int row = odd_start; row < strip.rows + odd_start; row++, out += strip.columns) {     \
            const type *line = (row & 1 ? lines : coarse) + row / 2 * stride + 2;                  \
            if (strip.i & 1) {                                                                     \
                PD_INDEPENDENT                                                                     \
                for (ptrdiff_t k = 0; k < pairs; k++) {                                            \
                    type middle = MIDPOINT(type, line + k, 1), right = line[k + 1];                \
                    out[2 * k] = middle;                                                           \
                    out[2 * k + 1] = right;                                                        \
                }                                                                                  \
            } else {                                                                               \
                PD_INDEPENDENT                                                                     \
                for (ptrdiff_t k = 0; k < pairs; k++) {                                            \
                    type left = line[k], middle = MIDPOINT(type, line + k, 1);                     \
                    out[2 * k] = left;                                                             \
                    out[2 * k + 1] = middle;                                                       \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    void name(const type *coarse, window from, window strip, type *out, arena *scratch) {          \
        size_t mark = scratch->used;                                                               \
        type *lines =                                                                              \
            ARENA_ARRAY(scratch, type, (strip.rows / 2 + 1) * from.columns + UPSAMPLE_SLACK);      \
        int64_t start = ((strip.j >> 1) - from.j) * from.columns + (strip.i >> 1) - 2 - from.i;    \
        name##_kernel(coarse + start, from.columns, strip, lines, out);                            \
        arena_rewind(scratch, mark);                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_UPSAMPLE(upsample_doubles, double)
DEFINE_UPSAMPLE(upsample_floats, float)
