// `lock` guards the list. A connection leaves the list before its socket is closed, so
// the watcher never shuts down a reused descriptor.
#include "server/http/connections.h"

#include "server/base/alloc.h"
#include "server/base/problem.h"
#include "server/base/thread.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/queue.h>
#include <unistd.h>

enum { SLOWEST_BYTES_PER_SECOND = 16 << 10 };

struct connection {
    LIST_ENTRY(connection) link;
    connections *owner;
    int socket;
    bool surplus;
    atomic_int deadline;
    max_align_t room[];
};

struct connections {
    pthread_mutex_t lock;
    LIST_HEAD(, connection) open;
    tallies *counts;
    int patience;
    size_t room;
    atomic_int now; // in seconds, which spares each request a look at the clock
    bool starved;
    ticker *watcher;
};

static void watch_files(connections *all) {
    int probe = open("/", O_PATH | O_CLOEXEC);
    bool starved = probe < 0 || all->counts->connections >= all->counts->max_connections;
    if (probe >= 0)
        close(probe);
    tally(&all->counts->seconds_out_of_files, starved);
    if (starved != all->starved)
        log_line(starved ? "out of file descriptors, so new connections wait or are refused"
                         : "there are file descriptors again");
    all->starved = starved;
}

static void watch(void *context) {
    connections *all = context;
    watch_files(all);
    int now = ++all->now;
    pthread_mutex_lock(&all->lock);
    for (connection *c = LIST_FIRST(&all->open); c; c = LIST_NEXT(c, link)) {
        if (c->deadline < now) {
            shutdown(c->socket, SHUT_RDWR);
            tally(&all->counts->timeouts, 1);
        }
    }
    pthread_mutex_unlock(&all->lock);
}

connections *connections_create(int patience_seconds, size_t room, tallies *counts) {
    connections *all = ALLOCATE(connections, 1);
    *all = (connections){.counts = counts, .patience = patience_seconds, .room = room};
    pthread_mutex_init(&all->lock, NULL);
    all->watcher = ticker_start("watcher", 1, watch, all);
    return all;
}

void connections_destroy(connections *all) {
    ticker_stop(all->watcher);
    free(all);
}

static connection *open_connection(connections *all, struct MHD_Connection *link) {
    connection *c = allocate(sizeof *c + all->room);
    c->owner = all;
    c->socket = MHD_get_connection_info(link, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    c->surplus = all->counts->connections >= all->counts->max_connections;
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
    tally(&all->counts->connections, opened ? 1 : SIZE_MAX);
    pthread_mutex_unlock(&all->lock);
    if (!opened)
        free(c);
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

bool connection_is_surplus(const connection *c) {
    return c->surplus;
}

void connection_expect(connection *c, size_t bytes) {
    int deadline = c->owner->now + (c->surplus ? 1 : c->owner->patience) +
                   (int)(bytes / SLOWEST_BYTES_PER_SECOND);
    atomic_store_explicit(&c->deadline, deadline, memory_order_relaxed);
}

void connection_excuse(connection *c) {
    atomic_store_explicit(&c->deadline, INT_MAX, memory_order_relaxed);
}
