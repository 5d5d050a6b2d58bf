#include "server/encode/image.h"

#include "common/simd.h"
#include "server/base/deflate.h"

#include <stdlib.h>

static const struct {
    uint8_t pixel_size, png_bit_depth, png_colour_type;
} formats[] = {[IMAGE_GREY16] = {2, 16, 0}, [IMAGE_RGB] = {3, 8, 2}, [IMAGE_RGBA] = {4, 8, 6}};

enum { FILTER_SUB = 1, FILTER_PAETH = 4 };

image image_take(int width, int height, image_format format, arena *scratch) {
    size_t size = (size_t)width * (size_t)height * formats[format].pixel_size;
    return (image){width, height, format, arena_take(scratch, size)};
}

PD_INLINE int16_t paeth(int16_t left, int16_t above, int16_t corner) {
    int16_t to_left = (int16_t)abs(above - corner), to_above = (int16_t)abs(left - corner);
    int16_t to_corner = (int16_t)abs(left + above - 2 * corner);
    int16_t other = (int16_t)(to_above <= to_corner ? above : corner);
    return (int16_t)(((to_left <= to_above) & (to_left <= to_corner)) ? left : other);
}

PD_KERNEL(filter_rows, (image picture, uint8_t *out), (picture, out)) {
    int pixel = formats[picture.format].pixel_size, stride = picture.width * pixel;
    const uint8_t *row = picture.pixels;
    *out++ = FILTER_SUB;
    for (int k = 0; k < stride; k++)
        *out++ = (uint8_t)(row[k] - (k < pixel ? 0 : row[k - pixel]));
    for (int y = 1; y < picture.height; y++, out += stride) {
        const uint8_t *above = row;
        row += stride;
        *out++ = FILTER_PAETH;
        for (int k = 0; k < pixel; k++)
            out[k] = (uint8_t)(row[k] - above[k]);
        PD_INDEPENDENT
        for (int k = pixel; k < stride; k++)
            out[k] = (uint8_t)(row[k] - paeth(row[k - pixel], above[k], above[k - pixel]));
    }
}

static void add_u32(buffer *out, size_t value) {
    buffer_append(out, &(uint32_t){__builtin_bswap32((uint32_t)value)}, sizeof(uint32_t));
}

// Returns where the chunk's type starts.
static size_t open_chunk(buffer *out, const char *type) {
    add_u32(out, 0);
    buffer_text(out, type);
    return out->size - strlen(type);
}

static void close_chunk(buffer *out, size_t start) {
    uint32_t length = __builtin_bswap32((uint32_t)(out->size - start - sizeof length));
    memcpy(out->bytes + start - sizeof length, &length, sizeof length);
    add_u32(out, crc_of(out->bytes + start, out->size - start));
}

void png_encode(image picture, buffer *out, arena *scratch) {
    buffer_text(out, "\x89PNG\r\n\x1a\n");
    size_t chunk = open_chunk(out, "IHDR");
    add_u32(out, (size_t)picture.width);
    add_u32(out, (size_t)picture.height);
    uint8_t kind[5] = {formats[picture.format].png_bit_depth,
                       formats[picture.format].png_colour_type};
    buffer_append(out, kind, sizeof kind);
    close_chunk(out, chunk);

    size_t size =
        (1 + (size_t)picture.width * formats[picture.format].pixel_size) * (size_t)picture.height;
    uint8_t *filtered = arena_take(scratch, size);
    filter_rows(picture, filtered);
    chunk = open_chunk(out, "IDAT");
    deflate_zlib(filtered, size, DEFLATE_NOISE, out, scratch);
    close_chunk(out, chunk);
    close_chunk(out, open_chunk(out, "IEND"));
}
