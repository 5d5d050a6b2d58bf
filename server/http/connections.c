// `lock` guards the list and `admitted`. A connection leaves the list before its socket is closed,
// so the watcher never shuts down a reused descriptor.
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
#define WATCHER_STOP_SECONDS 3600.0

struct connection {
    LIST_ENTRY(connection) link;
    connections *owner;
    int socket;
    ip_address peer;
    account *client;
    bool surplus;
    atomic_int deadline;
    max_align_t room[];
};

struct connections {
    pthread_mutex_t lock;
    LIST_HEAD(, connection) open;
    size_t admitted; // those that are not surplus
    service *service;
    metrics *counts;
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
    metrics_add(&all->counts->seconds_out_of_files, starved);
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
            metrics_add(&all->counts->timeouts, 1);
        }
    }
    pthread_mutex_unlock(&all->lock);
}

connections *connections_create(service *daemon, size_t room) {
    connections *all = ALLOCATE(connections, 1);
    *all = (connections){.service = daemon,
                         .counts = &daemon->counts,
                         .patience = daemon->settings->timeout,
                         .room = room};
    pthread_mutex_init(&all->lock, NULL);
    all->watcher = ticker_start("watcher", 1, watch, all);
    return all;
}

void connections_destroy(connections *all) {
    ticker_stop(all->watcher, WATCHER_STOP_SECONDS);
    deallocate(all);
}

// A client may have three quarters of the connections. Past all of them, it is not even told so.
static connection *open_connection(connections *all, struct MHD_Connection *link) {
    connection *c = allocate(sizeof *c + all->room);
    c->owner = all;
    c->socket = MHD_get_connection_info(link, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    c->peer = ip_of_socket(
        MHD_get_connection_info(link, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    if (!config_trusts(all->service->settings, c->peer))
        c->client = service_account(all->service, c->peer);
    size_t own = c->client ? (size_t)atomic_fetch_add(&c->client->connections, 1) : 0;
    size_t limit = all->counts->max_connections;

    pthread_mutex_lock(&all->lock);
    c->surplus = all->admitted >= limit || own >= limit - limit / 4;
    all->admitted += !c->surplus;
    connection_expect(c, 0);
    LIST_INSERT_HEAD(&all->open, c, link);
    metrics_add(&all->counts->connections, 1);
    pthread_mutex_unlock(&all->lock);
    if (own > limit)
        shutdown(c->socket, SHUT_RDWR);
    return c;
}

static void close_connection(connections *all, connection *c) {
    pthread_mutex_lock(&all->lock);
    all->admitted -= !c->surplus;
    LIST_REMOVE(c, link);
    atomic_fetch_sub(&all->counts->connections, 1);
    pthread_mutex_unlock(&all->lock);
    if (c->client) {
        atomic_fetch_sub(&c->client->connections, 1);
        account_release(c->client);
    }
    deallocate(c);
}

void connections_notify(void *context, struct MHD_Connection *link, void **state,
                        enum MHD_ConnectionNotificationCode event) {
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *state = open_connection(context, link);
    else
        close_connection(context, *state);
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

ip_address connection_peer(const connection *c) {
    return c->peer;
}

account *connection_account(const connection *c) {
    return c->client;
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
