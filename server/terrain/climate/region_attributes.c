// Samples the ground at each region's site, and then works out the moisture from those heights.
#include "server/terrain/climate/region_attributes.h"

#include "server/terrain/climate/moisture.h"
#include "server/terrain/core/probe.h"

typedef struct {
    const terrain *ground;
    geography *geo;
    arena scratch;
} ground_reader;

static void read_group(window area, const probe *group, int count, void *context) {
    ground_reader *r = context;
    heightfield samples = synthesise_with_channels(r->ground, area, WANT_HEIGHT, &r->scratch);
    for (const probe *p = group; p < group + count; p++) {
        r->geo->height[p->index] = (float)probe_height(&samples, p);
        if (terrain_reads_steering(r->ground))
            r->geo->ruggedness[p->index] =
                samples.channels[RUGGEDNESS][heightfield_index(&samples, p->cell.i, p->cell.j)];
    }
}

static void read_ground(const terrain *ground, geography *geo) {
    const regions *graph = geo->graph;
    probe *probes = ALLOCATE(probe, graph->count);
    probe_locate_all(ground->shape.mapping, graph->sites, graph->count, GEOGRAPHY_DEPTH, probes);
    ground_reader context = {.ground = ground, .geo = geo, .scratch = arena_create()};
    probe_groups(probes, graph->count, read_group, &context, &context.scratch);
    arena_destroy(&context.scratch);
    deallocate(probes);
}

geography *geography_create(const terrain *ground, const regions *graph) {
    geography *geo = ALLOCATE(geography, 1);
    geo->graph = graph;
    geo->height = ALLOCATE(float, graph->count);
    geo->ruggedness = ALLOCATE(float, graph->count);
    read_ground(ground, geo);
    geo->moisture = moisture_spread(ground, geo);
    return geo;
}

void geography_destroy(geography *geo) {
    if (!geo)
        return;
    deallocate(geo->height);
    deallocate(geo->ruggedness);
    deallocate(geo->moisture);
    deallocate(geo);
}

bool geography_is_shore(const geography *geo, double sea_level, int r) {
    if (!(geo->height[r] < sea_level))
        return false;
    for (int edge = geo->graph->first[r]; edge < geo->graph->first[r + 1]; edge++)
        if (geo->height[geo->graph->around[edge]] >= sea_level)
            return true;
    return false;
}
