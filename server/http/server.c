// Starts libmicrohttpd within the limit on open files, and stops it once its requests have drained.
#include "server/http/server.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/http/connections.h"
#include "server/http/request_handler.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

enum {
    MAX_CONNECTIONS = 50000,
    SURPLUS_DIVISOR =
        16, // One connection in this many is kept for telling clients that there are too many.
    SPARE_FILES = 64, // These descriptors are kept for the cache, logs and temporary files.
    CONNECTION_MEMORY = 20 << 10, // for a request's line and headers, and the response's
    CORES_PER_THREAD = 2,
};
constexpr double STOP_GRACE_SECONDS = 5.0;
constexpr double STOP_DRAIN_SECONDS = 1.0;
constexpr double STOP_REPLY_SECONDS = 0.5; // for the refusals of dropped jobs to be sent
constexpr double STOP_POLL_SECONDS = 0.002;

struct server {
    traffic requests;
    connections *open;
    struct MHD_Daemon *daemon;
};

// Stops libmicrohttpd from decoding targets, because call_parse does that.
static size_t leave_escaped(void *context, struct MHD_Connection *mhd, char *text) {
    return strlen(text);
}

// Raises the limit on open files as far as it can, and returns how many connections that allows.
static unsigned connection_limit(void) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    rlim_t usable =
        files.rlim_cur - (files.rlim_cur / 2 < SPARE_FILES ? files.rlim_cur / 2 : SPARE_FILES);
    return usable < MAX_CONNECTIONS ? (unsigned)usable : MAX_CONNECTIONS;
}

// False if the log's last lines cannot be written.
static bool release(server *s) {
    connections_destroy(s->open);
    bool closed = access_log_close(s->requests.log);
    deallocate(s);
    return closed;
}

server *server_start(service *daemon, const listener *socket, problem *why) {
    const char *log_path = daemon->settings->access_log;
    access_log *log = log_path ? access_log_open(log_path, why) : nullptr;
    if (log_path && !log)
        return nullptr;
    server *s = allocate(sizeof *s);
    s->requests.log = log;
    s->requests.service = daemon;
    int timeout_seconds = daemon->settings->timeout;
    unsigned limit = connection_limit();
    daemon->counts.max_connections = limit - limit / SURPLUS_DIVISOR;
    s->open = connections_create(daemon, request_size);
    int threads = usable_cores() / CORES_PER_THREAD;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket->socket},
        {MHD_OPTION_CONNECTION_LIMIT, limit},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY},
        {MHD_OPTION_CONNECTION_TIMEOUT, timeout_seconds},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)connections_notify, s->open},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)request_begin, &s->requests},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)request_end},
        {MHD_OPTION_UNESCAPE_CALLBACK, (intptr_t)leave_escaped},
        {threads > 1 ? MHD_OPTION_THREAD_POOL_SIZE : MHD_OPTION_END, threads},
        {MHD_OPTION_END},
    };
    s->daemon = MHD_start_daemon(
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TURBO, 0, nullptr,
        nullptr, request_handle, nullptr, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (s->daemon)
        return s;
    problem_set(why, STATUS_UNAVAILABLE, "libmicrohttpd cannot start: %s", strerror(errno));
    release(s);
    return nullptr;
}

static void await_zero(atomic_int *count, double seconds) {
    struct timespec pause = pd_seconds_to_timespec(STOP_POLL_SECONDS);
    for (double deadline = pd_seconds() + seconds; *count > 0 && pd_seconds() < deadline;)
        nanosleep(&pause, nullptr);
}

// libmicrohttpd aborts if it is stopped while a connection is suspended.
bool server_stop(server *s) {
    s->requests.service->stopping = true;
    await_zero(&s->requests.in_flight, STOP_GRACE_SECONDS);
    s->requests.out_of_time = true;
    await_zero(&s->requests.suspended, STOP_DRAIN_SECONDS);
    if (s->requests.suspended > 0)
        return false;
    await_zero(&s->requests.in_flight, STOP_REPLY_SECONDS);
    MHD_stop_daemon(s->daemon);
    return release(s);
}
