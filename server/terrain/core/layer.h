// What a terrain layer must provide. A small layer is one file, and one row in
// planet/layer_types.c.
//
// A grid of depth d has 2^d cells along a face, and level L is depth L + PD_TILE_DEPTH. Synthesis
// visits each depth from BASE_DEPTH on, coarse to fine. It interpolates the samples of the depth
// before, then lets each layer in turn add the detail that this depth can carry. A layer's work
// must be pointwise: a sample's new values follow from its direction and its old values alone.
// That keeps tiles seamless and independent of the window that they are computed in.
//
// A layer reads only its own settings, those of the planet's water and the layers before it. It
// writes only its own state.
#ifndef LAYER_H
#define LAYER_H

#include "common/shape.h"
#include "common/simd.h"
#include "server/base/setting.h"
#include "server/terrain/core/upsample.h"

constexpr double EARTH_RADIUS = 6371000.0;

// The stages of a sample, in order. Asking for one includes those before it.
typedef enum { WANT_HEIGHT, WANT_WATER, WANT_LOOK } want;

typedef struct {
    float low, high;
} interval;

// What the later stages add to a sample's height. Arrays that are not wanted are null.
typedef struct {
    double *water; // the level of any water here, which shows where it is above the ground
    // The look:
    float *river;       // 0..1: how much of the sample is a river too narrow to show in `water`
    float *tint;        // noise of about -1..1, with detail at every level
    float *temperature; // degrees Celsius
    float *moisture;    // 0..1
    float *grain;       // like the tint, but of the last few levels only
    float *flow;        // of a stream within about a sample, in cubic metres a second; else 0
    // What the shape of the land means for its cover. They are null unless a layer has landforms.
    float *bare; // the sine of the slope that the finest level will have, and more on bare rock
    float *sand; // 0..1: a beach
    float *damp; // from -1 on the crests to 1 along the streams
    // Colour that layers lay over the gradients: red, green and blue from 0 to 255, premultiplied
    // by the fourth, its opacity. They are null unless a layer dyes.
    float *dye[4];
} attributes;

PD_INLINE void dye_over(const attributes *a, int index, float red, float green, float blue,
                        float opacity) {
    const float coat[] = {red, green, blue, 1};
    for (int c = 0; c < 4; c++)
        a->dye[c][index] = pd_mix(a->dye[c][index], coat[c], opacity);
}

// The steering is what guides a layer such as erosion: the slope of the ground so far, as a vector
// in the planet frame, and how rugged the ground should be, from 0 to 1. Each steered layer owns
// one set of these channels. A layer adds to the set of the next steered layer, or to its own. A
// steered layer reads the sum of its set and the earlier ones, so later layers cannot steer it.
enum { SLOPE_X, SLOPE_Y, SLOPE_Z, RUGGEDNESS, STEERING_CHANNELS };

// A run of samples, short enough to stay in the CPU's first cache.
typedef struct {
    window area;
    want wanted;
    int count;            // the area's samples and some padding; there is room for whole PD_LANES
    int start;            // where the first of them is in the whole window
    const void *gathered; // what the layer's `gather` returned for that window
    vectors direction;
    double *height;
    float *spare; // a value for each sample, for any use within one call
    // The layer's own values at each sample. They start at 0 and are interpolated like heights.
    float *const *channels;
    float *const *steering; // null unless this layer is steered, or steers another
    bool steering_read;     // by any layer, at this depth or before
    // `refine` may set this if the layer has nothing more to do here, at any finer depth.
    bool *finished;
    attributes about; // for `describe`
} strip;

// What a layer can know when its defaults are filled in. It all comes from settings.
typedef struct {
    pd_shape shape;
    double sea_level;     // NaN for none
    double unresolved;    // the wavelength below which earlier heightmaps lack detail, or INFINITY
    bool repeated;        // whether a layer of its own type comes before it
    bool after_geography; // whether a layer that reads the geography comes before it
} layer_scope;

