// Requests the lines of a batch from the store, and sends each as a frame. `lock` guards `ready`,
// `references`, `paused`, `closed` and the bodies of the lines, which deliveries touch from other
// threads. The rest belongs to the reader's thread.
#include "server/api/batch.h"

#include "common/frame.h"
#include "server/api/problem_json.h"
#include "server/base/alloc.h"

#include <pthread.h>
#include <string.h>

// A line is in flight from when it is started until its frame has been sent.
enum { MAX_LINES_IN_FLIGHT = 32 };
constexpr size_t TYPICAL_LINE_BYTES = MEGABYTE / 4; // what a line counts for while it is being made
constexpr size_t MAX_WHOLE_BYTES = 8 * MEGABYTE;    // a larger batch is streamed
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct line {
    store_waiter waiter; // first, so that a waiter is its line
    batch *owner;
    const char *path;
    size_t length;
    pd_frame_header header;
    budget budget;
    blob *body; // charged to the client for as long as it is held
    STAILQ_ENTRY(line) link;
} line;

struct batch {
    pthread_mutex_t lock;
    STAILQ_HEAD(, line) ready;
    int references; // the reader's, and one for each line that the store has
    bool paused, closed;

    batch_reader reader;
    service *service;
    served_planet *served;
    account *client;
    bool accepts_gzip;
    buffer text;
    struct iovec *pieces;
    line *sending;
    size_t offset; // into the frame of `sending`
    int count, started, sent;
    bool export_in_flight;
    line lines[];
};

static void drop_body(line *l) {
    if (l->body)
        store_refund(l->owner->service->store, l->owner->client, l->budget, l->body->size);
    blob_release(l->body);
    l->body = nullptr;
}

// Call with the lock held. This unlocks it.
static void release(batch *b) {
    bool last = --b->references == 0;
    pthread_mutex_unlock(&b->lock);
    if (!last)
        return;
    account_release(b->client);
    served_planet_release(b->served);
    pthread_mutex_destroy(&b->lock);
    deallocate(b->text.bytes);
    deallocate(b->pieces);
    deallocate(b);
}

static void deliver(store_waiter *waiter, blob *body, const problem *why) {
    line *l = (line *)waiter;
    batch *b = l->owner;
    l->header = (pd_frame_header){.line = (uint32_t)(l - b->lines),
                                  .status = body ? STATUS_OK : why->status,
                                  .flags = body && waiter->wanted == FORM_GZIP ? PD_FRAME_GZIP : 0};
    if (!body) {
        buffer text = {};
        problem_write(why, &text);
        body = blob_adopt(&text, nullptr);
    }
    l->header.length = (uint32_t)body->size;

    pthread_mutex_lock(&b->lock);
    if (b->closed) {
        blob_release(body);
    } else {
        l->body = body;
        store_charge(b->service->store, b->client, l->budget, body->size);
        STAILQ_INSERT_TAIL(&b->ready, l, link);
    }
    atomic_fetch_sub(&b->client->batch_lines, 1);
    if (b->paused)
        b->reader.resume(b->reader.context);
    b->paused = false;
    release(b);
}

static bool has_left(store_waiter *waiter) {
    batch *b = ((line *)waiter)->owner;
    pthread_mutex_lock(&b->lock);
    bool left = b->closed || b->reader.has_left(b->reader.context);
    pthread_mutex_unlock(&b->lock);
    return left;
}

// A batch may always have one line in flight. It works further ahead only while its client has used
// under half of its budget, so that the client's other requests go on beside a slow reader.
static bool may_work_ahead(const batch *b) {
    size_t expected = (size_t)b->client->batch_lines * TYPICAL_LINE_BYTES;
    return b->started == b->sent || b->client->unread[BUDGET_TILES] + expected < MAX_UNREAD / 2;
}

typedef enum { LINE_ANSWERED, LINE_REQUESTED, LINE_DEFERRED } line_start;

// Exports are large, so only one is in flight at a time.
static line_start start_next(batch *b) {
    if (!may_work_ahead(b))
        return LINE_DEFERRED;
    line *l = &b->lines[b->started];
    api_call call;
    problem why;
    bool valid = call_parse_under(b->service, b->served, l->path, l->length, &call, &why);
    l->budget = valid ? call_budget(&call) : BUDGET_TILES;
    if (l->budget == BUDGET_EXPORTS && b->export_in_flight) {
        call_release(&call);
        return LINE_DEFERRED;
    }
    b->export_in_flight |= l->budget == BUDGET_EXPORTS;
    b->started++;
    atomic_fetch_add(&b->client->batch_lines, 1);
    pthread_mutex_lock(&b->lock);
    b->references++;
    pthread_mutex_unlock(&b->lock);

    blob *body = nullptr;
    if (valid) {
        call.client = b->client;
        l->waiter.wanted = call_form(&call, b->accepts_gzip);
        body = call_find(&call, l->waiter.wanted, &why);
    }
    bool at_once = body || why.status != STATUS_OK;
    if (at_once)
        deliver(&l->waiter, body, &why);
    else
        call_request(&call, &l->waiter);
    call_release(&call);
    return at_once ? LINE_ANSWERED : LINE_REQUESTED;
}

