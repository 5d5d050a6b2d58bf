// Takes a request from its first line to its reply: checks it, receives its body, and gets the
// bytes. A request that misses the memory cache suspends its connection until the store delivers.
#include "server/http/request_handler.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/http/auth.h"
#include "server/http/connections.h"
#include "server/http/reply.h"

#include <poll.h>
#include <string.h>

// Limits on the bytes in the bodies of open requests, for one client and for all. A client that has
// sent less than GUARANTEED_UPLOAD is never refused.
constexpr size_t MAX_UPLOADED_EACH = 4 * (size_t)MAX_BODY;
constexpr size_t MAX_UPLOADED = 4 * MAX_UPLOADED_EACH;
constexpr size_t GUARANTEED_UPLOAD = MEGABYTE / 4;

enum { MAX_HEADER_BYTES = 16 << 10, LONGEST_LOGGED_PATH = 256 };

typedef enum { ARRIVED, READING, REFUSED, WAITING } stage;

typedef struct {
    store_waiter waiter; // first, so that a waiter is its request
    traffic *owner;
    exchange exchange;
    ip_address client_address;
    stage stage;
    bool admitted;
    connection *connection;
    char *target, method[8];
    double start;
    unsigned status; // of the reply, or 0 for none yet
    bool parsed, valid;
    buffer upload;
    size_t uploaded;
    blob *body; // charged to the client for as long as it is held
    batch *frames;
    // request_begin zeroes only the fields above, because these two are large and are set before
    // use.
    problem why;
    api_call call;
} request;

const size_t request_size = sizeof(request);

// libmicrohttpd calls this first, and only here gives the target as it was sent.
void *request_begin(void *context, const char *target, struct MHD_Connection *mhd) {
    traffic *all = context;
    connection *c = connection_of(mhd);
    request *r = connection_request_storage(c);
    memset(r, 0, offsetof(request, why));
    r->owner = all;
    r->exchange = (exchange){.service = all->service, .connection = mhd, .status = &r->status};
    r->start = pd_seconds();
    r->connection = c;
    r->target = must(strdup(target));
    headers_ignore_cookies(mhd);
    return r;
}

// A proxy may send a whole URL.
static const char *path_of(const char *target) {
    const char *scheme_end = *target == '/' ? nullptr : strstr(target, "://");
    return scheme_end ? strchrnul(scheme_end + strlen("://"), '/') : target;
}

