// The common part of layers whose relief is stored in pyramids. Each depth replaces what the layer
// gave before with the sheet that suits it, until the finest is held well enough to interpolate.
#ifndef IMPRINT_H
#define IMPRINT_H

#include "server/terrain/layer.h"
#include "server/terrain/pyramid.h"

enum { IMPRINT_RUN = 8 * PD_LANES };

// The layer's whole relief, as a depth sees it, under at most IMPRINT_RUN directions.
typedef void imprint_source(const void *layer, int depth, vectors directions, int count,
                            float *heights);

// The first member of such a layer, which the functions below can then serve as its own.
typedef struct {
    imprint_source *source;
    pd_shape shape;
    bool steered;
    int finest, last_depth;
    double reach[MAX_DEPTH + 1];
} imprint;

imprint imprint_begin(imprint_source *source, const layer_context *context);

// Allows for a pyramid that is `extent` metres from top to bottom.
void imprint_include(imprint *plan, const pyramid *relief, double extent);

void imprint_refine(const void *layer, const strip *samples);
double imprint_reach(const void *layer, int depth);
int imprint_channels(const void *layer, int depth, want wanted);

#endif
