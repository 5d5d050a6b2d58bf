// The projections in which rasters are exported. Each maps pixels to directions from the planet's
// centre.
#ifndef PROJECTIONS_H
#define PROJECTIONS_H

#include "server/terrain/core/terrain.h"

// The ways to lay out the whole planet in one image.
typedef enum { MAP_EQUIRECT, MAP_ICO, MAP_CUBE } map_projection;

// At the equator, a web map's pixel of zoom z is as wide as a cell of depth z + ZOOM_DEPTH.
enum { WEB_MAP_SIDE = 256, ZOOM_DEPTH = 6 };

// A grid of pixels laid over the planet.
typedef struct pixel_grid {
    int width, height;
    int depth; // of the terrain grid whose cells suit these pixels

    // Gives the directions of `count` pixels of a row. A pixel's centre is at whole coordinates.
    void (*to_directions)(const struct pixel_grid *grid, double column, int row, int count,
                          pd_vec3 *out);

    // Only `to_directions` reads these.
    union {
        pd_tile web_tile;
        struct {
            pd_vec3 centre;
            pd_vec3 east, south; // each as long as the angle between two pixels, in radians
        } azimuthal;
    };
} pixel_grid;

// The whole planet. A width that is not positive selects the projection's default. A cube map's
// width is rounded down to a multiple of six.
pixel_grid world_map_grid(const terrain *ground, map_projection projection, int width);

// One Web Mercator tile, whose `level` is the zoom.
pixel_grid web_mercator_grid(pd_tile tile);

// A north-up square in the azimuthal equidistant projection, with `side` pixels along each edge and
// `spacing` metres between them.
pixel_grid azimuthal_grid(const terrain *ground, pd_lat_lon centre, int side, double spacing);

#endif
