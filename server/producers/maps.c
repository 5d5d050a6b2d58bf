// Produces maps of the whole planet.
#include "server/producers/maps.h"

#include "server/producers/parameter_defaults.h"
#include "server/producers/route_handlers.h"

projected_raster map_raster(const resource *r, map_projection projection) {
    pixel_grid grid = world_map_grid(&r->world->ground, projection, r->query.width);
    return (projected_raster){.grid = grid, .source = query_sampler(r, grid.depth)};
}

produce_result produce_map_color(resource *r, arena *scratch, buffer *out, problem *why) {
    projected_raster map = map_raster(r, r->query.projection);
    png_encode(render_colours(&map, scratch), out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_map_height(resource *r, arena *scratch, buffer *out, problem *why) {
    double min, max;
    if (!query_range(r, &min, &max, why))
        return PRODUCE_FAILED;
    projected_raster map = map_raster(r, r->query.projection);
    png_encode(render_grey16(&map, min, max, scratch), out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_map_normal(resource *r, arena *scratch, buffer *out, problem *why) {
    projected_raster map = map_raster(r, r->query.projection);
    png_encode(render_normals(&map, scratch), out, scratch);
    return PRODUCE_DONE;
}
