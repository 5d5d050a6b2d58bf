// Images. PNG is written here over the deflate wrapper, because zlib under libpng would cost ten
// times as much as making the pixels.
#ifndef IMAGE_H
#define IMAGE_H

#include "server/base/arena.h"
#include "server/base/buffer.h"

typedef enum { IMAGE_GREY16, IMAGE_RGB, IMAGE_RGBA } image_format;

// Rows run from the top, with no padding. 16-bit samples are big-endian.
typedef struct {
    int width, height;
    image_format format;
    uint8_t *pixels;
} image;

image image_take(int width, int height, image_format format, arena *scratch);

void png_encode(image picture, buffer *out, arena *scratch);

// For IMAGE_RGB.
void jpeg_encode(image picture, buffer *out);

#endif
