#include "server/terrain/core/upsample.h"

#include "common/simd.h"

#include <stddef.h>

// A point query's rows hold no more pairs of samples than this, and get short vectors.
enum { FEW_PAIRS = 4 };

// First down the coarse columns, into one line for each row that falls between coarse rows; then
// along each line. The filter and the first column's parity are constants in each copy of the
// loops. NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_UPSAMPLE(name, type)                                                                \
    PD_INLINE void name##_passes(int margin, int odd, int pairs, upsampling p,                     \
                                 const type *const *coarse, type *const *out, int count,           \
                                 arena *scratch) {                                                 \
        const int lanes = (int)(PD_LANES * sizeof(float) / sizeof(type));                          \
        ptrdiff_t stride = p.from.columns, odd_row = p.strip.j & 1;                                \
        ptrdiff_t start = ((p.strip.j >> 1) - p.from.j) * stride + (p.strip.i >> 1) - p.from.i;    \
        ptrdiff_t line_count = (p.strip.rows + odd_row) / 2,                                       \
                  last_line = p.strip.columns / 2 + 2 * margin + 2;                                \
        ptrdiff_t between =                                                                        \
            line_count ? pd_round_up((int)((line_count - 1) * stride + last_line), lanes) : 0;     \
        type *lines = ARENA_ARRAY(scratch, type, count * between + UPSAMPLE_SLACK);                \
        for (int c = 0; c < count; c++) {                                                          \
            const type *top = coarse[c] + start - margin;                                          \
            for (ptrdiff_t run = 0; run < between; run += lanes) {                                 \
                PD_INDEPENDENT                                                                     \
                for (ptrdiff_t k = 0; k < lanes; k++)                                              \
                    lines[c * between + run + k] =                                                 \
                        UPSAMPLE_MIDPOINT(type, margin, top + run + k, stride);                    \
            }                                                                                      \
        }                                                                                          \
        for (int c = 0; c < count; c++) {                                                          \
            const type *sources[] = {coarse[c] + start, lines + c * between + margin};             \
            type *to = out[c];                                                                     \
            for (ptrdiff_t row = odd_row; row < p.strip.rows + odd_row; row++) {                   \
                const type *line = sources[row & 1] + (row >> 1) * stride;                         \
                for (ptrdiff_t run = 0; 2 * run < p.strip.columns; run += pairs) {                 \
                    PD_INDEPENDENT                                                                 \
                    for (ptrdiff_t k = 0; k < pairs; k++) {                                        \
                        type middle = UPSAMPLE_MIDPOINT(type, margin, line + run + k, 1);          \
                        type kept = line[run + k + odd];                                           \
                        to[2 * (run + k)] = odd ? middle : kept;                                   \
                        to[2 * (run + k) + 1] = odd ? kept : middle;                               \
                    }                                                                              \
                }                                                                                  \
                to += p.strip.columns;                                                             \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    PD_INLINE void name##_aligned(int margin, int pairs, const upsampling *p,                      \
                                  const type *const *coarse, type *const *out, int count,          \
                                  arena *scratch) {                                                \
        if (p->strip.i & 1)                                                                        \
            name##_passes(margin, 1, pairs, *p, coarse, out, count, scratch);                      \
        else                                                                                       \
            name##_passes(margin, 0, pairs, *p, coarse, out, count, scratch);                      \
    }                                                                                              \
                                                                                                   \
    PD_KERNEL(name##_kernel,                                                                       \
              (const upsampling *p, const type *const *coarse, type *const *out, int count,        \
               arena *scratch),                                                                    \
              (p, coarse, out, count, scratch)) {                                                  \
        const int lanes = (int)(PD_LANES * sizeof(float) / sizeof(type));                          \
        if (p->filter == FILTER_WIDE)                                                              \
            name##_aligned(FILTER_WIDE, lanes, p, coarse, out, count, scratch);                    \
        else if (p->strip.columns > 2 * FEW_PAIRS)                                                 \
            name##_aligned(FILTER_NARROW, lanes, p, coarse, out, count, scratch);                  \
        else                                                                                       \
            name##_aligned(FILTER_NARROW, FEW_PAIRS, p, coarse, out, count, scratch);              \
    }                                                                                              \
                                                                                                   \
    void name(const upsampling *plan, const type *const *coarse, type *const *out, int count,      \
              arena *scratch) {                                                                    \
        size_t mark = scratch->used;                                                               \
        name##_kernel(plan, coarse, out, count, scratch);                                          \
        arena_rewind(scratch, mark);                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_UPSAMPLE(upsample_doubles, double)
DEFINE_UPSAMPLE(upsample_floats, float)
