// Chooses a decoder by a file's first bytes, reads raw files, and stores the decoded pixels.
#include "server/decode/raster.h"

#include "server/base/alloc.h"
#include "server/base/attempt.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t MAX_PIXELS = (size_t)1 << 28;
constexpr size_t MAX_SIDE = (size_t)1 << 17;

// The most colour that a grey picture may have, as a fraction of white averaged over its pixels.
// JPEG always leaves a little.
constexpr double MAX_GREY_CHROMA = 0.015;

bool raster_begin(raster *r, size_t width, size_t height, int channels, double full, problem *why) {
    if (!width || !height || width > MAX_SIDE || height > MAX_SIDE || width * height > MAX_PIXELS)
        return FAIL(
            why, "is %zu x %zu, and may have at most %zu pixels, or %zu a side; " CONVERT_WITH_GDAL,
            width, height, MAX_PIXELS, MAX_SIDE);
    if (channels < 1 || channels > 4)
        return FAIL(why, "has %d bands, and may have 1 to 4; " CONVERT_WITH_GDAL, channels);
    r->map.cells = float_raster_create((int)width, (int)height);
    r->channels = channels;
    r->full = full;
    r->line = ALLOCATE(float, width *(size_t)channels);
    return true;
}

void raster_put(raster *r, int column, int row, int count) {
    float *out = float_raster_row(&r->map.cells, row) + column,
          to_byte = (float)(UINT8_MAX / r->full);
    int green = r->channels >= 3; // the index of the green channel, or 0 in a grey picture
    for (const float *pixel = r->line; count-- > 0; pixel += r->channels, out++) {
        if (r->as_colour) {
            *out = 0;
            for (int c = 0; c < 3; c++)
                *out = 256 * *out +
                       (float)(int)pd_clamp(pixel[c * green] * to_byte + 0.5f, 0, UINT8_MAX);
        } else {
            *out = r->channels % 2 == 0 && !r->ignores_alpha && pixel[r->channels - 1] == 0
                       ? NAN
                       : pixel[green];
            r->chroma +=
                green && !isnan(*out) ? fabsf(pixel[0] - pixel[1]) + fabsf(pixel[2] - pixel[1]) : 0;
        }
    }
}

static bool decode_raw(FILE *file, size_t size, raster *r, problem *why) {
    size_t width = r->raw_width > 0 ? (size_t)r->raw_width : (size_t)sqrt((double)size);
    size_t height = r->raw_height > 0 ? (size_t)r->raw_height : width / 2;
    if (size != 2 * width * height)
        return FAIL(why,
                    "has %zu bytes, but %zu x %zu samples need %zu; it is truncated, or needs its "
                    "width and height",
                    size, width, height, 2 * width * height);
    if (!raster_begin(r, width, height, 1, UINT16_MAX, why))
        return false;
    int high_byte = r->raw == RAW_U16LE || r->raw == RAW_S16LE;
    uint8_t (*pairs)[2] = allocate(width * sizeof *pairs);
    size_t row = 0;
    for (; row < height && fread(pairs, sizeof *pairs, width, file) == width; row++) {
        for (size_t k = 0; k < width; k++) {
            int value = pairs[k][high_byte] << 8 | pairs[k][!high_byte];
            r->line[k] = (float)(r->raw >= RAW_S16LE ? (int16_t)value : value);
        }
        raster_put(r, 0, (int)row, (int)width);
    }
    deallocate(pairs);
    return row == height || FAIL(why, "is truncated");
}

static const struct format {
    const char *name, *magic;
    bool (*decode)(FILE *file, raster *out, problem *why);
} formats[] = {
    {.name = "PNG", .magic = "\x89PNG", .decode = decode_png},
    {.name = "JPEG", .magic = "\xff\xd8\xff", .decode = decode_jpeg},
    {.name = "TIFF", .magic = "II", .decode = decode_tiff},
    {.name = "TIFF", .magic = "MM", .decode = decode_tiff},
    {0},
};

static bool decode(FILE *file, raster *r, problem *why) {
    struct stat about;
    if (fstat(fileno(file), &about) != 0 || !S_ISREG(about.st_mode))
        return FAIL(why, "is not a file");
    char start[4] = {};
    if (pread(fileno(file), start, sizeof start, 0) < 0)
        return FAIL(why, "cannot read it: %s", strerror(errno));
    const struct format *f = formats;
    while (f->name && memcmp(start, f->magic, strlen(f->magic)) != 0)
        f++;
    if (r->raw != RAW_NONE)
        return decode_raw(file, (size_t)about.st_size, r, why) ||
               (f->name && FAIL(why, "is a %s, so leave out raw", f->name));
    if (f->name && (r->raw_width > 0 || r->raw_height > 0))
        return FAIL(why, "is a %s, and width and height are only for raw files", f->name);
    if (f->name)
        return f->decode(file, r, why);
    return FAIL(why, "is not a PNG, TIFF or JPEG; %s",
                r->as_colour ? CONVERT_WITH_GDAL
                             : "if it is bare 16-bit samples, set raw to u16le, u16be, s16le or "
                               "s16be, or else " CONVERT_WITH_GDAL);
}

static void close_file(void *file) {
    fclose(file);
}

bool raster_read(const char *path, raster *out, problem *why) {
    out->map.left = out->scale = out->offset = out->no_data = NAN;
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(why, "cannot read it: %s", strerror(errno));
    attempt_defer(&(cleanup){.close = close_file, .handle = file});
    bool read = decode(file, out, why);
    attempt_run_deferred();
    deallocate(out->line);
    float_raster cells = out->map.cells;
    return read && (out->chroma <= MAX_GREY_CHROMA * out->full * cells.width * cells.height ||
                    FAIL(why, "is in colour, so its pixels are not elevations"));
}
