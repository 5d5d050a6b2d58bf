// Immutable, reference-counted bytes, shared by the caches and by replies in flight.
#ifndef BLOB_H
#define BLOB_H

#include "server/base/buffer.h"

#include <stdatomic.h>
#include <stdio.h>

enum { BLOB_MEMOS = 4 };

typedef struct {
    atomic_int references;
    uint8_t *bytes;
    size_t size;
    atomic_size_t *byte_count; // a running total that includes this blob, or null
    FILE *file;                // the temporary file that `bytes` maps, or null

    // For a zlib stream: the size and CRC-32 of what it holds.
    size_t plain_size;
    uint32_t crc;

    // What a user derived from the bytes and wants kept with them, such as ready HTTP responses.
    void *_Atomic memos[BLOB_MEMOS];
    void (*_Atomic free_memo)(void *memo);
} blob;

// Takes over the buffer's memory, and leaves it empty. The blob counts towards `*byte_count`, if
// there is one, for as long as it lives.
blob *blob_adopt(buffer *content, atomic_size_t *byte_count);

// Like blob_adopt, but moves the bytes to a temporary file. If that fails, it returns null and
// leaves the buffer as it was.
blob *blob_spool(buffer *content, atomic_size_t *byte_count);

blob *blob_retain(blob *b);

// Accepts null.
void blob_release(blob *b);

#endif
