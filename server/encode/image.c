// Allocates images, and encodes them as PNG with the Paeth filter on every row.
#include "server/encode/image.h"

#include "common/simd.h"
#include "server/base/deflate.h"

#include <stdlib.h>

enum { PNG_GREY = 0, PNG_RGB = 2, PNG_RGBA = 6 };

static const struct {
    uint8_t pixel_size, png_bit_depth, png_colour_type;
} formats[] = {
    [IMAGE_GREY8] = {.pixel_size = 1, .png_bit_depth = 8, .png_colour_type = PNG_GREY},
    [IMAGE_GREY16] = {.pixel_size = 2, .png_bit_depth = 16, .png_colour_type = PNG_GREY},
    [IMAGE_RGB] = {.pixel_size = 3, .png_bit_depth = 8, .png_colour_type = PNG_RGB},
    [IMAGE_RGBA] = {.pixel_size = 4, .png_bit_depth = 8, .png_colour_type = PNG_RGBA},
};

enum { FILTER_PAETH = 4 };

// PNG puts a filter byte before each row. This much room before the pixels lets the rows be
// filtered in place.
static size_t headroom(int height) {
    return (size_t)pd_round_up(height, ARENA_ALIGNMENT);
}

image image_take(int width, int height, image_format format, arena *scratch) {
    size_t size = (size_t)width * (size_t)height * formats[format].pixel_size;
    return (image){.width = width,
                   .height = height,
                   .format = format,
                   .pixels =
                       (uint8_t *)arena_take(scratch, headroom(height) + size) + headroom(height)};
}

PD_INLINE int16_t paeth(int16_t left, int16_t above, int16_t corner) {
    int16_t to_left = (int16_t)abs(above - corner), to_above = (int16_t)abs(left - corner);
    int16_t to_corner = (int16_t)abs(left + above - 2 * corner);
    int16_t other = (int16_t)(to_above <= to_corner ? above : corner);
    return (int16_t)(((to_left <= to_above) & (to_left <= to_corner)) ? left : other);
}

// `lines` is zeroed, and has room for two rows with a pixel before each.
PD_KERNEL(filter_rows, (image picture, uint8_t *lines, uint8_t *out), (picture, lines, out)) {
    ptrdiff_t pixel = formats[picture.format].pixel_size, stride = picture.width * pixel;
    for (int y = 0; y < picture.height; y++, out += stride) {
        uint8_t *row = lines + pixel + y % 2 * (stride + pixel);
        const uint8_t *above = lines + pixel + !(y % 2) * (stride + pixel);
        memcpy(row, picture.pixels + y * stride, (size_t)stride);
        if (picture.format == IMAGE_GREY16)
            for (int k = 0; k < picture.width; k++)
                ((uint16_t *)row)[k] = __builtin_bswap16(((uint16_t *)row)[k]);
        *out++ = FILTER_PAETH;
        PD_INDEPENDENT
        for (ptrdiff_t k = 0; k < stride; k++)
            out[k] = (uint8_t)(row[k] - paeth(row[k - pixel], above[k], above[k - pixel]));
    }
}

static void add_big_endian_u32(buffer *out, size_t value) {
    buffer_append(out, &(uint32_t){__builtin_bswap32((uint32_t)value)}, sizeof(uint32_t));
}

// Returns where the chunk's type starts.
static size_t open_chunk(buffer *out, const char *type) {
    add_big_endian_u32(out, 0);
    buffer_text(out, type);
    return out->size - strlen(type);
}

static void close_chunk(buffer *out, size_t start) {
    uint32_t length = __builtin_bswap32((uint32_t)(out->size - start - sizeof length));
    memcpy(out->bytes + start - sizeof length, &length, sizeof length);
    add_big_endian_u32(out, crc_of(out->bytes + start, out->size - start));
}

void png_encode(image picture, buffer *out, arena *scratch) {
    buffer_text(out, "\x89PNG\r\n\x1a\n");
    size_t chunk = open_chunk(out, "IHDR");
    add_big_endian_u32(out, (size_t)picture.width);
    add_big_endian_u32(out, (size_t)picture.height);
    // The last three bytes are the compression, filter and interlace methods, which are all 0.
    uint8_t kind[5] = {formats[picture.format].png_bit_depth,
                       formats[picture.format].png_colour_type};
    buffer_append(out, kind, sizeof kind);
    close_chunk(out, chunk);

    size_t pixel = formats[picture.format].pixel_size, stride = (size_t)picture.width * pixel;
    size_t size = (1 + stride) * (size_t)picture.height, lines = 2 * (stride + pixel);
    uint8_t *filtered = picture.pixels - headroom(picture.height);
    filter_rows(picture, memset(arena_take(scratch, lines), 0, lines), filtered);
    chunk = open_chunk(out, "IDAT");
    deflate_zlib(filtered, size, DEFLATE_NOISE, out, scratch);
    close_chunk(out, chunk);
    close_chunk(out, open_chunk(out, "IEND"));
}
