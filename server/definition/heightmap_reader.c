// Reads a heightmap's elevation and colour files, and converts the elevations to metres.
#include "server/definition/heightmap_reader.h"

#include "server/decode/raster.h"

#include <stdlib.h>
#include <xxhash.h>

constexpr double DEFAULT_LEFT_DEGREES = -180.0;

// A sample of this magnitude or more is missing data. Programs that state no such value often write
// the lowest float.
constexpr float NO_DATA_MAGNITUDE = 1e30f;

// Prefers the config's value, then the one that the file states, and then the usual one.
static double first_of(double given, double stated, double usual) {
    return !isnan(given) ? given : isfinite(stated) ? stated : usual;
}

static bool to_metres(const heightmap_settings *layer, const raster *r, problem *why) {
    double scale = first_of(layer->scale, r->scale, 1),
           offset = first_of(layer->offset, r->offset, 0);
    float missing = (float)fmin(
        fmax(first_of(layer->no_data, r->no_data, NO_DATA_MAGNITUDE), -NO_DATA_MAGNITUDE),
        NO_DATA_MAGNITUDE);
    bool has_data = false;
    for (int row = 0; row < r->map.cells.height; row++) {
        for (float *at = float_raster_row(&r->map.cells, row), *end = at + r->map.cells.width;
             at < end; at++) {
            double metres =
                *at == missing || !(fabsf(*at) < NO_DATA_MAGNITUDE) ? NAN : *at * scale + offset;
            if (fabs(metres) > MAX_HEIGHT)
                return FAIL(why,
                            "has the sample %g, which is %g m; check scale, offset and no_data",
                            *at, metres);
            *at = (float)metres;
            has_data |= !isnan(metres);
        }
    }
    return has_data || FAIL(why, "has no data at all");
}

static bool read_raster(const cJSON *json, const char *key, source_file holder, raster *r,
                        const heightmap_settings *layer, problem *why) {
    const char *name = nullptr;
    if (!reader_text(json, key, &name, why))
        return false;
    if (!name)
        return r->as_colour || FAIL(why, "%s: missing; must name an elevation file", key);
    source_file file = source_file_add(holder, name);
    return (raster_read(file.path, r, why) && (r->as_colour || to_metres(layer, r, why))) ||
           FAIL_WITHIN(why, "%s: %s: ", key, file.path);
}

static uint64_t digest_of(const equirect_raster *map, uint64_t digest) {
    const float_raster *cells = &map->cells;
    const double layout[] = {cells->width, cells->height, map->left, map->margin};
    digest = XXH3_64bits_withSeed(layout, sizeof layout, digest);
    size_t size = cells->values
                      ? (size_t)float_raster_index(cells, 0, cells->height) * sizeof *cells->values
                      : 0;
    return XXH3_64bits_withSeed(cells->values, size, digest);
}

bool heightmap_read(const cJSON *json, source_file holder, heightmap_settings *layer,
                    uint64_t *digest, problem *why) {
    raster heights = {.raw = layer->raw, .raw_width = layer->width, .raw_height = layer->height};
    raster colours = {.as_colour = true};
    bool read = read_raster(json, "path", holder, &heights, layer, why) &&
                read_raster(json, "color", holder, &colours, layer, why);
    layer->elevation = heights.map;
    layer->elevation.left = first_of(layer->left_longitude, heights.map.left, DEFAULT_LEFT_DEGREES);
    layer->colour = colours.map;
    layer->colour.left = first_of(layer->color_left_longitude, colours.map.left,
                                  layer->elevation.left + layer->elevation.margin);
    *digest = digest_of(&layer->colour, digest_of(&layer->elevation, *digest));
    return read;
}
