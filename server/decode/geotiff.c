#include "server/decode/geotiff.h"

#include <stdlib.h>

// TIFF tags, GeoTIFF keys, and the values of those.
enum { PIXEL_SCALE = 33550, TIEPOINT = 33922, TRANSFORMATION = 34264, KEYS = 34735 };
enum { KEY_DOUBLES = 34736, GDAL_METADATA = 42112, GDAL_NO_DATA = 42113 };
enum { MODEL = 1024, RASTER = 1025, SEMI_MAJOR_AXIS = 2057, PROJECTION = 3075 };
enum { ORIGIN_LONGITUDE = 3080, CENTRE_LONGITUDE = 3088 };
enum { PROJECTED = 1, PIXEL_IS_POINT = 2, EQUIRECTANGULAR = 17 };

#define WGS84_RADIUS 6378137.0

// Newer versions of libtiff know some of these tags, and hand those over in other ways.
static const void *tag_values(TIFF *tiff, uint32_t tag, TIFFDataType type, uint32_t *count) {
    const TIFFField *field = TIFFFindField(tiff, tag, type);
    void *values = NULL;
    uint16_t few = 0;
    *count = 0;
    if (field && !TIFFFieldPassCount(field))
        *count = TIFFGetField(tiff, tag, &values) ? 1 : 0;
    else if (field && TIFFFieldReadCount(field) == TIFF_VARIABLE2)
        TIFFGetField(tiff, tag, count, &values);
    else if (field && TIFFGetField(tiff, tag, &few, &values))
        *count = few;
    return values;
}

static double geo_key(TIFF *tiff, int id, double otherwise) {
    uint32_t count, double_count;
    const uint16_t *keys = tag_values(tiff, KEYS, TIFF_SHORT, &count);
    const double *doubles = tag_values(tiff, KEY_DOUBLES, TIFF_DOUBLE, &double_count);
    for (uint32_t k = 4; k + 4 <= count; k += 4) {
        if (keys[k] == id && keys[k + 1] == 0)
            return keys[k + 3];
        if (keys[k] == id && keys[k + 1] == KEY_DOUBLES && keys[k + 3] < double_count)
            return doubles[keys[k + 3]];
    }
    return otherwise;
}

// The number that follows `after` in one of GDAL's texts, or NaN.
static double number_in(TIFF *tiff, uint32_t tag, const char *after) {
    const char *text = tag_values(tiff, tag, TIFF_ASCII, &(uint32_t){0});
    const char *found = text ? strstr(text, after) : NULL;
    return found ? strtod(found + strlen(after), NULL) : NAN;
}

bool geotiff_describe(TIFF *tiff, uint32_t *width, uint32_t height, raster *out, problem *why) {
    out->no_data = number_in(tiff, GDAL_NO_DATA, "");
    out->scale = number_in(tiff, GDAL_METADATA, "role=\"scale\">");
    out->offset = number_in(tiff, GDAL_METADATA, "role=\"offset\">");
    uint32_t scales, ties;
    const double *scale = tag_values(tiff, PIXEL_SCALE, TIFF_DOUBLE, &scales);
    const double *tie = tag_values(tiff, TIEPOINT, TIFF_DOUBLE, &ties);
    if (scales < 2 || ties < 6)
        return !(ties || tag_values(tiff, TRANSFORMATION, TIFF_DOUBLE, &ties)) ||
               FAIL(why, "is not a north-up grid; " CONVERT_WITH_GDAL);

    bool projected = geo_key(tiff, MODEL, 0) == PROJECTED;
    if (projected && geo_key(tiff, PROJECTION, EQUIRECTANGULAR) != EQUIRECTANGULAR)
        return FAIL(why, "is not equirectangular; " CONVERT_WITH_GDAL);
    double unit = projected ? 1 / (PD_DEGREE * geo_key(tiff, SEMI_MAJOR_AXIS, WGS84_RADIUS)) : 1;
    double centre = geo_key(tiff, CENTRE_LONGITUDE, geo_key(tiff, ORIGIN_LONGITUDE, 0));
    double shift = geo_key(tiff, RASTER, 0) == PIXEL_IS_POINT ? 0.5 : 0;
    double across = unit * scale[0], down = unit * scale[1];
    double left = unit * tie[3] - (tie[0] + shift) * across + centre;
    double top = unit * tie[4] + (tie[1] + shift) * down, bottom = top - height * down;
    double right = left + *width * across;
    bool global = (fabs(right - left - 360) < 1.5 * across && fabs(top - 90) < down &&
                   fabs(bottom + 90) < down && fabs(left) <= 360);
    if (!global && projected)
        return FAIL(why, "is regional, or not equirectangular; " CONVERT_WITH_GDAL);
    if (!global)
        return FAIL(why,
                    "is regional: it spans longitudes %.6g to %.6g and latitudes %.6g to %.6g, not "
                    "the whole planet; " CONVERT_WITH_GDAL,
                    left, right, bottom, top);
    *width -= right - left - 360 > across / 2;
    out->map.left = left;
    out->map.margin = (top - bottom - 180) / 2;
    return true;
}