// What a layer is prepared from.
typedef struct {
    const struct terrain *below; // the layers before it
    uint64_t seed;
    bool steers;                       // whether its strips have steering
    const struct regions *regions;     // if its type reads them
    const struct geography *geography; // likewise
    const struct drainage_options
        *water; // the settings of the planet's `rivers`, or their defaults
} layer_context;

// A window that has been refined, with all the samples that finer ones inside it depend on.
typedef struct {
    window area;
    filter filter;
    ptrdiff_t first, stride; // where its rows are in the channels
    float *const *channels;
    float *const *steering; // null unless the layer is the first that is steered
} layer_window;

typedef struct {
    const char *name;
    // Part of the version of each planet that has the layer. Raise it when the layer's output
    // changes.
    int revision;

    // The definition. `settings` is a struct of the type's own, laid out as the table says.

    const setting *settings;
    size_t settings_size;
    // Fills in the defaults that follow from other values, and checks them all. It may be null.
    bool (*resolve)(void *settings, const layer_scope *scope, problem *why);
    // For stored relief: the wavelength below which later layers must add detail. It may be null.
    double (*unresolved)(const void *settings, pd_shape shape);
    // Frees what the settings own, whether or not they were resolved. It may be null.
    void (*release_settings)(void *settings);

    // The prepared layer. `layer` is a zeroed struct of the type's own, which many threads read
    // once it is prepared. The settings outlive it. A type that leaves the relief alone has no
    // `prepare`.

    size_t size;
    void (*prepare)(void *layer, const void *settings, const layer_context *context);

    // The rest may be null.

    // Does the work that the strips of a window share, in memory from `scratch`. `described` says
    // whether `describe` will follow. Its values must be pointwise too.
    const void *(*gather)(const void *layer, window area, bool described, want wanted,
                          arena *scratch);
    void (*refine)(const void *layer, const strip *samples);
    // The most by which `refine` moves a height at this depth, anywhere on the planet.
    double (*max_displacement)(const void *layer, int depth);
    // The most by which all finer depths together move a height in this window. `anywhere` is that
    // figure for the whole planet. The result may depend on nothing but the window's own samples.
    double (*local_displacement)(const void *layer, const layer_window *here, double anywhere);
    // How many of its channels the layer needs from this depth on. It never grows with depth.
    int (*channels)(const void *layer, int depth, want wanted);
    // Changes the attributes that are wanted. The heights are final by then, and only read.
    void (*describe)(const void *layer, const strip *samples);
    // For a layer that takes over: holds the heights that it and the layers before it make.
    interval (*height_range)(const void *layer);
    // For each region, from 0 to 1. A layer that has it also sets it in the steering, at
    // GEOGRAPHY_DEPTH.
    const float *(*ruggedness)(const void *layer);
    // The last depth at which the layers before it add anything.
    int (*takes_over_after)(const void *layer);
    // Frees what `prepare` allocated.
    void (*release)(void *layer);

    bool reads_regions;
    bool reads_geography; // the heights and moisture of the regions, under the layers before it
    // Whether the layer reads the steering, and whether it keeps the slope up to date by itself.
    // If it does not, synthesis measures its slope, at four times the cost.
    bool steered, keeps_slope;
    // It adds to the steering of the last steered layer before it, if there is one.
    bool steers_back;
    bool dyes, has_landforms;
    bool levelling; // it makes no height beyond the range that the planet has without it
    bool smooth;    // its heights have no wave shorter than five samples
} layer_type;

// The grid on which the regions' values enter synthesis, and from which they are read back.
enum { GEOGRAPHY_DEPTH = PD_TILE_DEPTH };

static inline void default_to(double *value, double otherwise) {
    *value = isnan(*value) ? otherwise : *value;
}

// Default heights are Earth's, times this. Smaller bodies get lower relief, but steeper.
static inline double relief_scale(pd_shape shape) {
    return fmin(1, sqrt(shape.radius / EARTH_RADIUS));
}

// Limits that the layers' settings share, in metres.
constexpr double MIN_WAVELENGTH = 0.001;
constexpr double MAX_WAVELENGTH = 1e9;
constexpr double MAX_HEIGHT = 1e7;

#endif
