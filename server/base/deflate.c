// Compresses and inflates with ISA-L, and writes stored blocks and gzip's framing itself.
#include "server/base/deflate.h"

#include <assert.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <string.h>

enum { ZLIB_HEADER = 2, ZLIB_TRAILER = 4, STORED_HEADER = 5, MAX_STORED_BLOCK = 65535 };

static void write_stored_stream(const uint8_t *plain, size_t size, buffer *out) {
    uint32_t adler = __builtin_bswap32(isal_adler32(1, plain, size));
    buffer_append(out, "\x78\x01", ZLIB_HEADER);
    do {
        uint16_t length = size < MAX_STORED_BLOCK ? (uint16_t)size : MAX_STORED_BLOCK;
        size -= length;
        buffer_append(out, &(uint8_t){size == 0}, 1);
        buffer_append(out, (uint16_t[]){length, (uint16_t)~length}, STORED_HEADER - 1);
        buffer_append(out, plain, length);
        plain += length;
    } while (size > 0);
    buffer_append(out, &adler, ZLIB_TRAILER);
}

void deflate_zlib(const void *plain, size_t size, deflate_method method, buffer *out,
                  arena *scratch) {
    // ISA-L falls back on stored blocks, so nothing comes out larger than they are.
    size_t bound =
        size + (size / MAX_STORED_BLOCK + 1) * STORED_HEADER + ZLIB_HEADER + ZLIB_TRAILER;
    uint8_t *stream = buffer_reserve(out, bound);
    if (method == DEFLATE_STORED) {
        write_stored_stream(plain, size, out);
        return;
    }

    size_t mark = scratch->used;
    struct isal_zstream *z = arena_take(scratch, sizeof *z);
    isal_deflate_stateless_init(z);
    z->level = 1;
    // Short blocks give each array of a mesh codes of its own, which saves a tenth.
    z->level_buf_size = method == DEFLATE_NOISE ? ISAL_DEF_LVL1_LARGE : ISAL_DEF_LVL1_SMALL;
    z->level_buf = arena_take(scratch, z->level_buf_size);
    // The smallest window all but turns off the search for matches. Zero is the default window.
    z->hist_bits = method == DEFLATE_NOISE ? 1 : 0;
    z->gzip_flag = IGZIP_ZLIB;
    z->end_of_stream = 1;
    z->next_in = (uint8_t *)plain;
    z->avail_in = (uint32_t)size;
    z->next_out = stream;
    z->avail_out = (uint32_t)bound;
    int result = isal_deflate_stateless(z);
    assert(result == COMP_OK);
    out->size += z->total_out;
    arena_rewind(scratch, mark);
}

bool inflate_zlib(const void *stream, size_t size, void *plain, size_t plain_size, arena *scratch) {
    size_t mark = scratch->used;
    struct inflate_state *z = arena_take(scratch, sizeof *z);
    isal_inflate_init(z);
    z->crc_flag = ISAL_ZLIB;
    z->next_in = (uint8_t *)stream;
    z->avail_in = (uint32_t)size;
    z->next_out = plain;
    z->avail_out = (uint32_t)plain_size;
    bool whole = isal_inflate_stateless(z) == ISAL_DECOMP_OK && z->total_out == plain_size;
    arena_rewind(scratch, mark);
    return whole;
}

void zlib_to_gzip(const uint8_t *stream, size_t size, uint32_t crc, size_t plain_size,
                  buffer *out) {
    // This is gzip's magic number, the deflate method, no flags or time, and an unknown system.
    static const uint8_t header[] = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff};
    uint32_t trailer[] = {crc, (uint32_t)plain_size};
    buffer_reserve(out, sizeof header + size + sizeof trailer);
    buffer_append(out, header, sizeof header);
    buffer_append(out, stream + ZLIB_HEADER, size - ZLIB_HEADER - ZLIB_TRAILER);
    buffer_append(out, trailer, sizeof trailer);
}

uint32_t crc_of(const void *bytes, size_t size) {
    return crc32_gzip_refl(0, bytes, size);
}
