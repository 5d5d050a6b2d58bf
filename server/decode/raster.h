// Reads the image files that heightmaps and their colours come in.
#ifndef RASTER_H
#define RASTER_H

#include "server/terrain/layers/heightmap.h"

#include <stdio.h>

typedef struct {
    // The caller sets these. The last three describe a file that has no header.
    bool as_colour;
    raw_format raw;
    int raw_width, raw_height; // or -1

    // The samples as the file stores them, with NaN where it is transparent. With `as_colour` they
    // are colours, as 0xRRGGBB. The caller frees them, even after a failure.
    equirect_raster map;
    double scale, offset, no_data; // these and `map.left` are NaN unless the file states them

    // Only the decoders use these.
    int channels;       // grey, grey and alpha, RGB or RGBA
    bool ignores_alpha; // the last of two or four channels is not alpha
    double full;        // the value of white
    double chroma;      // the sum of the differences between channels
    float *line;        // room for the samples of one row
} raster;

bool raster_read(const char *path, raster *out, problem *why);

// A decoder calls raster_begin once. It then fills `line` and calls raster_put, which stores
// `count` pixels from it, for each run of pixels.
bool raster_begin(raster *r, size_t width, size_t height, int channels, double full, problem *why);
void raster_put(raster *r, int column, int row, int count);

bool decode_png(FILE *file, raster *out, problem *why);
bool decode_jpeg(FILE *file, raster *out, problem *why);
bool decode_tiff(FILE *file, raster *out, problem *why);

#define CONVERT_WITH_GDAL "convert it with the gdalwarp line in the manual's page on heightmaps"

#endif
