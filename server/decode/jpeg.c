// Decodes a JPEG file into a raster, with libjpeg.
#include "server/base/attempt.h"
#include "server/decode/raster.h"

#include <jpeglib.h>
#include <setjmp.h>

// This needs jpeglib.h before it.
#include <jerror.h>

typedef struct {
    struct jpeg_error_mgr manager; // first, so that libjpeg's pointer to it can be cast
    jmp_buf on_failure;
    problem *why;
} error_handler;

static void on_error(j_common_ptr jpeg) {
    error_handler *handler = (error_handler *)jpeg->err;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    problem_set(handler->why, STATUS_MALFORMED, "is a truncated or unreadable JPEG: %s", message);
    longjmp(handler->on_failure, 1);
}

// libjpeg only warns of missing data and fills it with grey, so warnings are treated as errors.
static void on_message(j_common_ptr jpeg, int level) {
    if (level < 0 && jpeg->err->msg_code != JWRN_EXTRANEOUS_DATA)
        on_error(jpeg);
}

static bool read_rows(j_decompress_ptr jpeg, error_handler *handler, raster *r) {
    if (setjmp(handler->on_failure))
        return false;
    jpeg_read_header(jpeg, TRUE);
    jpeg->out_color_space = JCS_RGB;
    if (!raster_begin(r, jpeg->image_width, jpeg->image_height, 3, UINT8_MAX, handler->why))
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

static void close_jpeg(void *jpeg) {
    jpeg_destroy_decompress(jpeg);
}

bool decode_jpeg(FILE *file, raster *out, problem *why) {
    error_handler handler = {.why = why};
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&handler.manager)};
    jpeg_create_decompress(&jpeg);
    handler.manager.error_exit = on_error;
    handler.manager.emit_message = on_message;
    jpeg_stdio_src(&jpeg, file);
    attempt_defer(&(cleanup){.close = close_jpeg, .handle = &jpeg});
    bool read = read_rows(&jpeg, &handler, out);
    attempt_run_deferred();
    return read;
}
