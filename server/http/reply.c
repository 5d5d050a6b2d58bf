// Builds libmicrohttpd's responses, with their caching and CORS headers, and checks conditional
// requests.
#include "server/http/reply.h"

#include "server/api/problem_json.h"
#include "server/base/alloc.h"
#include "server/producers/router.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define METHODS "GET, HEAD, POST, OPTIONS"

enum { STREAM_BLOCK_BYTES = 16 << 10 };

typedef struct {
    char text[sizeof "W/\"0123456789abcdef\""];
} etag;

// The tag is weak, because it stands for every encoding. It is a hash of the key, so nothing need
// be generated to check it. An immediate answer can change under one key, so its tag is a hash of
// the body.
static etag etag_of(const api_call *call, const blob *body) {
    uint64_t hash = body && call_has_flag(call, ROUTE_IMMEDIATE)
                        ? XXH3_64bits(body->bytes, body->size)
                        : XXH3_64bits(call->key, strlen(call->key));
    etag tag;
    snprintf(tag.text, sizeof tag.text, "W/\"%016" PRIx64 "\"", hash);
    return tag;
}

static const char *cors_origin(const exchange *e) {
    return allowed_origin(e->service->settings, e->headers.values[HEADER_ORIGIN]);
}

static void add_shared_headers(struct MHD_Response *response, const exchange *e,
                               bool has_encodings) {
    const char *origin = cors_origin(e);
    if (origin) {
        MHD_add_response_header(response, "Access-Control-Allow-Origin", origin);
        MHD_add_response_header(response, "Access-Control-Expose-Headers", "ETag, Retry-After");
    }
    if (e->service->settings->cors != CORS_ANY)
        MHD_add_response_header(response, "Vary",
                                has_encodings ? "Accept-Encoding, Origin" : "Origin");
    else if (has_encodings)
        MHD_add_response_header(response, "Vary", "Accept-Encoding");
}

// A cache policy is a set of these flags. It also chooses the blob's memo that keeps the response.
enum { POLICY_IMMUTABLE = 1, POLICY_PRIVATE = 2 };

static const char *const cache_controls[BLOB_MEMOS] = {
    [0] = "no-cache",
    [POLICY_IMMUTABLE] = "public, max-age=31536000, immutable",
    [POLICY_PRIVATE] = "private, no-cache",
    [POLICY_PRIVATE | POLICY_IMMUTABLE] = "private, max-age=31536000, immutable",
};

static int cache_policy_of(const exchange *e, const api_call *call) {
    bool immutable = call->versioned && !call_has_flag(call, ROUTE_POST);
    return (immutable ? POLICY_IMMUTABLE : 0) |
           (catalog_has_keys(e->service->planets) ? POLICY_PRIVATE : 0);
}

static void add_cache_headers(struct MHD_Response *response, const exchange *e,
                              const api_call *call, int policy, const blob *body) {
    if (!call_has_flag(call, ROUTE_POST))
        MHD_add_response_header(response, "ETag", etag_of(call, body).text);
    MHD_add_response_header(response, "Cache-Control", cache_controls[policy]);
    add_shared_headers(response, e, call_has_flag(call, ROUTE_GZIP));
}

static enum MHD_Result queue(const exchange *e, unsigned code, struct MHD_Response *response) {
    *e->status = code;
    return MHD_queue_response(e->connection, code, response);
}

static enum MHD_Result queue_once(const exchange *e, unsigned code, struct MHD_Response *response) {
    enum MHD_Result result = queue(e, code, response);
    MHD_destroy_response(response);
    return result;
}

static struct MHD_Response *make_response(const exchange *e, const api_call *call, int policy,
                                          form given, blob *body) {
    // A spooled body is sent from its file, so that its mapping never becomes resident.
    int file = body->file ? dup(fileno(body->file)) : -1;
    struct MHD_Response *response =
        must(file >= 0 ? MHD_create_response_from_fd(body->size, file)
                       : MHD_create_response_from_buffer(body->size, body->bytes,
                                                         MHD_RESPMEM_PERSISTENT));
    MHD_add_response_header(response, "Content-Type", call->resource.route->media_type);
    if (given == FORM_GZIP)
        MHD_add_response_header(response, "Content-Encoding", "gzip");
    add_cache_headers(response, e, call, policy, body);
    return response;
}

static void free_response(void *response) {
    MHD_destroy_response(response);
}

// If-Match compares tags strongly, and ours are all weak, so only "*" can hold.
bool precondition_holds(const exchange *e, problem *why) {
    const char *listed = e->headers.values[HEADER_IF_MATCH];
    return !listed || strcmp(listed, "*") == 0 ||
           FAIL_WITH(why, STATUS_PRECONDITION_FAILED,
                     "If-Match needs a strong ETag, and these are weak; to hold on to one version, "
                     "name it in the URL");
}

