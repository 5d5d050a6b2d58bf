// Encodes .ptile: fits a linear predictor to the heights, and deflates its residuals by byte plane.
#include "server/encode/ptile.h"

#include "common/simd.h"
#include "server/base/deflate.h"

enum { N = PD_PTILE_WEIGHTS, FIT_STRIDE = 8 };

// Gives each height as a number of steps above the first.
PD_KERNEL(to_offsets, (const double *heights, double step, uint32_t *offsets),
          (heights, step, offsets)) {
    uint32_t base = pd_low_bits(heights[0] + pd_rounder(step));
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        offsets[k] = pd_low_bits(heights[k] + pd_rounder(step)) - base;
}

// Sums the predictor's normal equations over a sparse grid of samples. Column N is the target.
PD_KERNEL(gather_equations, (const uint32_t *offsets, double (*sums)[N + 1]), (offsets, sums)) {
    double local[N][N + 1] = {{0}};
    for (int row = FIT_STRIDE / 2; row < PD_TILE_SIDE; row += FIT_STRIDE) {
        for (int column = FIT_STRIDE / 2 + row / FIT_STRIDE % 2; column < PD_TILE_SIDE;
             column += FIT_STRIDE - 1) {
            const uint32_t *sample = &offsets[row * PD_TILE_SIDE + column];
            double terms[N + 1];
            for (int k = 0; k <= N; k++)
                terms[k] = (int32_t)(sample[k < N ? -pd_ptile_tap(k) : 0] - sample[-1]);
            for (int a = 0; a < N; a++)
                for (int b = 0; b <= N; b++)
                    local[a][b] += terms[a] * terms[b];
        }
    }
    memcpy(sums, local, sizeof local);
}

// Solves the least-squares problem. Weights are rounded during back substitution, so that each
// makes up for the rounding of those found before it.
static void fit_weights(const uint32_t *offsets, int16_t *weights) {
    const double unit = 1 << PD_PTILE_WEIGHT_BITS;
    const double ridge = 1e-12; // regularisation, which keeps flat ground and planes solvable
    double m[N][N + 1];
    gather_equations(offsets, m);
    for (int k = 0; k < N; k++)
        m[k][k] += 1 + m[k][k] * ridge;
    for (int pivot = 0; pivot < N; pivot++)
        for (int row = pivot + 1; row < N; row++)
            for (int k = N; k >= pivot; k--)
                m[row][k] -= m[pivot][k] * m[row][pivot] / m[pivot][pivot];
    for (int row = N - 1; row >= 0; row--) {
        for (int k = row + 1; k < N; k++)
            m[row][N] -= m[row][k] * weights[k] / unit;
        float weight = (float)(m[row][N] / m[row][row] * unit);
        weights[row] = (int16_t)lrintf(pd_clamp(weight, INT16_MIN, INT16_MAX));
    }
}

PD_INLINE uint32_t zigzag(uint32_t residual) {
    return residual << 1 ^ (uint32_t)((int32_t)residual >> 31);
}

// Also sets the header's `planes` to the number of bytes that the largest residual needs.
PD_KERNEL(to_residuals, (const uint32_t *offsets, pd_ptile_header *header, uint32_t *residuals),
          (offsets, header, residuals)) {
    pd_ptile_header h = *header;
    PD_INDEPENDENT
    for (int k = 2 * PD_TILE_SIDE + 2; k < PD_TILE_SAMPLES; k++)
        residuals[k] =
            zigzag(offsets[k] - pd_ptile_predict(pd_ptile_weigh_above(&offsets[k], h.weights),
                                                 offsets[k - 2], offsets[k - 1], h.weights));
    for (int row = 0; row < PD_TILE_SIDE; row++) {
        for (int column = 0; column < (row < 2 ? PD_TILE_SIDE : 2); column++) {
            int k = row * PD_TILE_SIDE + column;
            residuals[k] = zigzag(offsets[k] - pd_ptile_predict_border(&offsets[k], column, row));
        }
    }
    uint32_t bits = 0;
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        bits |= residuals[k];
    for (header->planes = 1; bits > UINT8_MAX; bits >>= 8)
        header->planes++;
}

PD_KERNEL(to_plane, (const uint32_t *residuals, int plane, uint8_t *bytes),
          (residuals, plane, bytes)) {
    PD_INDEPENDENT
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        bytes[k] = (uint8_t)(residuals[k] >> 8 * plane);
}

void ptile_encode(pd_tile tile, const double *heights, double step, buffer *out, arena *scratch) {
    pd_ptile_header header = {.magic = {'P', 'T', 'I', 'L'},
                              .version = PD_PTILE_VERSION,
                              .face = (uint8_t)tile.face,
                              .level = (uint8_t)tile.level,
                              .x = (uint32_t)tile.x,
                              .y = (uint32_t)tile.y,
                              .step = step,
                              .base = (int64_t)(heights[0] / step)};
    uint32_t *offsets = ARENA_ARRAY(scratch, uint32_t, PD_TILE_SAMPLES);
    uint32_t *residuals = ARENA_ARRAY(scratch, uint32_t, PD_TILE_SAMPLES);
    to_offsets(heights, step, offsets);
    fit_weights(offsets, header.weights);
    to_residuals(offsets, &header, residuals);

    uint8_t *planes = (uint8_t *)offsets;
    size_t size = 0;
    for (int plane = 0; plane < header.planes; plane++, size += PD_TILE_SAMPLES)
        to_plane(residuals, plane, planes + size);
    buffer_append(out, &header, sizeof header);
    deflate_zlib(planes, size, DEFLATE_NOISE, out, scratch);
}
