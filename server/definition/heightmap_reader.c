#include "server/definition/heightmap_reader.h"

#include "server/decode/raster.h"

#include <stdlib.h>
#include <xxhash.h>

#define DEFAULT_LEFT (-180.0)

// Writers that state no value for missing data often use the lowest float.
#define ABSURD 1e30f

// A setting counts before what the file states, and that before the usual value.
static double first_of(double given, double stated, double usual) {
    return !isnan(given) ? given : isfinite(stated) ? stated : usual;
}

static bool to_metres(const heightmap_settings *layer, const raster *r, problem *why) {
    double scale = first_of(layer->scale, r->scale, 1),
           offset = first_of(layer->offset, r->offset, 0);
    float missing =
        (float)fmin(fmax(first_of(layer->no_data, r->no_data, ABSURD), -ABSURD), ABSURD);
    bool any = false;
    for (int row = 0; row < r->map.cells.height; row++) {
        for (float *at = float_raster_row(&r->map.cells, row), *end = at + r->map.cells.width;
             at < end; at++) {
            double metres = *at == missing || !(fabsf(*at) < ABSURD) ? NAN : *at * scale + offset;
            if (fabs(metres) > MAX_HEIGHT)
                return FAIL(why,
                            "has the sample %g, which is %g m; check scale, offset and no_data",
                            *at, metres);
            *at = (float)metres;
            any |= !isnan(metres);
        }
    }
    return any || FAIL(why, "has no data at all");
}

static bool read_raster(const cJSON *json, const char *key, source_file holder, raster *r,
                        const heightmap_settings *layer, problem *why) {
    const char *name = NULL;
    if (!reader_text(json, key, &name, why))
        return false;
    if (!name)
        return r->as_colour || FAIL(why, "%s: missing; must name an elevation file", key);
    source_file file = reader_refer(holder, name);
    return (raster_read(file.path, r, why) && (r->as_colour || to_metres(layer, r, why))) ||
           FAIL_WITHIN(why, "%s: %s: ", key, file.path);
}

static uint64_t digest_of(const equirect_raster *map, uint64_t digest) {
    const float_raster *s = &map->cells;
    const double frame[] = {s->width, s->height, map->left, map->margin};
    digest = XXH3_64bits_withSeed(frame, sizeof frame, digest);
    size_t size = s->values ? (size_t)float_raster_index(s, 0, s->height) * sizeof *s->values : 0;
    return XXH3_64bits_withSeed(s->values, size, digest);
}

bool heightmap_read(const cJSON *json, source_file holder, heightmap_settings *layer,
                    uint64_t *digest, problem *why) {
    raster heights = {false, layer->raw, layer->width, layer->height}, colours = {true};
    bool read = read_raster(json, "path", holder, &heights, layer, why) &&
                read_raster(json, "color", holder, &colours, layer, why);
    layer->elevation = heights.map;
    layer->elevation.left = first_of(layer->left_longitude, heights.map.left, DEFAULT_LEFT);
    layer->colour = colours.map;
    layer->colour.left = first_of(layer->color_left_longitude, colours.map.left,
                                  layer->elevation.left + layer->elevation.margin);
    *digest = digest_of(&layer->colour, digest_of(&layer->elevation, *digest));
    return read;
}
