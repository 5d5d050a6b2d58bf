// Interpolation from one grid to the next finer one, by a Deslauriers-Dubuc filter.
//
// A sample on a grid line depends only on samples along that line, and the filter rounds alike in
// both directions. So two faces agree on their shared edge, although their margins differ.
#ifndef UPSAMPLE_H
#define UPSAMPLE_H

#include "server/terrain/core/window.h"

// Rows are filtered in whole vectors, so arrays need this many spare entries at their end.
enum { UPSAMPLE_SLACK = 32 };

// The filter's margin: how many coarse samples it reads beyond the two that it lies between. The
// wide one keeps waves of three samples from streaking along the grid. The narrow one does as well
// on waves of five, and a point query then needs less than half as many samples.
typedef enum { FILTER_NARROW = 1, FILTER_WIDE = 2 } filter;

// The value midway between at[0] and at[stride].
#define UPSAMPLE_PAIR(at, stride, gap) ((at)[-(gap) * (stride)] + (at)[((gap) + 1) * (stride)])
#define UPSAMPLE_MIDPOINT(type, margin, at, stride)                                                \
    ((margin) == FILTER_NARROW ? UPSAMPLE_PAIR(at, stride, 0) * (type)(9.0 / 16) +                 \
                                     UPSAMPLE_PAIR(at, stride, 1) * (type)(-1.0 / 16)              \
                               : UPSAMPLE_PAIR(at, stride, 0) * (type)(150.0 / 256) +              \
                                     (UPSAMPLE_PAIR(at, stride, 1) * (type)(-25.0 / 256) +         \
                                      UPSAMPLE_PAIR(at, stride, 2) * (type)(3.0 / 256)))

// However often it is repeated, interpolation strays from the straight line between two samples by
// at most this times the largest second difference near them, for each axis.
constexpr double UPSAMPLE_BULGE = 0.27;

// What is left of a second difference after one interpolation, at most.
constexpr double UPSAMPLE_BEND_DECAY = 0.4;

// Interpolating what a layer added can overshoot the peak of its samples. For the sharpest octave
// that a grid carries, the overshoot stays below this factor.
constexpr double UPSAMPLE_OVERSHOOT = 1.25;

// `strip` is some whole rows of a window, and `from` covers it with the filter's margin.
typedef struct {
    filter filter;
    window from, strip;
} upsampling;

// Each fills `count` arrays of the strip from as many of `from`.
void upsample_doubles(const upsampling *plan, const double *const *coarse, double *const *out,
                      int count, arena *scratch);
void upsample_floats(const upsampling *plan, const float *const *coarse, float *const *out,
                     int count, arena *scratch);

#endif
