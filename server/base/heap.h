// A priority queue, lowest key first. A zeroed heap is empty; deallocate(entries) releases one.
#ifndef HEAP_H
#define HEAP_H

typedef struct {
    double key;
    union {
        void *pointer;
        int index;
    };
} heap_entry;

typedef struct {
    heap_entry *entries;
    int count, capacity;
} heap;

void heap_push(heap *h, heap_entry added);

// The heap must not be empty.
heap_entry heap_pop(heap *h);

#endif
