#include "server/store/blob.h"

#include "server/base/alloc.h"

// Allows for the struct, a cache entry with its key, and the memos.
enum { OVERHEAD = 1536 };

blob *blob_adopt(buffer *content, atomic_size_t *ledger) {
    blob *b = blob_retain(allocate(sizeof *b));
    b->bytes = must(realloc(content->bytes, content->size ? content->size : 1));
    b->size = content->size;
    b->ledger = ledger;
    if (ledger)
        atomic_fetch_add(ledger, b->size + OVERHEAD);
    *content = (buffer){0};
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
    free(b->bytes);
    free(b);
}
