// Decodes a PNG file into a raster, with libpng.
#include "server/base/alloc.h"
#include "server/base/attempt.h"
#include "server/decode/raster.h"

#include <png.h>

static void on_error(png_structp png, png_const_charp message) {
    problem_set(png_get_error_ptr(png), STATUS_MALFORMED, "is a truncated or damaged PNG: %s",
                message);
    png_longjmp(png, 1);
}

// Keeps libpng from printing its warnings.
static void on_warning(png_structp png, png_const_charp message) {
}

// Samples are taken as they are stored, whatever gamma the file claims. An interlaced file needs
// all its rows at once.
static bool read_rows(png_structp png, png_infop info, uint8_t **rows, raster *r, problem *why) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_read_info(png, info);
    png_set_expand(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    bool is_16_bit = png_get_bit_depth(png, info) == 16;
    if (!raster_begin(r, png_get_image_width(png, info), png_get_image_height(png, info),
                      png_get_channels(png, info), is_16_bit ? UINT16_MAX : UINT8_MAX, why))
        return false;
    float_raster cells = r->map.cells;
    size_t stride = png_get_rowbytes(png, info);
    *rows = allocate(stride * (size_t)(passes > 1 ? cells.height : 1));
    for (int pass = 1; pass <= passes; pass++) {
        for (int row = 0; row < cells.height; row++) {
            uint8_t *bytes = *rows + (passes > 1 ? stride * (size_t)row : 0);
            png_read_row(png, bytes, nullptr);
            for (int k = 0; k < cells.width * r->channels; k++)
                r->line[k] = (float)(is_16_bit ? bytes[2 * k] << 8 | bytes[2 * k + 1] : bytes[k]);
            if (pass == passes)
                raster_put(r, 0, row, cells.width);
        }
    }
    png_read_end(png, nullptr);
    return true;
}

typedef struct {
    png_structp png;
    png_infop info;
} decoder;

static void close_png(void *handle) {
    decoder *d = handle;
    png_destroy_read_struct(&d->png, &d->info, nullptr);
}

bool decode_png(FILE *file, raster *out, problem *why) {
    decoder d = {
        .png = must(png_create_read_struct(PNG_LIBPNG_VER_STRING, why, on_error, on_warning))};
    attempt_defer(&(cleanup){.close = close_png, .handle = &d});
    d.info = must(png_create_info_struct(d.png));
    png_init_io(d.png, file);
    uint8_t *rows = nullptr;
    bool read = read_rows(d.png, d.info, &rows, out, why);
    attempt_run_deferred();
    deallocate(rows);
    return read;
}