// If-None-Match compares tags weakly. "*" matches if the resource exists, which is known only once
// there is a body.
bool client_is_current(const exchange *e, const api_call *call, const blob *body) {
    const char *listed = e->headers.values[HEADER_IF_NONE_MATCH];
    return listed && !call_has_flag(call, ROUTE_POST) &&
           ((body && strcmp(listed, "*") == 0) ||
            strstr(listed, etag_of(call, body).text + strlen("W/")));
}

// A response that does not name the client's origin suits every client, so it is kept in the blob
// and reused. libmicrohttpd leaves out the body of a 304 by itself.
enum MHD_Result reply_body(const exchange *e, const api_call *call, form given, blob *body) {
    unsigned code = client_is_current(e, call, body) ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK;
    int policy = cache_policy_of(e, call);
    if (e->service->settings->cors != CORS_ANY && cors_origin(e))
        return queue_once(e, code, make_response(e, call, policy, given, body));
    void *kept = body->memos[policy];
    if (kept)
        return queue(e, code, kept);
    struct MHD_Response *made = make_response(e, call, policy, given, body);
    body->free_memo = free_response;
    bool first = atomic_compare_exchange_strong(&body->memos[policy], &kept, made);
    return first ? queue(e, code, made) : queue_once(e, code, made);
}

static ssize_t no_content(void *context, uint64_t position, char *into, size_t room) {
    return MHD_CONTENT_READER_END_OF_STREAM;
}

enum MHD_Result reply_not_modified(const exchange *e, const api_call *call) {
    struct MHD_Response *response =
        must(MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 1, no_content, nullptr, nullptr));
    MHD_set_response_options(response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
    add_cache_headers(response, e, call, cache_policy_of(e, call), nullptr);
    return queue_once(e, MHD_HTTP_NOT_MODIFIED, response);
}

static ssize_t read_frames(void *frames, uint64_t position, char *into, size_t room) {
    ssize_t size = batch_read(frames, into, room);
    if (size >= 0)
        return size;
    return size == BATCH_END ? MHD_CONTENT_READER_END_OF_STREAM : MHD_CONTENT_READER_END_WITH_ERROR;
}

// libmicrohttpd copies a stream through a small buffer, but sends a list of pieces without copying.
enum MHD_Result reply_batch(const exchange *e, const api_call *call, batch *frames) {
    static_assert(sizeof(struct iovec) == sizeof(struct MHD_IoVec), "the two are alike");
    int count;
    const struct iovec *whole = batch_whole(frames, &count);
    struct MHD_Response *response =
        must(whole ? MHD_create_response_from_iovec((const void *)whole, (unsigned)count, nullptr,
                                                    nullptr)
                   : MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK_BYTES,
                                                       read_frames, frames, nullptr));
    MHD_add_response_header(response, "Content-Type", call->resource.route->media_type);
    add_cache_headers(response, e, call, cache_policy_of(e, call), nullptr);
    return queue_once(e, MHD_HTTP_OK, response);
}

enum MHD_Result reply_problem(const exchange *e, const api_call *call, const problem *why) {
    buffer body = {};
    problem_write(why, &body);
    struct MHD_Response *response =
        must(MHD_create_response_from_buffer(body.size, body.bytes, MHD_RESPMEM_MUST_FREE));
    MHD_add_response_header(response, "Content-Type", "application/problem+json");
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (why->status == STATUS_WRONG_METHOD)
        MHD_add_response_header(response, "Allow", route_methods(routes, call->resource.route));
    if (why->status == STATUS_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (why->status == STATUS_UNAVAILABLE)
        MHD_add_response_header(response, "Retry-After", "1");
    if (e->service->stopping)
        MHD_add_response_header(response, "Connection", "close");
    add_shared_headers(response, e, false);
    return queue_once(e, why->status, response);
}

enum MHD_Result reply_options(const exchange *e) {
    struct MHD_Response *response =
        must(MHD_create_response_from_buffer(0, nullptr, MHD_RESPMEM_PERSISTENT));
    MHD_add_response_header(response, "Allow", METHODS);
    MHD_add_response_header(response, "Cache-Control", "no-cache");
    if (cors_origin(e)) {
        MHD_add_response_header(response, "Access-Control-Allow-Methods", METHODS);
        MHD_add_response_header(response, "Access-Control-Allow-Headers", "*, Authorization");
        MHD_add_response_header(response, "Access-Control-Max-Age", "86400");
    }
    add_shared_headers(response, e, false);
    return queue_once(e, MHD_HTTP_NO_CONTENT, response);
}
