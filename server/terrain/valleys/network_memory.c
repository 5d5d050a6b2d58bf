#include "server/terrain/valleys/network_memory.h"

#include <pthread.h>

enum {
    CHUNK_BYTES = 256 << 10,
    KEPT_BYTES = 2 << 20, // a network that has grown past this starts afresh when it is next opened
};

typedef struct chunk {
    struct chunk *next;
    size_t size;
    char bytes[];
} chunk;

// The network outlasts attempts, so it does not use their allocator.
void *network_take(network *mesh, size_t size) {
    while (!mesh->current || mesh->used_in_chunk + size > mesh->current->size) {
        chunk **next = mesh->current ? &mesh->current->next : &mesh->first;
        if (!*next) {
            size_t bytes = size > CHUNK_BYTES ? size : CHUNK_BYTES;
            *next = must(malloc(sizeof(chunk) + bytes));
            **next = (chunk){.size = bytes};
        }
        mesh->current = *next;
        mesh->used_in_chunk = 0;
    }
    void *piece = mesh->current->bytes + mesh->used_in_chunk;
    mesh->used_in_chunk += size;
    mesh->used += size;
    return piece;
}

static void free_chunks(chunk **list, size_t bytes_kept) {
    for (size_t kept = 0; *list && kept < bytes_kept; list = &(*list)->next)
        kept += (*list)->size;
    while (*list) {
        chunk *last = *list;
        *list = last->next;
        free(last);
    }
}

static thread_local network own_network;
static pthread_key_t thread_exit;

static void release_network(void *mesh) {
    free_chunks(&((network *)mesh)->first, 0);
}

[[gnu::constructor]] static void watch_thread_exits(void) {
    pthread_key_create(&thread_exit, release_network);
}

network *network_open(const valley_plan *plan) {
    network *mesh = &own_network;
    if (mesh->serial != plan->serial || mesh->used > KEPT_BYTES) {
        pthread_setspecific(thread_exit, mesh);
        free_chunks(&mesh->first, 2 * (size_t)KEPT_BYTES);
        *mesh = (network){.plan = plan, .first = mesh->first};
    }
    mesh->serial = 0;
    return mesh;
}

void network_close(network *mesh) {
    mesh->serial = mesh->plan->serial;
}
