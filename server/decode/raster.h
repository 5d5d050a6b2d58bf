// Reads the image files that heightmaps and their colours come in.
#ifndef RASTER_H
#define RASTER_H

#include "server/terrain/layers/heightmap.h"

#include <stdio.h>

typedef struct {
    // What the caller wants, and what it knows of a file with no header.
    bool as_colour;
    raw_format raw;
    int raw_width, raw_height; // or -1

    // Samples as they are stored, and NaN where they are transparent; or colours as 0xRRGGBB.
    // The caller frees them, whatever the result.
    equirect_raster map;
    double scale, offset, no_data; // these and `map.left` are NaN unless the file states them

    // The decoders' own.
    int channels;       // grey, grey and alpha, RGB or RGBA
    bool ignores_alpha; // the last channel of two or four is something else
    double full;        // the value of white
    double chroma;      // the sum of the differences between channels
    float *line;        // room for the samples of one row
} raster;

bool raster_read(const char *path, raster *out, problem *why);

// For the decoders. raster_put takes `count` pixels from `line`.
bool raster_begin(raster *r, size_t width, size_t height, int channels, double full, problem *why);
void raster_put(raster *r, int column, int row, int count);

bool decode_png(FILE *file, raster *out, problem *why);
bool decode_jpeg(FILE *file, raster *out, problem *why);
bool decode_tiff(FILE *file, raster *out, problem *why);

#define CONVERT_WITH_GDAL "convert it with the gdalwarp line in the manual's page on heightmaps"

#endif
