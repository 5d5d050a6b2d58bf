#include "server/store/blob.h"

#include "server/base/alloc.h"
#include "server/base/files.h"

#include <sys/mman.h>

// Allows for the struct, a cache entry with its key, and the memos.
enum { OVERHEAD = 1536 };

blob *blob_adopt(buffer *content, atomic_size_t *ledger) {
    blob *b = blob_retain(allocate(sizeof *b));
    b->bytes = reallocate(content->bytes, content->size);
    b->size = content->size;
    b->ledger = ledger;
    if (ledger)
        atomic_fetch_add(ledger, b->size + OVERHEAD);
    *content = (buffer){0};
    return b;
}

blob *blob_spool(buffer *content, atomic_size_t *ledger) {
    FILE *file = open_temporary_file();
    if (!file)
        return NULL;
    bool written = fwrite(content->bytes, content->size, 1, file) == 1 && fflush(file) == 0;
    void *mapped =
        written ? mmap(NULL, content->size, PROT_READ, MAP_SHARED, fileno(file), 0) : MAP_FAILED;
    if (mapped == MAP_FAILED) {
        fclose(file);
        return NULL;
    }
    blob *b = blob_adopt(content, ledger);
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
    if (b->ledger)
        atomic_fetch_sub(b->ledger, b->size + OVERHEAD);
    if (b->file) {
        munmap(b->bytes, b->size);
        fclose(b->file);
    } else {
        deallocate(b->bytes);
    }
    deallocate(b);
}
