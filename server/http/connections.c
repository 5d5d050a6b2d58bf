// Counts the open connections, and closes those that pass their deadline. `lock` guards the list
// and `admitted`. A connection leaves the list before its socket is closed, so the watcher never
// shuts down a reused descriptor.
#include "server/http/connections.h"

#include "server/base/alloc.h"
#include "server/base/problem.h"
#include "server/base/thread.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/queue.h>
#include <unistd.h>

enum { SLOWEST_BYTES_PER_SECOND = 16 << 10, SURPLUS_TIMEOUT_SECONDS = 1 };
constexpr double WATCHER_STOP_SECONDS = 3600.0;

struct connection {
    LIST_ENTRY(connection) link;
    connections *owner;
    int socket;
    ip_address peer;
    account *client;
    bool surplus;
    atomic_int deadline; // on the clock of `connections.now`
    max_align_t request_storage[];
};

struct connections {
    pthread_mutex_t lock;
    LIST_HEAD(, connection) open;
    size_t admitted; // those that are not surplus
    service *service;
    metrics *counts;
    int timeout_seconds;
    size_t request_size;
    atomic_int now; // seconds counted by the watcher, so that requests need not read the clock
    bool out_of_files;
    ticker *watcher;
};

static void check_descriptors(connections *all) {
    int probe = open("/", O_PATH | O_CLOEXEC);
    bool out_of_files = probe < 0 || all->counts->connections >= all->counts->max_connections;
    if (probe >= 0)
        close(probe);
    metrics_add(&all->counts->seconds_out_of_files, out_of_files);
    if (out_of_files != all->out_of_files)
        log_line(out_of_files ? "out of file descriptors, so new connections wait or are refused"
                              : "there are file descriptors again");
    all->out_of_files = out_of_files;
}

// Runs once a second.
static void watch(void *context) {
    connections *all = context;
    check_descriptors(all);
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

connections *connections_create(service *daemon, size_t request_size) {
    connections *all = ALLOCATE(connections, 1);
    *all = (connections){.service = daemon,
                         .counts = &daemon->counts,
                         .timeout_seconds = daemon->settings->timeout,
                         .request_size = request_size};
    pthread_mutex_init(&all->lock, nullptr);
    all->watcher = ticker_start("watcher", 1, watch, all);
    return all;
}

void connections_destroy(connections *all) {
    ticker_stop(all->watcher, WATCHER_STOP_SECONDS);
    deallocate(all);
}

// One client may hold three quarters of `max_connections`, and further ones are surplus. Once it
// holds more than `max_connections`, its new ones are shut down with no answer.
static connection *open_connection(connections *all, struct MHD_Connection *mhd) {
    connection *c = allocate(sizeof *c + all->request_size);
    c->owner = all;
    c->socket = MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    c->peer =
        ip_of_socket(MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    if (!config_trusts(all->service->settings, c->peer))
        c->client = service_account(all->service, c->peer);
    size_t own = c->client ? (size_t)atomic_fetch_add(&c->client->connections, 1) : 0;
    size_t limit = all->counts->max_connections;

    pthread_mutex_lock(&all->lock);
    c->surplus = all->admitted >= limit || own >= limit - limit / 4;
    all->admitted += !c->surplus;
    connection_set_deadline(c, 0);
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

void connections_notify(void *context, struct MHD_Connection *mhd, void **state,
                        enum MHD_ConnectionNotificationCode event) {
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *state = open_connection(context, mhd);
    else
        close_connection(context, *state);
}

connection *connection_of(struct MHD_Connection *mhd) {
    return MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

void *connection_request_storage(connection *c) {
    return c->request_storage;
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

void connection_set_deadline(connection *c, size_t bytes) {
    int deadline = c->owner->now +
                   (c->surplus ? SURPLUS_TIMEOUT_SECONDS : c->owner->timeout_seconds) +
                   (int)(bytes / SLOWEST_BYTES_PER_SECOND);
    atomic_store_explicit(&c->deadline, deadline, memory_order_relaxed);
}

void connection_clear_deadline(connection *c) {
    atomic_store_explicit(&c->deadline, INT_MAX, memory_order_relaxed);
}
