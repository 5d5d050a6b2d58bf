// A request that misses the memory tier suspends its connection until the store delivers.
#include "server/http/request.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/http/auth.h"
#include "server/http/connections.h"
#include "server/http/reply.h"

#include <poll.h>
#include <string.h>

// Of the bodies of open requests: one client's, and everyone's. A client with no more than the
// last is never refused.
#define MAX_UPLOADED_EACH (4 * (size_t)MAX_BODY)
#define MAX_UPLOADED (4 * MAX_UPLOADED_EACH)
#define MODEST_UPLOAD (MEGABYTE / 4)

enum { MAX_HEADER_BYTES = 16 << 10, LONGEST_LOGGED_PATH = 256 };

typedef enum { ARRIVED, READING, REFUSED, WAITING } stage;

typedef struct {
    store_waiter waiter; // first, so that a waiter is its request
    traffic *owner;
    exchange from;
    ip_address client_address;
    stage stage;
    bool admitted;
    connection *line;
    char *target, method[8];
    double start;
    unsigned status; // of the reply, or 0 for none yet
    bool parsed, valid;
    buffer upload;
    size_t uploaded;
    blob *body; // charged to the client for as long as it is held
    batch *frames;
    problem why;
    api_call call;
} request;

const size_t request_size = sizeof(request);

// The first sight of a request, and the only one of its target as it was sent.
void *request_begin(void *context, const char *target, struct MHD_Connection *link) {
    traffic *all = context;
    connection *line = connection_of(link);
    request *r = connection_room(line);
    memset(r, 0, offsetof(request, why));
    r->owner = all;
    r->from = (exchange){.service = all->service, .connection = link, .status = &r->status};
    r->start = pd_seconds();
    r->line = line;
    r->target = must(strdup(target));
    headers_ignore_cookies(link);
    return r;
}

// A proxy may send a whole URL.
static const char *path_of(const char *target) {
    const char *scheme_end = *target == '/' ? NULL : strstr(target, "://");
    return scheme_end ? strchrnul(scheme_end + strlen("://"), '/') : target;
}

static void record(request *r) {
    metrics *counts = &r->from.service->counts;
    double seconds = pd_seconds() - r->start;
    metrics_add(&counts->responses[r->status / 100], 1);
    metrics_add_latency(counts, seconds);
    if (!r->owner->log)
        return;
    char path[LONGEST_LOGGED_PATH];
    auth_path_for_log(r->valid ? NULL : r->from.service->planets, path_of(r->target), path,
                      sizeof path);
    ip_text peer = ip_to_text(r->client_address);
    bool has_body = r->body && r->status == STATUS_OK && strcmp(r->method, "HEAD") != 0;
    access_entry entry = {.client = peer.text,
                          .method = r->method,
                          .path = path,
                          .query = r->parsed ? strchrnul(r->call.key, '?') : "",
                          .status = r->status,
                          .bytes = has_body ? r->body->size : 0,
                          .seconds = seconds};
    metrics_add(&counts->dropped_log_lines, !access_log_add(r->owner->log, entry));
}

void request_end(void *context, struct MHD_Connection *link, void **state,
                 enum MHD_RequestTerminationCode reason) {
    request *r = *state;
    if (!r)
        return;
    if (r->status)
        record(r);
    account *client = r->waiter.client;
    if (r->body)
        store_refund(r->from.service->store, client, call_budget(&r->call), r->body->size);
    if (r->parsed)
        call_release(&r->call);
    if (r->frames)
        batch_close(r->frames);
    blob_release(r->body);
    deallocate(r->upload.bytes);
    if (r->uploaded) {
        atomic_fetch_sub(&r->owner->uploaded, r->uploaded);
        atomic_fetch_sub(&client->uploaded, r->uploaded);
    }
    if (client && !connection_account(r->line))
        account_release(client);
    headers_release(&r->from.headers);
    if (r->admitted)
        atomic_fetch_sub(&r->owner->in_flight, 1);
    deallocate(r->target);
    connection_expect(r->line, 0);
}

