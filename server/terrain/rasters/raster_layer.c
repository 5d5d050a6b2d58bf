// Adds stored relief to each grid. A change is clamped to the planned displacement, so the bounds
// hold whatever the data. What the clamp holds back is made up at the next depth.
#include "server/terrain/rasters/raster_layer.h"

#include "server/terrain/core/finite_difference_slope.h"
#include "server/terrain/core/terrain.h"

// The channels hold what the layer has added so far: a height, then three components of slope.
enum { ADDED_HEIGHT, ADDED_SLOPE };

enum { RUN = RASTER_RUN };

// The last grid that reads a pyramid has this many spacings to each of its finest cells.
constexpr double SPACINGS_PER_CELL_AT_LAST = 3.0;
// A finer level moves the ground by up to this share of its largest second difference.
constexpr double DETAIL_PER_BEND = 0.7;
// Each depth keeps this share of the displacement before, and less where it reads a new level.
constexpr double DISPLACEMENT_DECAY = 0.35;
constexpr double NEW_LEVEL_DECAY = 0.25;

raster_layer raster_layer_begin(raster_layer_source *source, raster_layer_range *range,
                                const layer_context *context) {
    return (raster_layer){.source = source,
                          .range = range,
                          .shape = context->below->shape,
                          .steered = context->steers,
                          .finest_depth = terrain_finest_depth(context->below),
                          .last_depth = BASE_DEPTH};
}

void raster_layer_include(raster_layer *plan, const pyramid *relief, double extent) {
    double displacement = 0, rows = fmax(relief->levels[0].height, relief->levels[0].width / 2.0);
    for (int depth = BASE_DEPTH, before = relief->count; depth <= plan->finest_depth; depth++) {
        double cells = extent / pd_spacing(plan->shape, depth);
        int level = pyramid_level(relief, cells);
        const float_raster *s = &relief->levels[level];
        displacement *= DISPLACEMENT_DECAY;
        if (level < before)
            displacement = before == relief->count ? UPSAMPLE_OVERSHOOT * float_raster_largest(s)
                                                   : DETAIL_PER_BEND * float_raster_bend(s) +
                                                         displacement * NEW_LEVEL_DECAY;
        before = level;
        plan->max_displacement[depth] = fmax(plan->max_displacement[depth], displacement);
        plan->last_depth = max_int(depth, plan->last_depth);
        if (cells >= SPACINGS_PER_CELL_AT_LAST * rows)
            return;
    }
}

// Measures the source's slope by finite differences, and puts it in the steering in place of the
// slope that the layer added before.
static void update_slope(const raster_layer *plan, const strip *s, int start, int count,
                         const float *heights) {
    double metres = NUDGE_IN_SPACINGS * pd_spacing(plan->shape, s->area.depth);
    double x[RUN], y[RUN], z[RUN];
    float beside[RUN];
    for (int axis = 0; axis < 3; axis++) {
        nudge_directions(vectors_from(s->direction, start), count, axis,
                         metres / plan->shape.radius, (vectors){x, y, z});
        plan->source(plan, s->area.depth, (vectors){x, y, z}, count, beside);
        float *added = s->channels[ADDED_SLOPE + axis] + start;
        for (int k = 0; k < count; k++) {
            float slope = (beside[k] - heights[k]) / (float)metres;
            s->steering[SLOPE_X + axis][start + k] += slope - added[k];
            added[k] = slope;
        }
    }
}

void raster_layer_refine(const void *layer, const strip *s) {
    const raster_layer *plan = layer;
    if (s->area.depth > plan->last_depth)
        return;
    float limit = (float)plan->max_displacement[s->area.depth], heights[RUN];
    for (int start = 0; start < s->count; start += RUN) {
        int count = min_int(s->count - start, RUN);
        plan->source(layer, s->area.depth, vectors_from(s->direction, start), count, heights);
        float *added = s->channels[ADDED_HEIGHT] + start;
        for (int k = 0; k < count; k++) {
            float change = pd_clamp(heights[k] - added[k], -limit, limit);
            s->height[start + k] += change;
            added[k] += change;
        }
        if (plan->steered && (s->steering_read || s->area.depth == plan->last_depth))
            update_slope(plan, s, start, count, heights);
    }
}

double raster_layer_max_displacement(const void *layer, int depth) {
    return ((const raster_layer *)layer)->max_displacement[depth];
}

// What the layer has added so far and what it will have added both lie near the stored values, so
// it moves level ground little, however steep the rest of the planet is.
double raster_layer_local_displacement(const void *layer, const layer_window *here,
                                       double anywhere) {
    const float spline_overshoot = 0.29f; // over the range of the values that a spline joins
    const raster_layer *plan = layer;
    interval stored =
        plan->range(layer, here->area.depth + 1, window_cap(here->area, plan->shape.mapping));
    float beyond = spline_overshoot * (stored.high - stored.low);
    interval both = interval_union((interval){stored.low - beyond, stored.high + beyond},
                                   layer_window_range(here, here->channels[ADDED_HEIGHT]));
    interval interpolated = layer_window_interpolate(here, both);
    return fmin(anywhere, interpolated.high - interpolated.low);
}

int raster_layer_channels(const void *layer, int depth, want wanted) {
    const raster_layer *plan = layer;
    return depth > plan->last_depth ? 0 : plan->steered ? ADDED_SLOPE + 3 : ADDED_SLOPE;
}
