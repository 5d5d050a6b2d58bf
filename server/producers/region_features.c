// Produces a planet's regions as GeoJSON polygons.
#include "server/base/json_writer.h"
#include "server/encode/geojson.h"
#include "server/producers/feature_collection.h"
#include "server/producers/route_handlers.h"
#include "server/terrain/climate/biomes.h"
#include "server/terrain/climate/region_attributes.h"

enum { MAX_REGIONS = 250000 };

static void write_region(const planet *world, int r, arena *scratch, buffer *out) {
    const terrain *ground = &world->ground;
    const regions *graph = world->regions;
    double height = world->geography->height[r],
           altitude = isnan(ground->sea_level) ? height : height - ground->sea_level;
    float temperature = climate_temperature((float)graph->sites[r].z, (float)altitude);
    geojson_open_feature(out);
    json_number(out, "id", r);
    json_open(out, "properties", '{');
    json_decimal(out, "plate", world->plates ? (double)world->plates[r] : NAN);
    json_raw(out, "height", "%.1f", height);
    json_text(out, "biome",
              biome_names[biome_at(height, ground->sea_level, ground->sea_level, temperature,
                                   world->geography->moisture[r])]);
    json_close(out, '}');
    int count = graph->first[r + 1] - graph->first[r];
    pd_vec3 *ring = ARENA_ARRAY(scratch, pd_vec3, count);
    for (int k = 0; k < count; k++)
        ring[k] = regions_corner(graph, r, graph->first[r] + k);
    geojson_polygon(out, ring, count);
    json_close(out, '}');
}

produce_result produce_regions(resource *r, arena *scratch, buffer *out, problem *why) {
    const regions *graph = r->world->regions;
    feature_source source = {.items = "regions",
                             .count = graph ? graph->count : -1,
                             .max_count = MAX_REGIONS,
                             .write = write_region};
    return feature_collection_write(r, source, scratch, out, why);
}
