// Produces Web Mercator tiles of height and colour.
#include "server/export/height_encodings.h"
#include "server/export/projected_raster.h"
#include "server/producers/parameter_defaults.h"
#include "server/producers/route_handlers.h"

enum { TILE_PIXELS = WEB_MAP_SIDE * WEB_MAP_SIDE };

static projected_raster web_map_raster(const resource *r) {
    pixel_grid grid = web_mercator_grid(r->tile);
    return (projected_raster){.grid = grid, .source = query_sampler(r, grid.depth)};
}

produce_result produce_terrarium_xyz(resource *r, arena *scratch, buffer *out, problem *why) {
    projected_raster raster = web_map_raster(r);
    double *heights = ARENA_ARRAY(scratch, double, TILE_PIXELS);
    render_heights(&raster, heights, nullptr, scratch);
    image picture = image_take(WEB_MAP_SIDE, WEB_MAP_SIDE, IMAGE_RGB, scratch);
    heights_to_terrarium(heights, TILE_PIXELS, picture.pixels);
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_color_xyz(resource *r, arena *scratch, buffer *out, problem *why) {
    projected_raster raster = web_map_raster(r);
    png_encode(render_colours(&raster, scratch), out, scratch);
    return PRODUCE_DONE;
}
