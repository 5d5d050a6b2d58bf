// A change is held to the reach that was planned, so the bounds are sound whatever the data. What
// is held back is made up at the next depth.
#include "server/terrain/rasters/raster_layer.h"

#include "server/terrain/core/slope.h"
#include "server/terrain/core/terrain.h"

enum { GIVEN, GIVEN_SLOPE, RUN = RASTER_RUN };

#define SPACINGS_PER_CELL_AT_LAST 3.0
#define DETAIL_PER_BEND 0.7
#define REACH_DECAY 0.35

raster_layer raster_layer_begin(raster_layer_source *source, const layer_context *context) {
    return (raster_layer){source, context->below->shape, context->steers,
                          terrain_finest_depth(context->below), BASE_DEPTH};
}

static double largest_in(const float_raster *s) {
    float most = 0;
    for (int row = 0; row < s->height; row++)
        for (const float *at = float_raster_row(s, row), *end = at + s->width; at < end; at++)
            most = fabsf(*at) > most ? fabsf(*at) : most;
    return most;
}

void raster_layer_include(raster_layer *plan, const pyramid *relief, double extent) {
    double reach = 0, rows = fmax(relief->levels[0].height, relief->levels[0].width / 2.0);
    for (int depth = BASE_DEPTH, before = relief->count; depth <= plan->finest; depth++) {
        double cells = extent / pd_spacing(plan->shape, depth);
        int level = pyramid_level(relief, cells);
        const float_raster *s = &relief->levels[level];
        reach *= REACH_DECAY;
        if (level < before)
            reach = before == relief->count ? UPSAMPLE_OVERSHOOT * largest_in(s)
                                            : DETAIL_PER_BEND * float_raster_bend(s) + reach / 4;
        before = level;
        plan->max_displacement[depth] = fmax(plan->max_displacement[depth], reach);
        plan->last_depth = depth > plan->last_depth ? depth : plan->last_depth;
        if (cells >= SPACINGS_PER_CELL_AT_LAST * rows)
            return;
    }
}

static void steer(const raster_layer *plan, const strip *s, int start, int count,
                  const float *heights) {
    double metres = NUDGE_IN_SPACINGS * pd_spacing(plan->shape, s->area.depth);
    double x[RUN], y[RUN], z[RUN];
    float beside[RUN];
    for (int axis = 0; axis < 3; axis++) {
        nudge_directions(vectors_from(s->direction, start), count, axis,
                         metres / plan->shape.radius, (vectors){x, y, z});
        plan->source(plan, s->area.depth, (vectors){x, y, z}, count, beside);
        float *given = s->channels[GIVEN_SLOPE + axis] + start;
        for (int k = 0; k < count; k++) {
            float slope = (beside[k] - heights[k]) / (float)metres;
            s->steering[SLOPE_X + axis][start + k] += slope - given[k];
            given[k] = slope;
        }
    }
}

void raster_layer_refine(const void *layer, const strip *s) {
    const raster_layer *plan = layer;
    float limit = (float)plan->max_displacement[s->area.depth], heights[RUN];
    for (int start = 0; s->area.depth <= plan->last_depth && start < s->count; start += RUN) {
        int count = s->count - start < RUN ? s->count - start : RUN;
        plan->source(layer, s->area.depth, vectors_from(s->direction, start), count, heights);
        float *given = s->channels[GIVEN] + start;
        for (int k = 0; k < count; k++) {
            float change = pd_clamp(heights[k] - given[k], -limit, limit);
            s->height[start + k] += change;
            given[k] += change;
        }
        if (plan->steered && (s->steering_read || s->area.depth == plan->last_depth))
            steer(plan, s, start, count, heights);
    }
}

double raster_layer_max_displacement(const void *layer, int depth) {
    return ((const raster_layer *)layer)->max_displacement[depth];
}

int raster_layer_channels(const void *layer, int depth, want wanted) {
    const raster_layer *plan = layer;
    return depth > plan->last_depth ? 0 : plan->steered ? GIVEN_SLOPE + 3 : GIVEN_SLOPE;
}
