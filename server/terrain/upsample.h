// Interpolation from one grid to the next finer one, by the six-point Deslauriers-Dubuc filter.
//
// A sample on a grid line depends only on samples along that line, and the filter rounds alike in
// both directions. So two faces agree on their shared edge, although their margins differ.
#ifndef UPSAMPLE_H
#define UPSAMPLE_H

#include "server/terrain/window.h"

// Rows are filtered in whole vectors, so arrays need this many spare entries at their end.
enum { UPSAMPLE_SLACK = 32 };

// However often it is repeated, interpolation strays from the straight line between two samples by
// at most this times the largest second difference near them, for each axis.
#define UPSAMPLE_BULGE 0.27

// Fills `strip`, which is some whole rows of a window. `from` holds at least its window_coarser,
// and `coarse` holds the samples of `from`.
void upsample_doubles(const double *coarse, window from, window strip, double *out, arena *scratch);
void upsample_floats(const float *coarse, window from, window strip, float *out, arena *scratch);

#endif
