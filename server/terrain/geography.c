#include "server/terrain/geography.h"

#include "server/base/alloc.h"
#include "server/base/random.h"
#include "server/terrain/moisture.h"
#include "server/terrain/probe.h"

geography *geography_of(terrain *ground) {
    if (!ground->geography) {
        ground->geography = ALLOCATE(geography, 1);
        ground->geography->graph =
            regions_create(ground->region_options, random_branch(ground->seed, "regions"));
    }
    return ground->geography;
}

typedef struct {
    const terrain *ground;
    arena scratch;
} reading;

static void read_group(window area, const probe *group, int count, void *context) {
    reading *r = context;
    geography *world = r->ground->geography;
    patch samples = synthesise_with_channels(r->ground, area, WANT_HEIGHT, &r->scratch);
    for (const probe *p = group; p < group + count; p++) {
        world->height[p->index] = (float)probe_height(&samples, p);
        if (terrain_reads_steering(r->ground))
            world->ruggedness[p->index] =
                samples.channels[RUGGEDNESS][patch_index(&samples, p->cell.i, p->cell.j)];
    }
}

static void read_ground(const terrain *ground, const regions *graph) {
    probe *probes = ALLOCATE(probe, graph->count);
    probe_locate_all(ground->shape.mapping, graph->sites, graph->count, GEOGRAPHY_DEPTH, probes);
    reading context = {ground, arena_create()};
    probe_groups(probes, graph->count, read_group, &context, &context.scratch);
    arena_destroy(&context.scratch);
    deallocate(probes);
}

geography *geography_survey(terrain *ground) {
    geography *world = geography_of(ground);
    if (!world->height) {
        world->height = ALLOCATE(float, world->graph.count);
        world->ruggedness = ALLOCATE(float, world->graph.count);
        read_ground(ground, &world->graph);
        world->moisture = moisture_spread(ground, world);
    }
    return world;
}

bool geography_is_shore(const geography *world, double sea_level, int r) {
    const regions *graph = &world->graph;
    for (int edge = graph->first[r]; world->height[r] < sea_level && edge < graph->first[r + 1];
         edge++)
        if (world->height[graph->around[edge]] >= sea_level)
            return true;
    return false;
}

void geography_destroy(geography *world) {
    if (!world)
        return;
    regions_destroy(&world->graph);
    deallocate(world->plate);
    deallocate(world->height);
    deallocate(world->ruggedness);
    deallocate(world->moisture);
    deallocate(world);
}
