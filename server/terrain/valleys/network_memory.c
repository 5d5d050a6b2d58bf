#include "server/terrain/valleys/network_memory.h"

#include <pthread.h>

enum {
    CHUNK_BYTES = 256 << 10,
    KEPT_BYTES = 4 << 20, // a network that has grown past this is not kept
};

constexpr double FAR_IN_EDGES = 4; // of the trunks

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

// After a jump, little that was kept is of use, and its memory is better used again while it is in
// the CPU's cache.
static bool is_far_from_last(const network *mesh, pd_vec3 direction) {
    pd_vec3 apart = pd_sub(direction, mesh->last_direction);
    double furthest = FAR_IN_EDGES * mesh->plan->octaves[0].edge / mesh->plan->radius;
    return pd_dot(apart, apart) > furthest * furthest;
}

static void forget(network *mesh, const valley_plan *plan) {
    free_chunks(&mesh->first, KEPT_BYTES);
    *mesh = (network){.plan = plan, .first = mesh->first};
}

network *network_open(const valley_plan *plan, pd_vec3 direction) {
    network *mesh = &own_network;
    if (mesh->serial != plan->serial || is_far_from_last(mesh, direction)) {
        pthread_setspecific(thread_exit, mesh);
        forget(mesh, plan);
    }
    mesh->serial = 0;
    mesh->last_direction = direction;
    return mesh;
}

void network_close(network *mesh) {
    if (mesh->used > KEPT_BYTES)
        forget(mesh, nullptr);
    else
        mesh->serial = mesh->plan->serial;
}

bool network_is_dry(const valley_plan *plan, window area) {
    return own_network.serial == plan->serial && window_holds(own_network.dry, area);
}

void network_note_dry(network *mesh, window area) {
    mesh->dry = area;
}
