// The `plates` layer: runs the plate simulation, and carries its relief from the regions onto the
// coarsest grids.
#include "server/terrain/tectonics/plates_layer.h"

#include "server/terrain/core/upsample.h"
#include "server/terrain/rasters/cube_raster.h"
#include "server/terrain/tectonics/plate_simulation.h"

#include <string.h>

typedef struct {
    uint8_t *plate_of;                       // for each region
    float *ruggedness;                       // likewise
    cube_raster detail[GEOGRAPHY_DEPTH + 1]; // by depth: what it adds to the one before
    double max_displacement[GEOGRAPHY_DEPTH + 1];
    cube_raster steering[STEERING_CHANNELS];
} plates;

enum { MAX_SMOOTHING_ROUNDS = 6 };

static const setting setting_table[] = {
    {SETTING(plate_settings, count, SETTING_INTEGER), 16, 2, MAX_PLATES},
    {SETTING(plate_settings, land, SETTING_NUMBER), 0.29, 0, 1},
    {SETTING(plate_settings, mountains, SETTING_NUMBER), UNSET, 0, MAX_HEIGHT, "metres"},
    {SETTING(plate_settings, ocean_depth, SETTING_NUMBER), UNSET, 0, MAX_HEIGHT, "metres"},
    {0},
};

// Draws the heights and the steering on the grid of GEOGRAPHY_DEPTH.
static void draw_finest(plates *p, const regions *graph, pd_shape shape, float *height,
                        float *ruggedness) {
    enum { HEIGHT = STEERING_CHANNELS, ARRAYS };
    float *slopes = ALLOCATE(float, 3 * graph->count);
    float *values[ARRAYS] = {[SLOPE_X] = slopes,
                             [SLOPE_Y] = slopes + graph->count,
                             [SLOPE_Z] = slopes + 2 * graph->count,
                             [RUGGEDNESS] = ruggedness,
                             [HEIGHT] = height};
    for (int r = 0; r < graph->count; r++) {
        pd_vec3 slope = pd_scale(regions_gradient(graph, height, r), 1 / shape.radius);
        values[SLOPE_X][r] = (float)slope.x;
        values[SLOPE_Y][r] = (float)slope.y;
        values[SLOPE_Z][r] = (float)slope.z;
    }
    cube_raster drawn[ARRAYS];
    cube_raster_draw(graph, shape.mapping, GEOGRAPHY_DEPTH, values, ARRAYS, drawn);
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
        cube_raster_draw(graph, shape.mapping, depth, &height, 1, &p->detail[depth]);
    }
}

// Turns each depth's heights into what they add to the interpolation of the depth before.
static void keep_differences(plates *p, filter synthesis_filter) {
    arena scratch = arena_create();
    float *inherited = ARENA_ARRAY(
        &scratch, float, window_samples(cube_raster_window(0, GEOGRAPHY_DEPTH)) + UPSAMPLE_SLACK);
    for (int depth = GEOGRAPHY_DEPTH; depth >= BASE_DEPTH; depth--) {
        for (int face = 0; face < PD_FACES; face++) {
            window area = cube_raster_window(face, depth);
            float *values = cube_raster_face(&p->detail[depth], face), most = 0;
            if (depth > BASE_DEPTH)
                upsample_floats(&(upsampling){.filter = synthesis_filter,
                                              .from = cube_raster_window(face, depth - 1),
                                              .strip = area},
                                &(const float *){cube_raster_face(&p->detail[depth - 1], face)},
                                &inherited, 1, &scratch);
            for (int k = 0; k < window_samples(area); k++) {
                values[k] -= depth > BASE_DEPTH ? inherited[k] : 0;
                most = fabsf(values[k]) > most ? fabsf(values[k]) : most;
            }
            p->max_displacement[depth] = fmax(p->max_displacement[depth], most);
        }
    }
    arena_destroy(&scratch);
}

static bool resolve(void *settings, const layer_scope *scope, problem *why) {
    plate_settings *given = settings;
    default_to(&given->mountains, EARTH_MOUNTAINS * relief_scale(scope->shape));
    default_to(&given->ocean_depth, EARTH_OCEAN_DEPTH * relief_scale(scope->shape));
    return !(scope->repeated || scope->after_geography) ||
           FAIL(why, "may come only once, and before any rivers or valleys");
}

static void prepare(void *layer, const void *settings, const layer_context *context) {
    plates *p = layer;
    const regions *graph = context->regions;
    float *height = ALLOCATE(float, graph->count);
    p->ruggedness = ALLOCATE(float, graph->count);
    p->plate_of = ALLOCATE(uint8_t, graph->count);
    simulate_plates(graph, *(const plate_settings *)settings, context->seed, p->plate_of, height,
                    p->ruggedness);
    if (context->steers)
        draw_finest(p, graph, context->below->shape, height, p->ruggedness);
    else
        cube_raster_draw(graph, context->below->shape.mapping, GEOGRAPHY_DEPTH, &height, 1,
                         &p->detail[GEOGRAPHY_DEPTH]);
    draw_coarser(p, graph, context->below->shape, height);
    keep_differences(p, context->below->filter);
    deallocate(height);
}

const uint8_t *plates_of(const terrain *ground) {
    const terrain_layer *found = terrain_find_layer(ground, &plates_layer);
    return found ? ((const plates *)found->state)->plate_of : nullptr;
}

static void refine(const void *layer, const strip *samples) {
    const plates *p = layer;
    window area = samples->area;
    if (area.depth > GEOGRAPHY_DEPTH)
        return;
    int steered = samples->steering && area.depth == GEOGRAPHY_DEPTH ? STEERING_CHANNELS : 0;
    for (int c = 0; c < steered; c++)
        cube_raster_prefetch(&p->steering[c], area);
    double *height = samples->height;
    for (int row = 0; row < area.rows; row++) {
        const float *detail = cube_raster_row(&p->detail[area.depth], area, row);
        for (int column = 0; column < area.columns; column++)
            *height++ += detail[column];
    }
    for (int c = 0; c < steered; c++)
        cube_raster_add(&p->steering[c], area, samples->steering[c]);
}

static double max_displacement(const void *layer, int depth) {
    return depth <= GEOGRAPHY_DEPTH ? ((const plates *)layer)->max_displacement[depth] : 0;
}

static const float *region_ruggedness(const void *layer) {
    return ((const plates *)layer)->ruggedness;
}

static void release(void *layer) {
    plates *p = layer;
    deallocate(p->plate_of);
    deallocate(p->ruggedness);
    for (int depth = 0; depth <= GEOGRAPHY_DEPTH; depth++)
        deallocate(p->detail[depth].values);
    for (int c = 0; c < STEERING_CHANNELS; c++)
        deallocate(p->steering[c].values);
}

const layer_type plates_layer = {
    .name = "plates",
    .revision = 1,
    .settings = setting_table,
    .settings_size = sizeof(plate_settings),
    .resolve = resolve,
    .size = sizeof(plates),
    .prepare = prepare,
    .refine = refine,
    .max_displacement = max_displacement,
    .release = release,
    .reads_regions = true,
    .ruggedness = region_ruggedness,
    .keeps_slope = true,
    .smooth = true,
};
