// Decodes a TIFF file of strips or tiles into a raster, with libtiff.
#include "server/base/alloc.h"
#include "server/base/attempt.h"
#include "server/decode/geotiff.h"

#include <unistd.h>

constexpr size_t MAX_BLOCK_BYTES = 2048 * MEGABYTE;

// libtiff before 4.5 has one error handler for the whole process, so each thread keeps its own
// text.
static thread_local char last_error[200];

static void on_error(const char *module, const char *format, va_list arguments) {
    vsnprintf(last_error, sizeof last_error, format, arguments);
}

[[gnu::constructor]] static void take_over_messages(void) {
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(nullptr);
}

// A block is a tile, or a strip as wide as the image.
typedef struct {
    uint32_t width, height, block_width, block_height;
    uint16_t bits, format, channels, planar, photometric;
} layout;

static float sample_at(const layout *l, const void *samples, size_t index) {
    if (l->format == SAMPLEFORMAT_IEEEFP)
        return l->bits == 32 ? ((const float *)samples)[index]
                             : (float)((const double *)samples)[index];
    bool is_signed = l->format == SAMPLEFORMAT_INT;
    if (l->bits == 8)
        return (float)(is_signed ? ((const int8_t *)samples)[index]
                                 : ((const uint8_t *)samples)[index]);
    if (l->bits == 16)
        return (float)(is_signed ? ((const int16_t *)samples)[index]
                                 : ((const uint16_t *)samples)[index]);
    return is_signed ? (float)((const int32_t *)samples)[index]
                     : (float)((const uint32_t *)samples)[index];
}

static bool read_layout(TIFF *tiff, layout *l, problem *why) {
    uint16_t compression, orientation;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &l->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &l->height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &l->photometric);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &l->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &l->format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &l->channels);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &l->planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &compression);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &orientation);
    if (compression == COMPRESSION_JPEG && l->photometric == PHOTOMETRIC_YCBCR &&
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        l->photometric = PHOTOMETRIC_RGB;
    l->block_width = l->width;
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &l->block_width);
    TIFFGetFieldDefaulted(tiff, TIFFIsTiled(tiff) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                          &l->block_height);
    l->block_height = l->block_height < l->height ? l->block_height : l->height;

    bool known =
        l->format == SAMPLEFORMAT_IEEEFP
            ? l->bits == 32 || l->bits == 64
            : l->format <= SAMPLEFORMAT_INT && (l->bits == 8 || l->bits == 16 || l->bits == 32);
    return (known && orientation == ORIENTATION_TOPLEFT &&
            (l->photometric == PHOTOMETRIC_MINISBLACK || l->photometric == PHOTOMETRIC_RGB)) ||
           FAIL(why, "must be upright grey or RGB, of 8, 16 or 32-bit integers or of "
                     "floats; " CONVERT_WITH_GDAL);
}

// `block` has `size` bytes for each plane.
static bool read_block(TIFF *tiff, const layout *l, uint32_t x, uint32_t y, uint8_t *block,
                       size_t size, raster *r) {
    int planes = l->planar == PLANARCONFIG_SEPARATE ? l->channels : 1,
        channels_per_plane = l->channels / planes;
    for (int p = 0; p < planes; p++) {
        uint8_t *into = block + (size_t)p * size;
        if ((TIFFIsTiled(tiff) ? TIFFReadTile(tiff, into, x, y, 0, (uint16_t)p)
                               : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, (uint16_t)p),
                                                      into, (tmsize_t)size)) < 0)
            return false;
    }
    uint32_t remaining = (uint32_t)r->map.cells.width - x;
    int count = (int)(l->block_width < remaining ? l->block_width : remaining);
    for (size_t row = 0; row < l->block_height && y + row < l->height; row++) {
        for (int c = 0; c < l->channels; c++)
            for (int k = 0; k < count; k++)
                r->line[k * l->channels + c] =
                    sample_at(l, block + (size_t)(c / channels_per_plane) * size,
                              (row * l->block_width + (size_t)k) * (size_t)channels_per_plane +
                                  (size_t)(c % channels_per_plane));
        raster_put(r, (int)x, (int)(y + row), count);
    }
    return true;
}

static bool read_blocks(TIFF *tiff, const layout *l, uint8_t *block, size_t size, raster *r) {
    for (uint32_t y = 0; y < l->height; y += l->block_height)
        for (uint32_t x = 0; x < (uint32_t)r->map.cells.width; x += l->block_width)
            if (!read_block(tiff, l, x, y, block, size, r))
                return false;
    return true;
}

static bool refuse(problem *why) {
    return FAIL(why, "is a truncated or unreadable TIFF: %s", last_error);
}

static bool read_image(TIFF *tiff, raster *r, problem *why) {
    layout l = {};
    if (!read_layout(tiff, &l, why))
        return false;
    uint16_t extras = 0, *kinds = nullptr;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    r->ignores_alpha = !extras || kinds[extras - 1] == EXTRASAMPLE_UNSPECIFIED;
    uint32_t width = l.width;
    double full = l.format == SAMPLEFORMAT_IEEEFP ? 1 : ldexp(1, l.bits) - 1;
    if (!geotiff_describe(tiff, &width, l.height, r, why) ||
        !raster_begin(r, width, l.height, l.channels, full, why))
        return false;
    size_t size = (size_t)(TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff));
    if (!size || size > MAX_BLOCK_BYTES)
        return FAIL(why, "has strips or tiles of %zu bytes; " CONVERT_WITH_GDAL, size);
    uint8_t *block = allocate(size * l.channels);
    bool read = read_blocks(tiff, &l, block, size, r);
    deallocate(block);
    return read || refuse(why);
}

static void close_tiff(void *tiff) {
    TIFFCleanup(tiff);
}

// "m" keeps the file unmapped, so truncating it during the read gives an error, not SIGBUS.
bool decode_tiff(FILE *file, raster *out, problem *why) {
    lseek(fileno(file), 0, SEEK_SET);
    TIFF *tiff = TIFFFdOpen(fileno(file), "the file", "rm");
    if (!tiff)
        return refuse(why);
    attempt_defer(&(cleanup){.close = close_tiff, .handle = tiff});
    bool read = read_image(tiff, out, why);
    attempt_run_deferred();
    return read;
}
