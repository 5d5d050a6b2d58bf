// `lock` guards the list and `count`. A connection leaves the list before its socket is closed, so
// the watcher never shuts down a reused descriptor.
#include "server/http/connections.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/thread.h"

#include <limits.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/queue.h>

enum { SLOWEST_BYTES_PER_SECOND = 16 << 10 };

struct connection {
    LIST_ENTRY(connection) link;
    connections *owner;
    int socket;
    atomic_int deadline;
    max_align_t room[];
};

struct connections {
    pthread_mutex_t lock;
    LIST_HEAD(, connection) open;
    int count, patience;
    size_t room;
    atomic_int now; // in seconds, which spares each request a look at the clock
    sem_t closing;
    pthread_t watcher;
};

static void *watch(void *argument) {
    connections *all = argument;
    for (;;) {
        struct timespec tick = pd_seconds_to_timespec(pd_seconds() + 1);
        if (sem_clockwait(&all->closing, CLOCK_MONOTONIC, &tick) == 0)
            return NULL;
        int now = ++all->now;
        pthread_mutex_lock(&all->lock);
        for (connection *c = LIST_FIRST(&all->open); c; c = LIST_NEXT(c, link))
            if (c->deadline < now)
                shutdown(c->socket, SHUT_RDWR);
        pthread_mutex_unlock(&all->lock);
    }
}

connections *connections_create(int patience_seconds, size_t room) {
    connections *all = ALLOCATE(connections, 1);
    pthread_mutex_init(&all->lock, NULL);
    sem_init(&all->closing, 0, 0);
    all->patience = patience_seconds;
    all->room = room;
    all->watcher = start_thread("watcher", watch, all);
    return all;
}

void connections_destroy(connections *all) {
    sem_post(&all->closing);
    pthread_join(all->watcher, NULL);
    free(all);
}

static connection *open_connection(connections *all, struct MHD_Connection *link) {
    connection *c = allocate(sizeof *c + all->room);
    c->owner = all;
    c->socket = MHD_get_connection_info(link, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    connection_expect(c, 0);
    return c;
}

void connections_notify(void *context, struct MHD_Connection *link, void **state,
                        enum MHD_ConnectionNotificationCode event) {
    connections *all = context;
    bool opened = event == MHD_CONNECTION_NOTIFY_STARTED;
    connection *c = *state = opened ? open_connection(all, link) : *state;
    pthread_mutex_lock(&all->lock);
    if (opened)
        LIST_INSERT_HEAD(&all->open, c, link);
    else
        LIST_REMOVE(c, link);
    all->count += opened ? 1 : -1;
    pthread_mutex_unlock(&all->lock);
    if (!opened)
        free(c);
}

int connections_count(connections *all) {
    pthread_mutex_lock(&all->lock);
    int count = all->count;
    pthread_mutex_unlock(&all->lock);
    return count;
}

connection *connection_of(struct MHD_Connection *link) {
    return MHD_get_connection_info(link, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

void *connection_room(connection *c) {
    return c->room;
}

int connection_socket(const connection *c) {
    return c->socket;
}

void connection_expect(connection *c, size_t bytes) {
    int deadline = c->owner->now + c->owner->patience + (int)(bytes / SLOWEST_BYTES_PER_SECOND);
    atomic_store_explicit(&c->deadline, deadline, memory_order_relaxed);
}

void connection_excuse(connection *c) {
    atomic_store_explicit(&c->deadline, INT_MAX, memory_order_relaxed);
}
