// The common part of layers whose relief is stored in pyramids. Each depth replaces what the layer
// gave before with the level that suits it, until the grid is fine enough for interpolation to do
// the rest.
#ifndef RASTER_LAYER_H
#define RASTER_LAYER_H

#include "server/terrain/core/layer.h"
#include "server/terrain/rasters/pyramid.h"

enum { RASTER_RUN = 8 * PD_LANES };

// Gives the layer's whole relief, as a depth sees it, under at most RASTER_RUN directions.
typedef void raster_layer_source(const void *layer, int depth, vectors directions, int count,
                                 float *heights);

// Make this the first member of the layer's state. The last three functions below can then go
// straight into its layer_type.
typedef struct {
    raster_layer_source *source;
    pd_shape shape;
    bool steered; // whether it must keep the steering's slope up to date
    int finest_depth;
    int last_depth; // that reads the source
    double max_displacement[MAX_DEPTH + 1];
} raster_layer;

raster_layer raster_layer_begin(raster_layer_source *source, const layer_context *context);

// Raises `last_depth` and `max_displacement` to allow for a pyramid that is `extent` metres from
// top to bottom.
void raster_layer_include(raster_layer *plan, const pyramid *relief, double extent);

void raster_layer_refine(const void *layer, const strip *samples);
double raster_layer_max_displacement(const void *layer, int depth);
int raster_layer_channels(const void *layer, int depth, want wanted);

#endif
