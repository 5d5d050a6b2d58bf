// The `heightmap` layer's state. Whoever reads the config gives it its maps, since layers do no
// I/O.
#ifndef HEIGHTMAP_H
#define HEIGHTMAP_H

#include "server/terrain/imprint.h"

// An equirectangular map of the whole planet.
typedef struct {
    sheet cells;   // the layer takes them over
    double left;   // the longitude of its left edge
    double margin; // degrees by which its top and bottom edges lie past the poles
} chart;

// How a file with no header holds its 16 bits.
typedef enum { RAW_NONE, RAW_U16LE, RAW_U16BE, RAW_S16LE, RAW_S16BE } raw_format;

typedef struct {
    imprint plan;
    double scale, offset, no_data, left_longitude, color_left_longitude;
    raw_format raw;
    int width, height;

    chart elevation; // in metres, and NaN where there is no data
    chart colour;    // 0xRRGGBB as floats, or with no cells

    pyramid relief, drape; // the drape has only its sizes, and these for its values
    uint8_t (*texels[MAX_SHEETS])[3];
} heightmap;

extern const layer_type heightmap_layer;

#endif
