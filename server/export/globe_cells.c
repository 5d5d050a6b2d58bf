// Samples the terrain at the centre of each cell of a globe, and writes the cells as JSON.
#include "server/export/globe_cells.h"

#include "server/base/json_writer.h"
#include "server/mesh/globe_model.h"
#include "server/terrain/climate/biomes.h"
#include "server/terrain/query/sampler.h"

constexpr int HEIGHT_STEPS_PER_METRE = 100; // heights are rounded to centimetres

static void write_lat_lon(buffer *out, const char *key, pd_vec3 direction) {
    pd_lat_lon place = pd_direction_to_lat_lon(direction);
    json_open(out, key, '[');
    json_decimal(out, nullptr, place.lat);
    json_decimal(out, nullptr, place.lon);
    json_close(out, ']');
}

static void write_cell(const regions *graph, int cell, const readings *found, buffer *out) {
    json_open(out, nullptr, '{');
    write_lat_lon(out, "center", graph->sites[cell]);
    json_decimal(out, "height",
                 round(HEIGHT_STEPS_PER_METRE * found->height[cell]) / HEIGHT_STEPS_PER_METRE);
    json_raw(out, "biome", "\"%s\"", biome_names[found->surface[cell][0]]);
    json_open(out, "neighbours", '[');
    for (int edge = graph->first[cell]; edge < graph->first[cell + 1]; edge++)
        json_number(out, nullptr, graph->around[edge]);
    json_close(out, ']');
    json_open(out, "corners", '[');
    for (int edge = graph->first[cell]; edge < graph->first[cell + 1]; edge++)
        write_lat_lon(out, nullptr, regions_corner(graph, cell, edge));
    buffer_text(out, "]}");
}

void globe_cells_write(const planet *world, globe_base base, buffer *out, arena *scratch) {
    regions graph = base_regions(base);
    sampler source = {
        .world = world,
        .depth = sampler_depth(&world->ground, globe_spacing(&world->ground, graph.count))};
    readings found = {.height = ARENA_ARRAY(scratch, double, graph.count),
                      .surface = arena_take(scratch, (size_t)graph.count * sizeof *found.surface)};
    sampler_read(&source, graph.sites, graph.count, found, scratch);
    buffer_text(out, "{\"cells\":[");
    for (int cell = 0; cell < graph.count; cell++)
        write_cell(&graph, cell, &found, out);
    buffer_text(out, "]}\n");
    regions_destroy(&graph);
}
