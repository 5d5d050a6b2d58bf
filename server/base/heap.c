// A binary min-heap in a growing array.
#include "server/base/heap.h"

#include "server/base/alloc.h"

enum { FIRST_CAPACITY = 64 };

void heap_push(heap *h, heap_entry added) {
    if (h->count == h->capacity) {
        h->capacity = 2 * h->capacity + FIRST_CAPACITY;
        h->entries = reallocate(h->entries, (size_t)h->capacity * sizeof added);
    }
    int at = h->count++;
    for (; at > 0 && added.key < h->entries[(at - 1) / 2].key; at = (at - 1) / 2)
        h->entries[at] = h->entries[(at - 1) / 2];
    h->entries[at] = added;
}

heap_entry heap_pop(heap *h) {
    heap_entry *e = h->entries, first = e[0], last = e[--h->count];
    int at = 0;
    for (int child = 1; child < h->count; at = child, child = 2 * at + 1) {
        child += child + 1 < h->count && e[child + 1].key < e[child].key;
        if (last.key <= e[child].key)
            break;
        e[at] = e[child];
    }
    e[at] = last;
    return first;
}