// A suspended connection is not watched, so this asks the socket itself.
static bool has_left(void *context) {
    request *r = context;
    struct pollfd watch = {connection_socket(r->line), POLLRDHUP};
    return r->owner->out_of_time || poll(&watch, 1, 0) > 0;
}

static bool suspend(void *context) {
    request *r = context;
    atomic_fetch_add(&r->owner->suspended, 1);
    if (r->owner->out_of_time) {
        atomic_fetch_sub(&r->owner->suspended, 1);
        return false;
    }
    connection_excuse(r->line);
    MHD_suspend_connection(r->from.connection);
    return true;
}

// The request may be gone as soon as its connection runs again.
static void resume(void *context) {
    request *r = context;
    traffic *all = r->owner;
    MHD_resume_connection(r->from.connection);
    atomic_fetch_sub(&all->suspended, 1);
}

static bool waiter_has_left(store_waiter *waiter) {
    return has_left(waiter);
}

static void hold(request *r, blob *body) {
    r->body = body;
    if (body)
        store_charge(r->from.service->store, r->waiter.client, call_budget(&r->call), body->size);
}

static void deliver(store_waiter *waiter, blob *body, const problem *why) {
    request *r = (request *)waiter;
    hold(r, body);
    if (why)
        r->why = *why;
    resume(r);
}

static enum MHD_Result answer(request *r) {
    connection_expect(r->line, r->body ? r->body->size : 0);
    return r->body ? reply_body(&r->from, &r->call, r->waiter.wanted, r->body)
                   : reply_problem(&r->from, &r->call, &r->why);
}

// Hands the request to the store, or to a batch. The connection is suspended first, because the
// store may deliver at once.
static enum MHD_Result hand_over(request *r) {
    r->call.body = r->upload;
    enum MHD_Result result = MHD_NO;
    if (call_has_flag(&r->call, ROUTE_BATCH)) {
        r->frames = batch_open(&r->call, r->waiter.wanted == FORM_GZIP,
                               (batch_reader){r, suspend, resume, has_left}, &r->why);
        connection_excuse(r->line); // its length is unknown, so only idleness counts
        result = r->frames ? reply_batch(&r->from, &r->call, r->frames) : answer(r);
    } else if (suspend(r)) {
        r->stage = WAITING;
        r->waiter.has_left = waiter_has_left;
        r->waiter.deliver = deliver;
        call_request(&r->call, &r->waiter);
        result = MHD_YES;
    }
    r->upload = r->call.body; // empty if it was taken over
    return result;
}

static bool admit(request *r) {
    atomic_fetch_add(&r->owner->in_flight, 1);
    r->admitted = !r->from.service->stopping;
    if (!r->admitted)
        atomic_fetch_sub(&r->owner->in_flight, 1);
    return r->admitted || FAIL_WITH(&r->why, STATUS_UNAVAILABLE, "the server is stopping");
}

// Without a key, even which planets there are stays unknown.
static bool check_request(request *r, const char *method) {
    api_call *wanted = &r->call;
    r->parsed = true;
    r->valid = call_parse(r->from.service, method, path_of(r->target), wanted, &r->why);
    bool open = r->valid && call_has_flag(wanted, ROUTE_OPEN);
    return (open || auth_admits(&r->from, r->target, &r->why)) && r->valid &&
           precondition_holds(&r->from, &r->why) &&
           (call_has_flag(wanted, ROUTE_IMMEDIATE) || admit(r));
}