static int count_lines(const buffer *text) {
    int count = 0;
    for (size_t k = 0; k < text->size; k++)
        count += text->bytes[k] == '\n' || k + 1 == text->size;
    return count;
}

batch *batch_open(api_call *request, bool accepts_gzip, batch_reader reader, problem *why) {
    int count = count_lines(&request->body);
    if (count > PD_MAX_BATCH_LINES) {
        problem_set(why, STATUS_TOO_LARGE, "a batch may have at most %d lines, not %d",
                    PD_MAX_BATCH_LINES, count);
        return nullptr;
    }
    batch *b = allocate(sizeof *b + (size_t)count * sizeof(line));
    *b = (batch){.references = 1,
                 .reader = reader,
                 .service = request->service,
                 .served = served_planet_retain(request->served),
                 .client = account_retain(request->client),
                 .accepts_gzip = accepts_gzip,
                 .text = request->body,
                 .count = count};
    request->body = (buffer){};
    pthread_mutex_init(&b->lock, nullptr);
    STAILQ_INIT(&b->ready);

    buffer_text(&b->text, "\n");
    const char *path = (char *)b->text.bytes;
    size_t mark_size = strlen(BYTE_ORDER_MARK);
    if (b->text.size > mark_size && memcmp(path, BYTE_ORDER_MARK, mark_size) == 0)
        path += mark_size;
    for (int k = 0; k < count; k++) {
        const char *end = rawmemchr(path, '\n');
        size_t length = (size_t)(end - path) - (end > path && end[-1] == '\r');
        b->lines[k] = (line){.waiter = {.has_left = has_left, .deliver = deliver},
                             .owner = b,
                             .path = path,
                             .length = length};
        path = end + 1;
    }
    return b;
}

const struct iovec *batch_whole(batch *b, int *count) {
    for (size_t bytes = 0; b->started < b->count; bytes += b->lines[b->started - 1].body->size)
        if (bytes > MAX_WHOLE_BYTES || start_next(b) != LINE_ANSWERED)
            return nullptr;
    b->pieces = allocate(2 * (size_t)b->count * sizeof *b->pieces);
    *count = 0;
    for (line *l = b->lines; l < b->lines + b->count; l++) {
        b->pieces[(*count)++] = (struct iovec){&l->header, sizeof l->header};
        b->pieces[(*count)++] = (struct iovec){l->body->bytes, l->body->size};
    }
    return b->pieces;
}

// Copies what fits of the frame that is being sent.
static size_t copy_frame(batch *b, char *into, size_t room) {
    line *l = b->sending;
    bool in_header = b->offset < sizeof l->header;
    const uint8_t *from = in_header ? (uint8_t *)&l->header + b->offset
                                    : l->body->bytes + (b->offset - sizeof l->header);
    size_t left = sizeof l->header + (in_header ? 0 : l->body->size) - b->offset;
    size_t size = left < room ? left : room;
    memcpy(into, from, size);
    b->offset += size;
    if (b->offset == sizeof l->header + l->body->size) {
        drop_body(l);
        b->export_in_flight &= l->budget != BUDGET_EXPORTS;
        b->sending = nullptr;
        b->offset = 0;
        b->sent++;
    }
    return size;
}

// Starts more lines, and makes the next finished one `sending`. If there is none, it returns false,
// and first pauses the reader if `may_pause` is set.
static bool take_ready(batch *b, bool may_pause, bool *paused) {
    while (b->started < b->count && b->started - b->sent < MAX_LINES_IN_FLIGHT)
        if (start_next(b) == LINE_DEFERRED)
            break;
    pthread_mutex_lock(&b->lock);
    b->sending = STAILQ_FIRST(&b->ready);
    if (b->sending)
        STAILQ_REMOVE_HEAD(&b->ready, link);
    else if (may_pause)
        *paused = b->paused = b->reader.pause(b->reader.context);
    pthread_mutex_unlock(&b->lock);
    return b->sending;
}

ssize_t batch_read(batch *b, char *into, size_t room) {
    size_t used = 0;
    bool paused = false;
    while (used < room && b->sent < b->count && (b->sending || take_ready(b, used == 0, &paused)))
        used += copy_frame(b, into + used, room - used);
    if (used > 0 || paused)
        return (ssize_t)used;
    return b->sent == b->count ? BATCH_END : BATCH_CUT_SHORT;
}

void batch_close(batch *b) {
    pthread_mutex_lock(&b->lock);
    b->closed = true;
    b->paused = false;
    for (int k = 0; k < b->started; k++)
        drop_body(&b->lines[k]);
    release(b);
}
