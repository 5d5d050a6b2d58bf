// A finer surface is this one's interpolation plus the detail still to come. Second differences
// bound the first, and the layers' displacement bounds the second.
#include "server/terrain/core/bounds.h"

#include "common/simd.h"
#include "server/terrain/core/upsample.h"

enum { LOW, HIGH, BEND_ACROSS, BEND_DOWN, TWIST, MEASURES };

PD_INLINE double larger(double a, double b) {
    return a > b ? a : b;
}

PD_INLINE double measure_at(int m, const double *at, ptrdiff_t stride) {
    ptrdiff_t step = m == BEND_DOWN ? stride : 1;
    if (m == LOW || m == HIGH)
        return m == LOW ? -*at : *at;
    if (m == TWIST)
        return fabs(at[0] - at[1] - at[stride] + at[stride + 1]);
    return fabs(at[-step] - 2 * at[0] + at[step]);
}

// Goes down a few columns at a time, so that their running maxima stay in registers. The last of
// these runs may read past the window, into the array's slack, and those lanes are ignored.
PD_INLINE double greatest(int m, int margin, const double *corner, ptrdiff_t stride, int columns,
                          int rows) {
    enum { RUN = 8 };
    double most = -INFINITY;
    for (int first = -margin; first < columns + margin; first += RUN) {
        double lanes[RUN];
        for (int k = 0; k < RUN; k++)
            lanes[k] = -INFINITY;
        for (int row = -margin; row < rows + margin; row++) {
            PD_INDEPENDENT
            for (int k = 0; k < RUN; k++)
                lanes[k] =
                    larger(lanes[k], measure_at(m, corner + row * stride + first + k, stride));
        }
        for (int k = 0; k < min_int(RUN, columns + margin - first); k++)
            most = larger(most, lanes[k]);
    }
    return most;
}

PD_KERNEL(measure, (const double *corner, ptrdiff_t stride, int columns, int rows, double *most),
          (corner, stride, columns, rows, most)) {
    most[LOW] = greatest(LOW, 0, corner, stride, columns, rows);
    most[HIGH] = greatest(HIGH, 0, corner, stride, columns, rows);
    most[BEND_ACROSS] = greatest(BEND_ACROSS, MAX_MARGIN - 1, corner, stride, columns, rows);
    most[BEND_DOWN] = greatest(BEND_DOWN, MAX_MARGIN - 1, corner, stride, columns, rows);
    most[TWIST] = greatest(TWIST, 1, corner, stride, columns, rows);
}

// Heights are rounded to the height step, both here and on finer surfaces, so bounds allow for
// that. A planet with no relief needs no allowance.
static double rounding(const terrain *ground, int depth) {
    return ground->remaining[BASE_DEPTH - 1] > 0 ? 2 * pd_height_step(ground->shape, depth) : 0;
}

static bounds bounds_with_detail(const terrain *ground, const heightfield *samples, window area,
                                 double detail) {
    double most[MEASURES];
    measure(samples->height + heightfield_index(samples, area.i, area.j), samples->area.columns,
            area.columns, area.rows, most);
    double slack = UPSAMPLE_BULGE * (most[BEND_ACROSS] + most[BEND_DOWN]) + detail +
                   rounding(ground, area.depth);
    double facets = most[TWIST] / 4 + pd_sag(ground->shape, area.depth, most[HIGH]);
    return (bounds){.min_height = -most[LOW] - slack,
                    .max_height = most[HIGH] + slack,
                    .error = slack + facets};
}

bounds bounds_of_window_loosely(const terrain *ground, const heightfield *samples, window area) {
    return bounds_with_detail(ground, samples, area, ground->remaining[area.depth]);
}

static double local_displacement(const terrain *ground, const terrain_layer *l,
                                 const heightfield *samples, window area) {
    double anywhere = l->remaining[area.depth];
    if (anywhere == 0 || !l->type->local_displacement)
        return anywhere;
    window grown = window_grow(area, MAX_MARGIN);
    layer_window here = {.area = grown,
                         .filter = ground->filter,
                         .first = heightfield_index(samples, grown.i, grown.j),
                         .stride = samples->area.columns,
                         .channels = samples->channels + l->first_channel,
                         .steering = l->steering_set == 0 ? samples->channels : nullptr};
    return UPSAMPLE_OVERSHOOT *
           fmax(0, l->type->local_displacement(l->state, &here, anywhere / UPSAMPLE_OVERSHOOT));
}

bounds bounds_of_window(const terrain *ground, const heightfield *samples, window area) {
    double detail = 0;
    for (int k = 0; k < ground->layer_count; k++)
        detail += local_displacement(ground, &ground->layers[k], samples, area);
    return bounds_with_detail(ground, samples, area, detail);
}

bounds bounds_narrow(bounds outer, bounds inner) {
    return (bounds){.min_height = fmax(outer.min_height, inner.min_height),
                    .max_height = fmin(outer.max_height, inner.max_height),
                    .error = inner.error};
}

double bounds_level_error(const terrain *ground, int level, double max_height) {
    int mesh_depth = level + PD_MESH_DEPTH;
    double bend = 0;
    for (int depth = BASE_DEPTH; depth <= mesh_depth; depth++)
        bend = UPSAMPLE_BEND_DECAY * bend +
               2 * (ground->remaining[depth - 1] - ground->remaining[depth]);
    return ground->remaining[mesh_depth] + UPSAMPLE_BULGE * bend + rounding(ground, mesh_depth) +
           pd_sag(ground->shape, mesh_depth, max_height);
}

// Keeps a running range for each column, which vectorises.
PD_KERNEL(find_range, (const layer_window *here, const float *channel, interval *out),
          (here, channel, out)) {
    float low[PD_TILE_SIDE + 2 * MAX_MARGIN], high[PD_TILE_SIDE + 2 * MAX_MARGIN];
    const float *first = channel + here->first;
    int columns = here->area.columns;
    for (int k = 0; k < columns; k++)
        low[k] = high[k] = first[k];
    for (int row = 1; row < here->area.rows; row++) {
        const float *values = first + row * here->stride;
        for (int k = 0; k < columns; k++) {
            low[k] = values[k] < low[k] ? values[k] : low[k];
            high[k] = values[k] > high[k] ? values[k] : high[k];
        }
    }
    interval range = EMPTY_INTERVAL;
    for (int k = 0; k < columns; k++)
        range = interval_union(range, (interval){low[k], high[k]});
    *out = range;
}

interval layer_window_range(const layer_window *here, const float *channel) {
    interval range;
    find_range(here, channel, &range);
    return range;
}

// A filter overshoots a range by at most the sum of its negative weights, over both axes.
interval layer_window_interpolate(const layer_window *here, interval values) {
    const float narrow_overshoot = 0.29f, wide_overshoot = 0.47f;
    float beyond = (values.high - values.low) *
                   (here->filter == FILTER_NARROW ? narrow_overshoot : wide_overshoot);
    return (interval){.low = values.low - beyond, .high = values.high + beyond};
}