// Counts a finished request in the metrics, and adds it to the access log.
static void record_request(request *r) {
    metrics *counts = &r->exchange.service->counts;
    double seconds = pd_seconds() - r->start;
    metrics_add(&counts->responses[r->status / 100], 1);
    metrics_add_latency(counts, seconds);
    if (!r->owner->log)
        return;
    char path[LONGEST_LOGGED_PATH];
    auth_path_for_log(r->valid ? nullptr : r->exchange.service->planets, path_of(r->target), path,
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

void request_end(void *context, struct MHD_Connection *mhd, void **state,
                 enum MHD_RequestTerminationCode reason) {
    request *r = *state;
    if (!r)
        return;
    if (r->status)
        record_request(r);
    account *client = r->waiter.client;
    if (r->body)
        store_refund(r->exchange.service->store, client, call_budget(&r->call), r->body->size);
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
    if (client && !connection_account(r->connection))
        account_release(client);
    headers_release(&r->exchange.headers);
    if (r->admitted)
        atomic_fetch_sub(&r->owner->in_flight, 1);
    deallocate(r->target);
    connection_set_deadline(r->connection, 0);
}

// libmicrohttpd does not poll a suspended connection, so this polls the socket itself.
static bool has_left(void *context) {
    request *r = context;
    struct pollfd watch = {.fd = connection_socket(r->connection), .events = POLLRDHUP};
    return r->owner->out_of_time || poll(&watch, 1, 0) > 0;
}

static bool suspend(void *context) {
    request *r = context;
    atomic_fetch_add(&r->owner->suspended, 1);
    if (r->owner->out_of_time) {
        atomic_fetch_sub(&r->owner->suspended, 1);
        return false;
    }
    connection_clear_deadline(r->connection);
    MHD_suspend_connection(r->exchange.connection);
    return true;
}

// The request may be gone as soon as its connection runs again.
static void resume(void *context) {
    request *r = context;
    traffic *all = r->owner;
    MHD_resume_connection(r->exchange.connection);
    atomic_fetch_sub(&all->suspended, 1);
}

static bool waiter_has_left(store_waiter *waiter) {
    return has_left(waiter);
}

static void hold_body(request *r, blob *body) {
    r->body = body;
    if (body)
        store_charge(r->exchange.service->store, r->waiter.client, call_budget(&r->call),
                     body->size);
}

static void deliver(store_waiter *waiter, blob *body, const problem *why) {
    request *r = (request *)waiter;
    hold_body(r, body);
    if (why)
        r->why = *why;
    resume(r);
}

static enum MHD_Result answer(request *r) {
    connection_set_deadline(r->connection, r->body ? r->body->size : 0);
    return r->body ? reply_body(&r->exchange, &r->call, r->waiter.wanted, r->body)
                   : reply_problem(&r->exchange, &r->call, &r->why);
}

// Hands the request to the store, or to a batch. The connection is suspended first, because the
// store may deliver at once.
static enum MHD_Result request_bytes(request *r) {
    r->call.body = r->upload;
    enum MHD_Result result = MHD_NO;
    if (call_has_flag(&r->call, ROUTE_BATCH)) {
        r->frames = batch_open(
            &r->call, r->waiter.wanted == FORM_GZIP,
            (batch_reader){.context = r, .pause = suspend, .resume = resume, .has_left = has_left},
            &r->why);
        connection_clear_deadline(r->connection); // its length is unknown, so only idleness counts
        result = r->frames ? reply_batch(&r->exchange, &r->call, r->frames) : answer(r);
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
    r->admitted = !r->exchange.service->stopping;
    if (!r->admitted)
        atomic_fetch_sub(&r->owner->in_flight, 1);
    return r->admitted || FAIL_WITH(&r->why, STATUS_UNAVAILABLE, "the server is stopping");
}

// A missing key is reported before a bad URL, so that a client without one cannot learn which
// planets there are.
static bool check_request(request *r, const char *method) {
    api_call *call = &r->call;
    r->parsed = true;
    r->valid = call_parse(r->exchange.service, method, path_of(r->target), call, &r->why);
    bool open = r->valid && call_has_flag(call, ROUTE_OPEN);
    return (open || auth_admits(&r->exchange, r->target, &r->why)) && r->valid &&
           precondition_holds(&r->exchange, &r->why) &&
           (call_has_flag(call, ROUTE_IMMEDIATE) || admit(r));
}

static enum MHD_Result dispatch(request *r, const char *method) {
    api_call *call = &r->call;
    const char *const *headers = r->exchange.headers.values;
    if (strcmp(method, "OPTIONS") == 0)
        return reply_options(&r->exchange);
    if (!check_request(r, method))
        return answer(r);
    call->client = r->waiter.client;
    if (call_has_flag(call, ROUTE_IMMEDIATE))
        call->host = plain_host(headers[HEADER_HOST]);
    r->waiter.wanted = call_form(call, accepts_gzip(headers[HEADER_ACCEPT_ENCODING]));
    hold_body(r, call_find(call, r->waiter.wanted, &r->why));
    if (r->body || r->why.status != STATUS_OK)
        return answer(r);
    return client_is_current(&r->exchange, call, nullptr) ? reply_not_modified(&r->exchange, call)
                                                          : request_bytes(r);
}

static bool check_size(size_t size, problem *why) {
    return size <= MAX_BODY ||
           FAIL_WITH(why, STATUS_TOO_LARGE, "a body may have at most %d bytes", MAX_BODY);
}

// No answer can be queued in the middle of a body, so the rest of a refused one is thrown away.
static void receive(request *r, const char *bytes, size_t size) {
    if (r->stage != REFUSED && !r->uploaded && !auth_admits(&r->exchange, r->target, &r->why))
        r->stage = REFUSED;
    if (r->stage == REFUSED)
        return;
    r->uploaded += size;
    size_t own = atomic_fetch_add(&r->waiter.client->uploaded, size),
           all = atomic_fetch_add(&r->owner->uploaded, size);
    bool room = own < GUARANTEED_UPLOAD || (own < MAX_UPLOADED_EACH && all < MAX_UPLOADED) ||
                FAIL_WITH(&r->why, STATUS_UNAVAILABLE, "too many uploads; try again shortly");
    if (room && check_size(r->uploaded, &r->why))
        buffer_append(&r->upload, bytes, size);
    else
        r->stage = REFUSED;
}

// A request through a trusted proxy holds a reference to its client's account. Any other shares
// its connection's.
static void identify_client(request *r) {
    service *daemon = r->exchange.service;
    r->client_address = connection_peer(r->connection);
    r->waiter.client = connection_account(r->connection);
    if (r->waiter.client)
        return;
    r->client_address = forwarded_client(daemon->settings, r->client_address,
                                         r->exchange.headers.values[HEADER_FORWARDED_FOR]);
    r->waiter.client = service_account(daemon, r->client_address);
}

static bool check_header_size(request *r) {
    const union MHD_ConnectionInfo *about =
        MHD_get_connection_info(r->exchange.connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE);
    return about->header_size <= MAX_HEADER_BYTES ||
           FAIL_WITH(&r->why, STATUS_HEADERS_TOO_LARGE,
                     "a request's line and headers may have at most %d bytes", MAX_HEADER_BYTES);
}

// Handles libmicrohttpd's first call, which has the headers. A reply queued now closes the
// connection, so this fails only if the connection is not worth keeping or the body is not worth
// reading.
static bool accept_headers(request *r, const char *method) {
    r->stage = READING;
    memcpy(r->method, method, strnlen(method, sizeof r->method - 1));
    headers_read(r->exchange.connection, &r->exchange.headers);
    identify_client(r);
    const char *length = r->exchange.headers.values[HEADER_CONTENT_LENGTH];
    size_t announced = length ? strtoull(length, nullptr, 10) : 0;
    connection_set_deadline(r->connection, announced < MAX_BODY ? announced : 0);
    if (connection_is_surplus(r->connection))
        return FAIL_WITH(&r->why, STATUS_UNAVAILABLE, "too many connections; try again shortly");
    return check_header_size(r) && auth_knows_host(&r->exchange, &r->why) &&
           check_size(announced, &r->why);
}

enum MHD_Result request_handle(void *context, struct MHD_Connection *mhd, const char *url,
                               const char *method, const char *version, const char *upload,
                               size_t *upload_size, void **state) {
    request *r = *state;
    if (r->stage == ARRIVED)
        return accept_headers(r, method) ? MHD_YES : answer(r);
    if (*upload_size > 0) {
        receive(r, upload, *upload_size);
        *upload_size = 0;
        return MHD_YES;
    }
    return r->stage == READING ? dispatch(r, method) : answer(r);
}
