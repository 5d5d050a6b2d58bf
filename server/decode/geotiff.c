// Reads GeoTIFF's and GDAL's tags, and checks that the image covers the whole planet.
#include "server/decode/geotiff.h"

#include <stdlib.h>

// TIFF tags.
enum { PIXEL_SCALE = 33550, TIEPOINT = 33922, TRANSFORMATION = 34264, KEYS = 34735 };
enum { KEY_DOUBLES = 34736, GDAL_METADATA = 42112, GDAL_NO_DATA = 42113 };

// GeoTIFF keys.
enum { MODEL = 1024, RASTER = 1025, SEMI_MAJOR_AXIS = 2057, PROJECTION = 3075 };
enum { ORIGIN_LONGITUDE = 3080, CENTRE_LONGITUDE = 3088 };

// Values of the keys MODEL, RASTER and PROJECTION.
enum { PROJECTED = 1, PIXEL_IS_POINT = 2, EQUIRECTANGULAR = 17 };

constexpr double WGS84_RADIUS = 6378137.0; // metres

// A global grid's width may differ from 360 degrees by less than this many pixels.
constexpr double WIDTH_TOLERANCE = 1.5;

// An entry of the key directory. A location of 0 means that `value` is the value itself, and any
// other is the tag of an array that `value` indexes. The first entry is the directory's header.
typedef struct {
    uint16_t id, location, count, value;
} key_entry;

// Returns a tag's values, or null. TIFFGetField's arguments depend on whether this version of
// libtiff knows the tag.
static const void *tag_values(TIFF *tiff, uint32_t tag, TIFFDataType type, uint32_t *count) {
    const TIFFField *field = TIFFFindField(tiff, tag, type);
    void *values = nullptr;
    uint16_t short_count = 0;
    *count = 0;
    if (field && !TIFFFieldPassCount(field))
        *count = TIFFGetField(tiff, tag, &values) ? 1 : 0;
    else if (field && TIFFFieldReadCount(field) == TIFF_VARIABLE2)
        TIFFGetField(tiff, tag, count, &values);
    else if (field && TIFFGetField(tiff, tag, &short_count, &values))
        *count = short_count;
    return values;
}

static double geo_key(TIFF *tiff, int id, double otherwise) {
    uint32_t count, double_count;
    const key_entry *keys = tag_values(tiff, KEYS, TIFF_SHORT, &count);
    const double *doubles = tag_values(tiff, KEY_DOUBLES, TIFF_DOUBLE, &double_count);
    for (size_t k = 1; k < count * sizeof(uint16_t) / sizeof *keys; k++) {
        if (keys[k].id == id && keys[k].location == 0)
            return keys[k].value;
        if (keys[k].id == id && keys[k].location == KEY_DOUBLES && keys[k].value < double_count)
            return doubles[keys[k].value];
    }
    return otherwise;
}

// Returns the number that follows `after` in one of GDAL's text tags, or NaN.
static double number_in(TIFF *tiff, uint32_t tag, const char *after) {
    const char *text = tag_values(tiff, tag, TIFF_ASCII, &(uint32_t){});
    const char *found = text ? strstr(text, after) : nullptr;
    return found ? strtod(found + strlen(after), nullptr) : NAN;
}

bool geotiff_describe(TIFF *tiff, uint32_t *width, uint32_t height, raster *out, problem *why) {
    out->no_data = number_in(tiff, GDAL_NO_DATA, "");
    out->scale = number_in(tiff, GDAL_METADATA, "role=\"scale\">");
    out->offset = number_in(tiff, GDAL_METADATA, "role=\"offset\">");
    uint32_t scales, ties;
    const double *scale = tag_values(tiff, PIXEL_SCALE, TIFF_DOUBLE, &scales);
    const double *tie = tag_values(tiff, TIEPOINT, TIFF_DOUBLE, &ties);
    // A file with no georeferencing at all is taken to be global.
    if (scales < 2 || ties < 6)
        return !(ties || tag_values(tiff, TRANSFORMATION, TIFF_DOUBLE, &ties)) ||
               FAIL(why, "is not a north-up grid; " CONVERT_WITH_GDAL);

    bool projected = geo_key(tiff, MODEL, 0) == PROJECTED;
    if (projected && geo_key(tiff, PROJECTION, EQUIRECTANGULAR) != EQUIRECTANGULAR)
        return FAIL(why, "is not equirectangular; " CONVERT_WITH_GDAL);
    double degrees_per_unit =
        projected ? 1 / (PD_DEGREE * geo_key(tiff, SEMI_MAJOR_AXIS, WGS84_RADIUS)) : 1;
    double centre = geo_key(tiff, CENTRE_LONGITUDE, geo_key(tiff, ORIGIN_LONGITUDE, 0));
    double shift = geo_key(tiff, RASTER, 0) == PIXEL_IS_POINT ? 0.5 : 0;
    double across = degrees_per_unit * scale[0], down = degrees_per_unit * scale[1];
    double left = degrees_per_unit * tie[3] - (tie[0] + shift) * across + centre;
    double top = degrees_per_unit * tie[4] + (tie[1] + shift) * down, bottom = top - height * down;
    double right = left + *width * across;
    bool global = (fabs(right - left - 360) < WIDTH_TOLERANCE * across && fabs(top - 90) < down &&
                   fabs(bottom + 90) < down && fabs(left) <= 360);
    if (!global && projected)
        return FAIL(why, "is regional, or not equirectangular; " CONVERT_WITH_GDAL);
    if (!global)
        return FAIL(why,
                    "is regional: it spans longitudes %.6g to %.6g and latitudes %.6g to %.6g, not "
                    "the whole planet; " CONVERT_WITH_GDAL,
                    left, right, bottom, top);
    if (right - left - 360 > across / 2)
        --*width; // the last column repeats the first
    out->map.left = left;
    out->map.margin = (top - bottom - 180) / 2;
    return true;
}
