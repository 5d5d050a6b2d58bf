// Writes .ptile. The format and its decoder are in common/ptile.h.
#ifndef ENCODE_PTILE_H
#define ENCODE_PTILE_H

#include "common/ptile.h"
#include "server/base/arena.h"
#include "server/base/buffer.h"

// The heights are whole multiples of `step`, and within 2^31 steps of the first.
void ptile_encode(pd_tile tile, const double *heights, double step, buffer *out, arena *scratch);

#endif
