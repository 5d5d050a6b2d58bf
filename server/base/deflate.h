// zlib and gzip streams. The work is done by ISA-L, which is six times faster than zlib here.
#ifndef DEFLATE_H
#define DEFLATE_H

#include "server/base/arena.h"
#include "server/base/buffer.h"

typedef enum {
    DEFLATE_STORED,  // for bytes that are compressed already
    DEFLATE_NOISE,   // for residuals, in which matches are accidents that cost more than they save
    DEFLATE_REPEATS, // for all else
} deflate_method;

// Appends one zlib stream.
void deflate_zlib(const void *plain, size_t size, deflate_method method, buffer *out,
                  arena *scratch);

// False unless the stream is sound and holds exactly `plain_size` bytes.
bool inflate_zlib(const void *stream, size_t size, void *plain, size_t plain_size, arena *scratch);

// Appends a zlib stream as gzip without inflating it, given the CRC and size of what it holds.
void zlib_to_gzip(const uint8_t *stream, size_t size, uint32_t crc, size_t plain_size, buffer *out);

// The CRC-32 of gzip and PNG.
uint32_t crc_of(const void *bytes, size_t size);

#endif
