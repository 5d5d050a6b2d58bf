// Encodes RGB images as JPEG, with libjpeg.
#include "server/encode/image.h"

#include "server/base/attempt.h"

#include <stdio.h>

#include <jpeglib.h>

enum { QUALITY = 88 };

// The image is always valid, so libjpeg can fail only for lack of memory.
static void fail(j_common_ptr jpeg) {
    jpeg_destroy(jpeg);
    attempt_out_of_memory();
}

void jpeg_encode(image picture, buffer *out) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    errors.error_exit = fail;
    jpeg_create_compress(&jpeg);
    unsigned char *bytes = nullptr;
    unsigned long size = 0;
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = (JDIMENSION)picture.width;
    jpeg.image_height = (JDIMENSION)picture.height;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, QUALITY, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    for (size_t row = 0; row < jpeg.image_height; row++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){picture.pixels + row * jpeg.image_width * 3}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    attempt_track(bytes);
    buffer_append(out, bytes, size);
    deallocate(bytes);
}
