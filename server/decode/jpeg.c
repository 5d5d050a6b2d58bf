#include "server/decode/raster.h"

#include <jpeglib.h>
#include <setjmp.h>

// This needs jpeglib.h before it.
#include <jerror.h>

typedef struct {
    struct jpeg_error_mgr manager; // first, so that a manager is its escape
    jmp_buf back;
    problem *why;
} escape;

static void on_error(j_common_ptr jpeg) {
    escape *way = (escape *)jpeg->err;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    problem_set(way->why, STATUS_MALFORMED, "is a truncated or unreadable JPEG: %s", message);
    longjmp(way->back, 1);
}

// libjpeg only warns of missing data, and goes on in grey.
static void on_message(j_common_ptr jpeg, int level) {
    if (level < 0 && jpeg->err->msg_code != JWRN_EXTRANEOUS_DATA)
        on_error(jpeg);
}

static bool read_rows(j_decompress_ptr jpeg, escape *way, raster *r) {
    if (setjmp(way->back))
        return false;
    jpeg_read_header(jpeg, TRUE);
    jpeg->out_color_space = JCS_RGB;
    if (!raster_begin(r, jpeg->image_width, jpeg->image_height, 3, UINT8_MAX, way->why))
        return false;
    jpeg_start_decompress(jpeg);
    JSAMPARRAY bytes =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, 3 * jpeg->output_width, 1);
    for (int row = 0; row < r->map.cells.height; row++) {
        jpeg_read_scanlines(jpeg, bytes, 1);
        for (int k = 0; k < 3 * r->map.cells.width; k++)
            r->line[k] = bytes[0][k];
        raster_put(r, 0, row, r->map.cells.width);
    }
    return true;
}

bool decode_jpeg(FILE *file, raster *out, problem *why) {
    escape way = {.why = why};
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&way.manager)};
    jpeg_create_decompress(&jpeg);
    way.manager.error_exit = on_error;
    way.manager.emit_message = on_message;
    jpeg_stdio_src(&jpeg, file);
    bool read = read_rows(&jpeg, &way, out);
    jpeg_destroy_decompress(&jpeg);
    return read;
}
