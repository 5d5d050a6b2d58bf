// Reads a GeoTIFF's extent, and the scale, offset and no-data value of its samples.
#ifndef GEOTIFF_H
#define GEOTIFF_H

#include "server/decode/raster.h"

#include <tiffio.h>

// Fails if the file says that it is not a global, north-up grid of longitude and latitude. A last
// column that repeats the first is taken off `*width`.
bool geotiff_describe(TIFF *tiff, uint32_t *width, uint32_t height, raster *out, problem *why);

#endif
