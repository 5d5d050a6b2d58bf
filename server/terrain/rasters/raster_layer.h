// The common part of layers whose relief is stored in pyramids. Each depth replaces what the layer
// gave before with the level that suits it, until the grid is fine enough for interpolation to do
// the rest.
#ifndef RASTER_LAYER_H
#define RASTER_LAYER_H

#include "server/terrain/core/bounds.h"
#include "server/terrain/rasters/pyramid.h"

enum { RASTER_RUN = 8 * PD_LANES };

// Gives the layer's whole relief, as a depth sees it, under at most RASTER_RUN directions.
typedef void raster_layer_source(const void *layer, int depth, vectors directions, int count,
                                 float *heights);

// Holds every stored value that the source reads within a cap, at this depth or any finer one.
typedef interval raster_layer_range(const void *layer, int depth, sphere_cap cap);

// Make this the first member of the layer's state. The last four functions below can then go
// straight into its layer_type.
typedef struct {
    raster_layer_source *source;
    raster_layer_range *range;
    pd_shape shape;
    bool steered; // whether it must keep the steering's slope up to date
    int finest_depth;
    int last_depth; // that reads the source
    double max_displacement[MAX_DEPTH + 1];
} raster_layer;

raster_layer raster_layer_begin(raster_layer_source *source, raster_layer_range *range,
                                const layer_context *context);

// Raises `last_depth` and `max_displacement` to allow for a pyramid that is `extent` metres from
// top to bottom.
void raster_layer_include(raster_layer *plan, const pyramid *relief, double extent);

void raster_layer_refine(const void *layer, const strip *samples);
double raster_layer_max_displacement(const void *layer, int depth);
double raster_layer_local_displacement(const void *layer, const layer_window *here,
                                       double anywhere);
int raster_layer_channels(const void *layer, int depth, want wanted);

#endif
