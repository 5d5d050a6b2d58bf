#include "server/terrain/rasters/pyramid.h"

#include "server/base/alloc.h"
#include "server/base/deterministic_trig.h"

#include <string.h>

float_raster float_raster_create(int width, int height) {
    float_raster s = {width, height};
    s.values = ALLOCATE(float, float_raster_stride(&s) * (height + 2 * RASTER_BORDER));
    return s;
}

typedef float four __attribute__((vector_size(4 * sizeof(float))));

static inline four spline_weights(float t) {
    const four cubic = {-0.5f, 1.5f, -1.5f, 0.5f}, square = {1, -2.5f, 2, -0.5f};
    return ((cubic * t + square) * t + (four){-0.5f, 0, 0.5f, 0}) * t + (four){0, 1, 0, 0};
}

// Differences from one value keep a level sheet exactly level.
float float_raster_at(const float_raster *s, double right, double down) {
    double x = right * s->width + 0.5, y = down * s->height + 0.5;
    int column = (int)x, row = (int)y;
    const float *first = s->values + row * float_raster_stride(s) + column;
    four across = spline_weights((float)(x - column)), along = spline_weights((float)(y - row));
    four sum = {0};
    float near = first[float_raster_stride(s) + 1];
    for (int k = 0; k < 4; k++) {
        four taps;
        memcpy(&taps, first + k * float_raster_stride(s), sizeof taps);
        sum += (taps - near) * along[k];
    }
    sum *= across;
    return near + ((sum[0] + sum[1]) + (sum[2] + sum[3]));
}

float float_raster_bend(const float_raster *s) {
    float most = 0;
    ptrdiff_t stride = float_raster_stride(s);
    for (int row = 0; row < s->height; row++) {
        for (const float *at = float_raster_row(s, row), *end = at + s->width; at < end; at++) {
            float bend =
                fabsf(at[-1] - 2 * *at + at[1]) + fabsf(at[-stride] - 2 * *at + at[stride]);
            most = bend > most ? bend : most;
        }
    }
    return most;
}

static void join_up(const float_raster *s) {
    for (int k = 0; k < 2 * RASTER_BORDER; k++) {
        int row = k < RASTER_BORDER ? -1 - k : s->height + k - RASTER_BORDER;
        int mirrored = row < 0 ? -1 - row : 2 * s->height - 1 - row;
        const float *from = float_raster_row(s, s->height > 1 ? mirrored : 0);
        for (int column = 0; column < s->width; column++)
            float_raster_row(s, row)[column] = from[(column + s->width / 2) % s->width];
    }
    for (int row = -RASTER_BORDER; row < s->height + RASTER_BORDER; row++) {
        float *values = float_raster_row(s, row);
        for (int k = 0; k < RASTER_BORDER; k++) {
            values[-1 - k] = values[s->width - 1 - k % s->width];
            values[s->width + k] = values[k % s->width];
        }
    }
}

// The four finer cells under a tent, from the one returned.
static int tent_over(int index, int coarse, int fine, float weights[4]) {
    double centre = (index + 0.5) * fine / coarse - 0.5;
    int first = (int)(centre + 1) - 2;
    for (int k = 0; k < 4; k++)
        weights[k] = (float)(2 - fabs(first + k - centre));
    return first;
}

// A cell is NaN only if all under it are.
static float_raster halve(const float_raster *fine) {
    float_raster coarse = float_raster_create((fine->width + 1) / 2, (fine->height + 1) / 2);
    ptrdiff_t stride = float_raster_stride(fine);
    double *sums = ALLOCATE(double, 2 * stride), *shares = sums + stride;
    for (int row = 0; row < coarse.height; row++) {
        float w[4];
        const float *top = float_raster_row(fine, tent_over(row, coarse.height, fine->height, w));
        memset(sums, 0, 2 * (size_t)stride * sizeof *sums);
        for (int k = 0; k < 4; k++) {
            for (ptrdiff_t at = 0; at < stride; at++) {
                float value = top[k * stride + at - RASTER_BORDER];
                sums[at] += isnan(value) ? 0 : (double)w[k] * value;
                shares[at] += isnan(value) ? 0 : w[k];
            }
        }
        for (int column = 0; column < coarse.width; column++) {
            int left = tent_over(column, coarse.width, fine->width, w) + RASTER_BORDER;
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

static void fill_holes(const float_raster *s, const float_raster *coarser) {
    for (int row = 0; row < s->height; row++) {
        float *values = float_raster_row(s, row);
        for (int column = 0; column < s->width; column++)
            if (isnan(values[column]))
                values[column] = coarser ? float_raster_at(coarser, (column + 0.5) / s->width,
                                                           (row + 0.5) / s->height)
                                         : 0;
    }
}

// Cells narrow towards the poles, where a row would alias unless it is blurred to match.
static void blur_narrow_rows(const float_raster *s) {
    double *totals = ALLOCATE(double, 2 * s->width + 1);
    for (int row = 0; row < s->height; row++) {
        double ring = on_circle((row + 0.5) / s->height / 2).y;
        int half = (int)fmin(s->width / (4 * s->height * ring), (s->width - 1) * 0.5);
        float *values = float_raster_row(s, row);
        for (int k = 0; half > 0 && k < 2 * s->width; k++)
            totals[k + 1] = totals[k] + values[(k + s->width - half) % s->width];
        for (int k = 0; half > 0 && k < s->width; k++)
            values[k] = (float)((totals[k + 2 * half + 1] - totals[k]) / (2 * half + 1));
    }
    deallocate(totals);
}

pyramid pyramid_build(float_raster finest, bool globe) {
    pyramid p = {1, {finest}};
    for (float_raster *s = p.levels; s->width > 1 || s->height > 1; s++, p.count++) {
        if (globe)
            join_up(s);
        s[1] = halve(s);
    }
    for (int k = p.count - 1; globe && k >= 0; k--) {
        fill_holes(&p.levels[k], k + 1 < p.count ? &p.levels[k + 1] : NULL);
        if (k > 0)
            blur_narrow_rows(&p.levels[k]);
        join_up(&p.levels[k]);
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
