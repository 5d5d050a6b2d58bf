// Images. PNG is written here over the deflate wrapper, because zlib under libpng would cost ten
// times as much as making the pixels.
#ifndef IMAGE_H
#define IMAGE_H

#include "common/simd.h"
#include "server/base/arena.h"
#include "server/base/buffer.h"

typedef enum { IMAGE_GREY16, IMAGE_RGB, IMAGE_RGBA } image_format;

// Rows run from the top, with no padding. 16-bit samples are little-endian.
typedef struct {
    int width, height;
    image_format format;
    uint8_t *pixels;
} image;

image image_take(int width, int height, image_format format, arena *scratch);

// Of a normal, from -1 to 1.
PD_INLINE uint8_t component_to_byte(float component) {
    return (uint8_t)(int)pd_clamp(127.5f * component + 128, 0, UINT8_MAX);
}

// The picture is from image_take, and is used up, so that a large one needs no copy.
void png_encode(image picture, buffer *out, arena *scratch);

// For IMAGE_RGB.
void jpeg_encode(image picture, buffer *out);

#endif
