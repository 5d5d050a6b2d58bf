// The `plates` layer: carries the relief of the tectonics from the regions onto the first grids.
#include "server/base/alloc.h"
#include "server/terrain/atlas.h"
#include "server/terrain/geography.h"
#include "server/terrain/tectonics.h"
#include "server/terrain/upsample.h"

#include <string.h>

typedef struct {
    tectonic_options options;
    atlas detail[GEOGRAPHY_DEPTH + 1]; // by depth: what it adds to the one before
    double reach[GEOGRAPHY_DEPTH + 1];
    atlas steering[STEERING_CHANNELS];
} plates;

enum { MAX_SMOOTHING_ROUNDS = 6 };

static const setting settings[] = {
    {SETTING(tectonic_options, count, SETTING_INTEGER), 16, 2, MAX_PLATES},
    {SETTING(tectonic_options, land, SETTING_NUMBER), 0.29, 0, 1},
    {SETTING(tectonic_options, mountains, SETTING_NUMBER), UNSET, 0, MAX_HEIGHT, "metres"},
    {SETTING(tectonic_options, ocean_depth, SETTING_NUMBER), UNSET, 0, MAX_HEIGHT, "metres"},
    {0},
};

static void draw_finest(plates *p, const regions *graph, pd_shape shape, float *height,
                        float *ruggedness) {
    enum { HEIGHT = STEERING_CHANNELS, ARRAYS };
    float *slopes = ALLOCATE(float, 3 * graph->count);
    float *values[ARRAYS] = {slopes, slopes + graph->count, slopes + 2 * graph->count, ruggedness,
                             height};
    for (int r = 0; r < graph->count; r++) {
        pd_vec3 slope = pd_scale(regions_gradient(graph, height, r), 1 / shape.radius);
        values[SLOPE_X][r] = (float)slope.x;
        values[SLOPE_Y][r] = (float)slope.y;
        values[SLOPE_Z][r] = (float)slope.z;
    }
    atlas drawn[ARRAYS];
    atlas_draw(graph, shape.mapping, GEOGRAPHY_DEPTH, values, ARRAYS, drawn);
    memcpy(p->steering, drawn, sizeof p->steering);
    p->detail[GEOGRAPHY_DEPTH] = drawn[HEIGHT];
    deallocate(slopes);
}

// Each coarser grid gets the relief blurred to what it can carry.
static void draw_coarser(plates *p, const regions *graph, pd_shape shape, float *height) {
    for (int depth = GEOGRAPHY_DEPTH - 1; depth >= BASE_DEPTH; depth--) {
        double regions_per_cell = pd_spacing(shape, depth) / shape.radius / graph->spacing;
        regions_smooth(graph, height,
                       (int)fmin(regions_per_cell * regions_per_cell / 2, MAX_SMOOTHING_ROUNDS));
        atlas_draw(graph, shape.mapping, depth, &height, 1, &p->detail[depth]);
    }
}

static void keep_differences(plates *p, filter synthesis_filter) {
    arena scratch = arena_create();
    float *inherited = ARENA_ARRAY(
        &scratch, float, window_samples(atlas_window(0, GEOGRAPHY_DEPTH)) + UPSAMPLE_SLACK);
    for (int depth = GEOGRAPHY_DEPTH; depth >= BASE_DEPTH; depth--) {
        for (int face = 0; face < PD_FACES; face++) {
            window area = atlas_window(face, depth);
            float *values = atlas_face(&p->detail[depth], face), most = 0;
            if (depth > BASE_DEPTH)
                upsample_floats(
                    &(upsampling){synthesis_filter, atlas_window(face, depth - 1), area},
                    &(const float *){atlas_face(&p->detail[depth - 1], face)}, &inherited, 1,
                    &scratch);
            for (int k = 0; k < window_samples(area); k++) {
                values[k] -= depth > BASE_DEPTH ? inherited[k] : 0;
                most = fabsf(values[k]) > most ? fabsf(values[k]) : most;
            }
            p->reach[depth] = fmax(p->reach[depth], most);
        }
    }
    arena_destroy(&scratch);
}

static bool prepare(void *layer, const layer_context *context, problem *why) {
    plates *p = layer;
    geography *world = geography_of(context->below);
    if (world->plate || world->height)
        return FAIL(why, "may come only once, and before any rivers");
    default_to(&p->options.mountains, EARTH_MOUNTAINS * relief_scale(context->shape));
    default_to(&p->options.ocean_depth, EARTH_OCEAN_DEPTH * relief_scale(context->shape));

    const regions *graph = &world->graph;
    float *height = ALLOCATE(float, graph->count), *ruggedness = ALLOCATE(float, graph->count);
    world->plate = ALLOCATE(uint8_t, graph->count);
    tectonics_run(graph, p->options, context->seed, world->plate, height, ruggedness);
    draw_finest(p, graph, context->shape, height, ruggedness);
    draw_coarser(p, graph, context->shape, height);
    keep_differences(p, context->below->filter);
    deallocate(height);
    deallocate(ruggedness);
    return true;
}

static void refine(const void *layer, const strip *samples) {
    const plates *p = layer;
    window area = samples->area;
    if (area.depth > GEOGRAPHY_DEPTH)
        return;
    int steered = samples->steering && area.depth == GEOGRAPHY_DEPTH ? STEERING_CHANNELS : 0;
    for (int c = 0; c < steered; c++)
        atlas_prefetch(&p->steering[c], area);
    double *height = samples->height;
    for (int row = 0; row < area.rows; row++) {
        const float *detail = atlas_row(&p->detail[area.depth], area, row);
        for (int column = 0; column < area.columns; column++)
            *height++ += detail[column];
    }
    for (int c = 0; c < steered; c++)
        atlas_add(&p->steering[c], area, samples->steering[c]);
}

static double reach(const void *layer, int depth) {
    return depth <= GEOGRAPHY_DEPTH ? ((const plates *)layer)->reach[depth] : 0;
}

static void release(void *layer) {
    plates *p = layer;
    for (int depth = 0; depth <= GEOGRAPHY_DEPTH; depth++)
        deallocate(p->detail[depth].values);
    for (int c = 0; c < STEERING_CHANNELS; c++)
        deallocate(p->steering[c].values);
}

const layer_type plates_layer = {
    .name = "plates",
    .revision = 1,
    .settings = settings,
    .size = sizeof(plates),
    .prepare = prepare,
    .refine = refine,
    .reach = reach,
    .release = release,
    .keeps_slope = true,
    .smooth = true,
};
