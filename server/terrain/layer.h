// What a terrain layer must provide. A new layer is one file and one row of `layer_types`.
//
// Synthesis visits each grid depth from coarse to fine. It interpolates the samples of the depth
// before, then lets each layer in turn add the detail that this depth can carry. A layer's work
// must be pointwise: a sample's new values follow from its direction and its old values alone.
// That keeps tiles seamless and independent of the window that they are computed in.
#ifndef LAYER_H
#define LAYER_H

#include "common/shape.h"
#include "server/base/setting.h"
#include "server/terrain/window.h"

// A run of samples, short enough to stay in the CPU's first cache.
typedef struct {
    int depth;
    int count; // a multiple of PD_LANES
    vectors direction;
    double *height;
    // The layer's own values at each sample. They start at 0 and are interpolated like heights.
    float *const *channels;
} strip;

typedef struct {
    pd_shape shape;
    int finest; // the depth of max_level
    uint64_t seed;
} layer_context;

// `layer` is a struct of the type's own, which holds its settings and what it derives from them.
typedef struct {
    const char *name;
    const setting *settings;
    size_t size;
    int channels;
    // Runs once for each planet. After it, the layer is only read, by many threads.
    void (*prepare)(void *layer, const layer_context *context);
    void (*refine)(const void *layer, const strip *samples);
    // The most by which `refine` moves a height at this depth.
    double (*reach)(const void *layer, int depth);
} layer_type;

// Ended by NULL.
extern const layer_type *const layer_types[];

// NULL when there is none.
const layer_type *layer_type_named(const char *name);

// Limits that the layers' settings share, in metres.
#define MIN_WAVELENGTH 0.001
#define MAX_WAVELENGTH 1e9
#define MAX_HEIGHT 1e7

#endif
