// Gives each sample its temperature, and carries the moisture of the regions to it.
#include "server/terrain/climate/region_attributes.h"
#include "server/terrain/climate/temperature.h"
#include "server/terrain/look/implicit_layers.h"
#include "server/terrain/rasters/cube_raster.h"

enum { MOISTURE, CHANNELS };
enum { FINEST_MAP_DEPTH = PD_MESH_DEPTH };

typedef struct {
    float sea_level; // or 0 for none
    bool has_maps;   // without them, moisture is the same everywhere
    cube_raster moisture[FINEST_MAP_DEPTH + 1];
} climate;

static void prepare(void *layer, const void *settings, const layer_context *context) {
    const geography *geo = context->geography;
    climate *c = layer;
    c->sea_level = isnan(context->below->sea_level) ? 0 : (float)context->below->sea_level;
    c->has_maps = geo;
    if (!geo)
        return;
    for (int depth = BASE_DEPTH; depth <= FINEST_MAP_DEPTH; depth++)
        cube_raster_draw(geo->graph, context->below->shape.mapping, depth, &geo->moisture, 1,
                         &c->moisture[depth]);
}

static int channels(const void *layer, int depth, want wanted) {
    return wanted == WANT_LOOK && ((const climate *)layer)->has_maps ? CHANNELS : 0;
}

// Each depth that has a map replaces the moisture of the one before.
static void refine(const void *layer, const strip *samples) {
    const climate *c = layer;
    int depth = samples->area.depth;
    if (depth > FINEST_MAP_DEPTH || channels(c, depth, samples->wanted) == 0)
        return;
    memset(samples->channels[MOISTURE], 0, (size_t)samples->count * sizeof(float));
    cube_raster_add(&c->moisture[depth], samples->area, samples->channels[MOISTURE]);
}

PD_KERNEL(describe, (const void *layer, const strip *samples), (layer, samples)) {
    const climate *c = layer;
    strip s = *samples;
    if (s.wanted < WANT_LOOK)
        return;
    float sea_level = c->sea_level;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++)
        s.about.temperature[k] =
            climate_temperature((float)s.direction.z[k], (float)s.height[k] - sea_level);
    if (c->has_maps) {
        for (int k = 0; k < s.count; k++)
            s.about.moisture[k] = pd_clamp(s.channels[MOISTURE][k], 0, 1);
    } else {
        for (int k = 0; k < s.count; k++)
            s.about.moisture[k] = CLIMATE_MEAN_MOISTURE;
    }
}

static void release(void *layer) {
    for (int depth = BASE_DEPTH; depth <= FINEST_MAP_DEPTH; depth++)
        deallocate(((climate *)layer)->moisture[depth].values);
}

const layer_type climate_layer = {
    .name = "climate",
    .size = sizeof(climate),
    .prepare = prepare,
    .refine = refine,
    .channels = channels,
    .describe = describe,
    .release = release,
};
