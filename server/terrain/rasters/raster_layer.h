// The common part of layers whose relief is stored in pyramids. Each depth replaces what the layer
// gave before with the sheet that suits it, until the finest is held well enough to interpolate.
#ifndef RASTER_LAYER_H
#define RASTER_LAYER_H

#include "server/terrain/core/layer.h"
#include "server/terrain/rasters/pyramid.h"

enum { RASTER_RUN = 8 * PD_LANES };

// The layer's whole relief, as a depth sees it, under at most IMPRINT_RUN directions.
typedef void raster_layer_source(const void *layer, int depth, vectors directions, int count,
                                 float *heights);

// The first member of such a layer, which the functions below can then serve as its own.
typedef struct {
    raster_layer_source *source;
    pd_shape shape;
    bool steered;
    int finest, last_depth;
    double max_displacement[MAX_DEPTH + 1];
} raster_layer;

raster_layer raster_layer_begin(raster_layer_source *source, const layer_context *context);

// Allows for a pyramid that is `extent` metres from top to bottom.
void raster_layer_include(raster_layer *plan, const pyramid *relief, double extent);

void raster_layer_refine(const void *layer, const strip *samples);
double raster_layer_max_displacement(const void *layer, int depth);
int raster_layer_channels(const void *layer, int depth, want wanted);

#endif
