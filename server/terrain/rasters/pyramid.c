// Samples rasters of floats, and builds their pyramids.
#include "server/terrain/rasters/pyramid.h"

#include "server/base/alloc.h"
#include "server/base/deterministic_trig.h"

#include <string.h>

float_raster float_raster_create(int width, int height) {
    float_raster raster = {.width = width, .height = height};
    raster.values = ALLOCATE(float, float_raster_stride(&raster) * (height + 2 * RASTER_BORDER));
    return raster;
}

typedef float float4 [[gnu::vector_size(4 * sizeof(float))]];

// The Catmull-Rom weights of four values, for a point at `t` between the middle two.
static inline float4 spline_weights(float t) {
    const float4 cubic = {-0.5f, 1.5f, -1.5f, 0.5f}, square = {1, -2.5f, 2, -0.5f};
    return ((cubic * t + square) * t + (float4){-0.5f, 0, 0.5f, 0}) * t + (float4){0, 1, 0, 0};
}

// It interpolates differences from one of the values, so that a level raster stays exactly level.
float float_raster_at(const float_raster *raster, double right, double down) {
    double x = right * raster->width + 0.5, y = down * raster->height + 0.5;
    int column = (int)x, row = (int)y;
    const float *first = raster->values + row * float_raster_stride(raster) + column;
    float4 across = spline_weights((float)(x - column)), along = spline_weights((float)(y - row));
    float4 sum = {};
    float near = first[float_raster_stride(raster) + 1];
    for (int k = 0; k < 4; k++) {
        float4 taps;
        memcpy(&taps, first + k * float_raster_stride(raster), sizeof taps);
        sum += (taps - near) * along[k];
    }
    sum *= across;
    return near + ((sum[0] + sum[1]) + (sum[2] + sum[3]));
}

float float_raster_largest(const float_raster *raster) {
    float most = 0;
    for (int row = 0; row < raster->height; row++)
        for (const float *at = float_raster_row(raster, row), *end = at + raster->width; at < end;
             at++)
            most = fabsf(*at) > most ? fabsf(*at) : most;
    return most;
}

float float_raster_bend(const float_raster *raster) {
    float most = 0;
    ptrdiff_t stride = float_raster_stride(raster);
    for (int row = 0; row < raster->height; row++) {
        for (const float *at = float_raster_row(raster, row), *end = at + raster->width; at < end;
             at++) {
            float bend =
                fabsf(at[-1] - 2 * *at + at[1]) + fabsf(at[-stride] - 2 * *at + at[stride]);
            most = bend > most ? bend : most;
        }
    }
    return most;
}

// Fills a globe's border with the cells across each pole, and those across the opposite side.
static void wrap_border(const float_raster *raster) {
    for (int k = 0; k < 2 * RASTER_BORDER; k++) {
        int row = k < RASTER_BORDER ? -1 - k : raster->height + k - RASTER_BORDER;
        int mirrored = row < 0 ? -1 - row : 2 * raster->height - 1 - row;
        const float *from = float_raster_row(raster, raster->height > 1 ? mirrored : 0);
        for (int column = 0; column < raster->width; column++)
            float_raster_row(raster, row)[column] =
                from[(column + raster->width / 2) % raster->width];
    }
    for (int row = -RASTER_BORDER; row < raster->height + RASTER_BORDER; row++) {
        float *values = float_raster_row(raster, row);
        for (int k = 0; k < RASTER_BORDER; k++) {
            values[-1 - k] = values[raster->width - 1 - k % raster->width];
            values[raster->width + k] = values[k % raster->width];
        }
    }
}

// Gives the tent filter's weights for the four fine cells under a coarse one, and returns the index
// of the first. `coarse` and `fine` are the counts of cells.
static int tent_weights(int index, int coarse, int fine, float weights[4]) {
    double centre = (index + 0.5) * fine / coarse - 0.5;
    int first = (int)(centre + 1) - 2;
    for (int k = 0; k < 4; k++)
        weights[k] = (float)(2 - fabs(first + k - centre));
    return first;
}

