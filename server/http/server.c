// A request that misses the memory tier suspends its connection until the store delivers.
// libmicrohttpd aborts if it is stopped while one is suspended, so a stop first waits for
// `in_flight` and then for `suspended`. Requests that come after `stopping` count in neither.
#include "server/http/server.h"

#include "server/base/alloc.h"
#include "server/base/clock.h"
#include "server/http/headers.h"
#include "server/http/reply.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>

enum {
    MAX_CONNECTIONS = 50000,
    SPARE_FILES = 64,
    CONNECTION_MEMORY = 16 << 10, // bounds a request's line and headers
    IDLE_SECONDS = 60,
    CORES_PER_THREAD = 2,
};
#define STOP_GRACE_SECONDS 5.0
#define STOP_POLL_SECONDS 0.002

struct server {
    service *service;
    struct MHD_Daemon *daemon;
    atomic_int in_flight, suspended;
    atomic_bool out_of_time;
};

typedef enum { ARRIVED, READING, WAITING } stage;

typedef struct {
    store_waiter waiter; // first, so that a waiter is its request
    server *owner;
    client from;
    stage stage;
    bool admitted;
    int socket;
    blob *body;
    problem why;
    resource resource;
    char target[];
} request;

// The first sight of a request, and the only one of its target as it was sent.
static void *begin(void *context, const char *target, struct MHD_Connection *connection) {
    server *s = context;
    size_t size = strlen(target) + 1;
    request *r = must(malloc(sizeof *r + size));
    r->owner = s;
    r->from = (client){s->service, connection};
    r->stage = ARRIVED;
    r->admitted = false;
    r->body = NULL;
    memcpy(r->target, target, size);
    return r;
}

static void end(void *context, struct MHD_Connection *connection, void **state,
                enum MHD_RequestTerminationCode reason) {
    request *r = *state;
    if (!r)
        return;
    blob_release(r->body);
    if (r->admitted)
        atomic_fetch_sub(&r->owner->in_flight, 1);
    free(r);
}

// A suspended connection is not watched, so this asks the socket itself.
static bool has_left(store_waiter *waiter) {
    request *r = (request *)waiter;
    struct pollfd watch = {r->socket, POLLRDHUP};
    return r->owner->out_of_time || poll(&watch, 1, 0) > 0;
}

static void deliver(store_waiter *waiter, blob *body, const problem *why) {
    request *r = (request *)waiter;
    server *s = r->owner;
    r->body = body;
    if (why)
        r->why = *why;
    MHD_resume_connection(r->from.connection);
    atomic_fetch_sub(&s->suspended, 1);
}

static enum MHD_Result answer(request *r) {
    return r->body ? reply_body(r->from, &r->resource, r->waiter.wanted, r->body)
                   : reply_problem(r->from, &r->why);
}

// The connection is suspended before the store can see the request, and so before it can deliver.
static enum MHD_Result await_store(request *r) {
    atomic_fetch_add(&r->owner->suspended, 1);
    if (r->owner->out_of_time) {
        atomic_fetch_sub(&r->owner->suspended, 1);
        return MHD_NO;
    }
    r->stage = WAITING;
    r->socket =
        MHD_get_connection_info(r->from.connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    r->waiter.has_left = has_left;
    r->waiter.deliver = deliver;
    MHD_suspend_connection(r->from.connection);
    resource_request(&r->resource, &r->waiter);
    return MHD_YES;
}

static bool admit(request *r) {
    atomic_fetch_add(&r->owner->in_flight, 1);
    r->admitted = !r->from.service->stopping;
    if (!r->admitted)
        atomic_fetch_sub(&r->owner->in_flight, 1);
    return r->admitted || FAIL_WITH(&r->why, STATUS_UNAVAILABLE, "the server is stopping");
}

// A proxy may send a whole URL.
static const char *path_of(const char *target) {
    const char *scheme_end = *target == '/' ? NULL : strstr(target, "://");
    return scheme_end ? strchrnul(scheme_end + strlen("://"), '/') : target;
}

static bool check_method(const char *method, problem *why) {
    return strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0 ||
           FAIL_WITH(why, STATUS_WRONG_METHOD, "this URL takes GET or HEAD, not %.20s", method);
}

static enum MHD_Result dispatch(request *r, const char *method) {
    resource *wanted = &r->resource;
    if (strcmp(method, "OPTIONS") == 0)
        return reply_options(r->from);
    if (!resource_parse(r->from.service, path_of(r->target), wanted, &r->why) ||
        !check_method(method, &r->why))
        return answer(r);
    if (!(wanted->route->flags & ROUTE_IMMEDIATE) && !admit(r))
        return answer(r);
    r->waiter.wanted = resource_form(
        wanted, accepts_gzip(client_header(r->from, MHD_HTTP_HEADER_ACCEPT_ENCODING)));
    r->body = resource_find(wanted, r->waiter.wanted, &r->why);
    if (r->body || r->why.status != STATUS_OK)
        return answer(r);
    return client_is_current(r->from, wanted, NULL) ? reply_not_modified(r->from, wanted)
                                                    : await_store(r);
}

// A response queued on the first call would close the connection, so all wait for the second.
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state) {
    request *r = *state;
    if (r->stage == ARRIVED || *upload_size > 0) {
        r->stage = READING;
        *upload_size = 0;
        return MHD_YES;
    }
    return r->stage == WAITING ? answer(r) : dispatch(r, method);
}

// Targets are decoded where they are parsed.
static size_t leave_escaped(void *context, struct MHD_Connection *connection, char *text) {
    return strlen(text);
}

static unsigned connection_limit(void) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    rlim_t usable =
        files.rlim_cur - (files.rlim_cur / 2 < SPARE_FILES ? files.rlim_cur / 2 : SPARE_FILES);
    return usable < MAX_CONNECTIONS ? (unsigned)usable : MAX_CONNECTIONS;
}

server *server_start(service *daemon, const listener *socket, problem *why) {
    server *s = allocate(sizeof *s);
    s->service = daemon;
    int threads = usable_cores() / CORES_PER_THREAD;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket->socket},
        {MHD_OPTION_CONNECTION_LIMIT, connection_limit()},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)begin, s},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)end, s},
        {MHD_OPTION_UNESCAPE_CALLBACK, (intptr_t)leave_escaped},
        {threads > 1 ? MHD_OPTION_THREAD_POOL_SIZE : MHD_OPTION_END, threads},
        {MHD_OPTION_END},
    };
    s->daemon =
        MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TURBO,
                         0, NULL, NULL, handle, s, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (s->daemon)
        return s;
    problem_set(why, STATUS_UNAVAILABLE, "libmicrohttpd cannot start: %s", strerror(errno));
    free(s);
    return NULL;
}

static void await_zero(atomic_int *count, double seconds) {
    struct timespec pause = seconds_to_timespec(STOP_POLL_SECONDS);
    for (double deadline = clock_seconds() + seconds; *count > 0 && clock_seconds() < deadline;)
        nanosleep(&pause, NULL);
}

void server_stop(server *s) {
    s->service->stopping = true;
    await_zero(&s->in_flight, STOP_GRACE_SECONDS);
    s->out_of_time = true;
    await_zero(&s->suspended, INFINITY);
    MHD_stop_daemon(s->daemon);
    free(s);
}