static enum MHD_Result dispatch(request *r, const char *method) {
    api_call *wanted = &r->call;
    const char *const *headers = r->from.headers.values;
    if (strcmp(method, "OPTIONS") == 0)
        return reply_options(&r->from);
    if (!check_request(r, method))
        return answer(r);
    wanted->client = r->waiter.client;
    if (call_has_flag(wanted, ROUTE_IMMEDIATE))
        wanted->host = plain_host(headers[HEADER_HOST]);
    r->waiter.wanted = call_form(wanted, accepts_gzip(headers[HEADER_ACCEPT_ENCODING]));
    hold(r, call_find(wanted, r->waiter.wanted, &r->why));
    if (r->body || r->why.status != STATUS_OK)
        return answer(r);
    return client_is_current(&r->from, wanted, NULL) ? reply_not_modified(&r->from, wanted)
                                                     : hand_over(r);
}

static bool check_size(size_t size, problem *why) {
    return size <= MAX_BODY ||
           FAIL_WITH(why, STATUS_TOO_LARGE, "a body may have at most %d bytes", MAX_BODY);
}

// No answer can be queued in the middle of a body, so the rest of a refused one is thrown away.
static void receive(request *r, const char *bytes, size_t size) {
    if (r->stage != REFUSED && !r->uploaded && !auth_admits(&r->from, r->target, &r->why))
        r->stage = REFUSED;
    if (r->stage == REFUSED)
        return;
    r->uploaded += size;
    size_t own = atomic_fetch_add(&r->waiter.client->uploaded, size),
           all = atomic_fetch_add(&r->owner->uploaded, size);
    bool room = own < MODEST_UPLOAD || (own < MAX_UPLOADED_EACH && all < MAX_UPLOADED) ||
                FAIL_WITH(&r->why, STATUS_UNAVAILABLE, "too many uploads; try again shortly");
    if (room && check_size(r->uploaded, &r->why))
        buffer_append(&r->upload, bytes, size);
    else
        r->stage = REFUSED;
}

// A request through a trusted proxy holds a reference to its client's account. Any other shares
// its connection's.
static void identify_client(request *r) {
    service *daemon = r->from.service;
    r->client_address = connection_peer(r->line);
    r->waiter.client = connection_account(r->line);
    if (r->waiter.client)
        return;
    r->client_address = forwarded_client(daemon->settings, r->client_address,
                                         r->from.headers.values[HEADER_FORWARDED_FOR]);
    r->waiter.client = service_account(daemon, r->client_address);
}

static bool check_header_size(request *r) {
    const union MHD_ConnectionInfo *about =
        MHD_get_connection_info(r->from.connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE);
    return about->header_size <= MAX_HEADER_BYTES ||
           FAIL_WITH(&r->why, STATUS_HEADERS_TOO_LARGE,
                     "a request's line and headers may have at most %d bytes", MAX_HEADER_BYTES);
}

// A response queued on the first call closes the connection, which suits only those that are not
// worth keeping, or whose body is not worth reading.
static bool greet(request *r, const char *method) {
    r->stage = READING;
    memcpy(r->method, method, strnlen(method, sizeof r->method - 1));
    headers_read(r->from.connection, &r->from.headers);
    identify_client(r);
    const char *length = r->from.headers.values[HEADER_CONTENT_LENGTH];
    size_t announced = length ? strtoull(length, NULL, 10) : 0;
    connection_expect(r->line, announced < MAX_BODY ? announced : 0);
    if (connection_is_surplus(r->line))
        return FAIL_WITH(&r->why, STATUS_UNAVAILABLE, "too many connections; try again shortly");
    return check_header_size(r) && auth_knows_host(&r->from, &r->why) &&
           check_size(announced, &r->why);
}

enum MHD_Result request_handle(void *context, struct MHD_Connection *link, const char *url,
                               const char *method, const char *version, const char *upload,
                               size_t *upload_size, void **state) {
    request *r = *state;
    if (r->stage == ARRIVED)
        return greet(r, method) ? MHD_YES : answer(r);
    if (*upload_size > 0) {
        receive(r, upload, *upload_size);
        *upload_size = 0;
        return MHD_YES;
    }
    return r->stage == READING ? dispatch(r, method) : answer(r);
}