// The next coarser level. A cell is NaN only if all the cells under it are.
static float_raster halve(const float_raster *fine) {
    float_raster coarse = float_raster_create((fine->width + 1) / 2, (fine->height + 1) / 2);
    ptrdiff_t stride = float_raster_stride(fine);
    double *sums = ALLOCATE(double, 2 * stride), *shares = sums + stride;
    for (int row = 0; row < coarse.height; row++) {
        float w[4];
        const float *top =
            float_raster_row(fine, tent_weights(row, coarse.height, fine->height, w));
        memset(sums, 0, 2 * (size_t)stride * sizeof *sums);
        for (int k = 0; k < 4; k++) {
            for (ptrdiff_t at = 0; at < stride; at++) {
                float value = top[k * stride + at - RASTER_BORDER];
                sums[at] += isnan(value) ? 0 : (double)w[k] * value;
                shares[at] += isnan(value) ? 0 : w[k];
            }
        }
        for (int column = 0; column < coarse.width; column++) {
            int left = tent_weights(column, coarse.width, fine->width, w) + RASTER_BORDER;
            double sum = 0, share = 0;
            for (int k = 0; k < 4; k++) {
                sum += w[k] * sums[left + k];
                share += w[k] * shares[left + k];
            }
            float_raster_row(&coarse, row)[column] = (float)(sum / share);
        }
    }
    deallocate(sums);
    return coarse;
}

// Replaces each NaN with the coarser level's value there, or with 0 if `coarser` is null.
static void fill_holes(const float_raster *raster, const float_raster *coarser) {
    for (int row = 0; row < raster->height; row++) {
        float *values = float_raster_row(raster, row);
        for (int column = 0; column < raster->width; column++)
            if (isnan(values[column]))
                values[column] = coarser ? float_raster_at(coarser, (column + 0.5) / raster->width,
                                                           (row + 0.5) / raster->height)
                                         : 0;
    }
}

// Cells narrow towards the poles, where a row would alias unless it is blurred to match.
static void blur_narrow_rows(const float_raster *raster) {
    double *totals = ALLOCATE(double, 2 * raster->width + 1);
    for (int row = 0; row < raster->height; row++) {
        double ring = on_circle((row + 0.5) / raster->height / 2).y;
        // Half of the box filter's width, in cells.
        int half =
            (int)fmin(raster->width / (4 * raster->height * ring), (raster->width - 1) * 0.5);
        if (half == 0)
            continue;
        float *values = float_raster_row(raster, row);
        for (int k = 0; k < 2 * raster->width; k++)
            totals[k + 1] = totals[k] + values[(k + raster->width - half) % raster->width];
        for (int k = 0; k < raster->width; k++)
            values[k] = (float)((totals[k + 2 * half + 1] - totals[k]) / (2 * half + 1));
    }
    deallocate(totals);
}

pyramid pyramid_build(float_raster finest, bool globe) {
    pyramid p = {.count = 1};
    p.levels[0] = finest;
    for (float_raster *raster = p.levels; raster->width > 1 || raster->height > 1;
         raster++, p.count++) {
        if (globe)
            wrap_border(raster);
        raster[1] = halve(raster);
    }
    if (!globe)
        return p;
    for (int k = p.count - 1; k >= 0; k--) {
        fill_holes(&p.levels[k], k + 1 < p.count ? &p.levels[k + 1] : nullptr);
        if (k > 0)
            blur_narrow_rows(&p.levels[k]);
        wrap_border(&p.levels[k]);
    }
    return p;
}

void pyramid_destroy(pyramid *p) {
    for (int k = 0; k < p->count; k++)
        deallocate(p->levels[k].values);
}

int pyramid_level(const pyramid *p, double cells) {
    int level = 0;
    while (level < p->count && p->levels[level].height > cells)
        level++;
    return level;
}
