// The `heightmap` layer's settings. Whoever reads the config gives it its maps, since layers do no
// I/O.
#ifndef HEIGHTMAP_H
#define HEIGHTMAP_H

#include "server/terrain/rasters/range_pyramid.h"
#include "server/terrain/rasters/raster_layer.h"

// An equirectangular map of the whole planet.
typedef struct {
    float_raster cells; // the layer takes them over
    double left;        // the longitude of its left edge
    double margin;      // degrees by which its top and bottom edges lie past the poles
} equirect_raster;

// How a file with no header holds its 16 bits.
typedef enum { RAW_NONE, RAW_U16LE, RAW_U16BE, RAW_S16LE, RAW_S16BE } raw_format;

typedef struct {
    double scale, offset, no_data, left_longitude, color_left_longitude;
    raw_format raw;
    int width, height;

    equirect_raster elevation; // in metres, and NaN where there is no data
    equirect_raster colour;    // 0xRRGGBB as floats; its values are null if there is none

    // Resolving the settings moves the cells into these, which all planets of the definition share.
    pyramid relief;
    range_pyramid ranges;                     // of the relief
    pyramid colour_levels;                    // holds only the sizes; `texels` has the values
    uint8_t (*texels[MAX_PYRAMID_LEVELS])[3]; // red, green and blue, for each of those levels
} heightmap_settings;

extern const layer_type heightmap_layer;

#endif
