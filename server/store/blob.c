// Blobs in memory and in temporary files.
#include "server/store/blob.h"

#include "server/base/alloc.h"
#include "server/base/files.h"

#include <sys/mman.h>

// Each blob is counted as this much larger, for its struct, its cache entry and key, and its memos.
enum { OVERHEAD_BYTES = 1536 };

blob *blob_adopt(buffer *content, atomic_size_t *byte_count) {
    blob *b = blob_retain(allocate(sizeof *b));
    b->bytes = reallocate(content->bytes, content->size);
    b->size = content->size;
    b->byte_count = byte_count;
    if (byte_count)
        atomic_fetch_add(byte_count, b->size + OVERHEAD_BYTES);
    *content = (buffer){};
    return b;
}

blob *blob_spool(buffer *content, atomic_size_t *byte_count) {
    FILE *file = open_temporary_file();
    if (!file)
        return nullptr;
    bool written = fwrite(content->bytes, content->size, 1, file) == 1 && fflush(file) == 0;
    void *mapped =
        written ? mmap(nullptr, content->size, PROT_READ, MAP_SHARED, fileno(file), 0) : MAP_FAILED;
    if (mapped == MAP_FAILED) {
        fclose(file);
        return nullptr;
    }
    blob *b = blob_adopt(content, byte_count);
    deallocate(b->bytes);
    b->bytes = mapped;
    b->file = file;
    return b;
}

blob *blob_retain(blob *b) {
    atomic_fetch_add(&b->references, 1);
    return b;
}

void blob_release(blob *b) {
    if (!b || atomic_fetch_sub(&b->references, 1) > 1)
        return;
    for (int k = 0; k < BLOB_MEMOS; k++)
        if (b->memos[k])
            b->free_memo(b->memos[k]);
    if (b->byte_count)
        atomic_fetch_sub(b->byte_count, b->size + OVERHEAD_BYTES);
    if (b->file) {
        munmap(b->bytes, b->size);
        fclose(b->file);
    } else {
        deallocate(b->bytes);
    }
    deallocate(b);
}
