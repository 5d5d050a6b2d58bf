#include "server/base/alloc.h"

#include <stdio.h>

void *must(void *allocation) {
    if (!allocation) {
        fputs("planetd: out of memory\n", stderr);
        abort();
    }
    return allocation;
}

void *allocate(size_t size) {
    return must(calloc(1, size ? size : 1));
}
