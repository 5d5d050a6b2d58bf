// Images in memory, and their PNG and JPEG encoders. PNG is written here over base/deflate.h,
// because libpng's zlib would cost ten times as much as making the pixels.
#ifndef IMAGE_H
#define IMAGE_H

#include "common/simd.h"
#include "server/base/arena.h"
#include "server/base/buffer.h"

typedef enum { IMAGE_GREY8, IMAGE_GREY16, IMAGE_RGB, IMAGE_RGBA } image_format;

// Rows run from the top, with no padding. 16-bit samples are little-endian.
typedef struct {
    int width, height;
    image_format format;
    uint8_t *pixels;
} image;

// The pixels are uninitialised.
image image_take(int width, int height, image_format format, arena *scratch);

// Maps a normal's component, from -1 to 1, to a byte.
PD_INLINE uint8_t component_to_byte(float component) {
    return (uint8_t)(int)pd_clamp(127.5f * component + 128, 0, UINT8_MAX);
}

// The picture must come from image_take. Its pixels are overwritten, so that a large one needs no
// copy.
void png_encode(image picture, buffer *out, arena *scratch);

// The picture must be IMAGE_RGB.
void jpeg_encode(image picture, buffer *out);

#endif
