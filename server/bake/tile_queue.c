// The queue between the thread that lists a bake's tiles and the workers that make them. `lock`
// guards `pending`, `counts` and `failure`, because workers deliver results on their own threads.
#include "server/bake/tile_queue.h"

#include "common/clock.h"
#include "server/base/integers.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { PENDING_PER_WORKER = 32, MAX_PENDING = 256 };

// The time between two reports of progress.
constexpr double TERMINAL_REPORT_SECONDS = 0.25;
constexpr double LOG_REPORT_SECONDS = 2.0;

typedef struct {
    size_t done, generated; // the rest of those done were in the cache
    size_t bytes;
} tile_counts;

struct tile_queue {
    const bake_context *bake;
    int capacity;

    pthread_mutex_t lock;
    pthread_cond_t has_space;
    int pending;
    tile_counts counts;
    problem failure;

    // Only the thread that adds tiles uses these.
    size_t skipped; // tiles whose files existed
    double expected_tiles, started_at, reported_at;
};

typedef struct {
    store_waiter waiter; // first, so that a pointer to it is one to the request
    tile_queue *queue;
    bool is_tile;
    char path[];
} queued_request;

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static atomic_int stopped_by; // a signal, or 0

static void note_signal(int number) {
    stopped_by = number;
}

// A signal that is ignored, as under nohup, stays ignored.
static void handle_stop_signals(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_RESETHAND};
    for (int k = 0; k < COUNT_OF(stop_signals); k++) {
        struct sigaction before;
        sigaction(stop_signals[k], nullptr, &before);
        if (before.sa_handler != SIG_IGN)
            sigaction(stop_signals[k], &action, nullptr);
    }
}

void tile_queue_fail(tile_queue *queue, const problem *why) {
    pthread_mutex_lock(&queue->lock);
    if (queue->failure.status == STATUS_OK)
        queue->failure = *why;
    pthread_mutex_unlock(&queue->lock);
}

static void deliver(store_waiter *waiter, blob *body, const problem *cause) {
    queued_request *request = (queued_request *)waiter;
    tile_queue *queue = request->queue;
    const output_folder *folder = queue->bake->folder;
    problem why;
    if (!body)
        tile_queue_fail(queue, cause);
    else if (folder && !folder_save(folder, request->path, body->bytes, body->size, &why))
        tile_queue_fail(queue, &why);
    size_t size = body ? body->size : 0;
    blob_release(body);

    pthread_mutex_lock(&queue->lock);
    if (request->is_tile) {
        queue->counts.done++;
        queue->counts.generated += waiter->generated;
        queue->counts.bytes += size;
    }
    if (--queue->pending <= queue->capacity / 2)
        pthread_cond_signal(&queue->has_space);
    pthread_mutex_unlock(&queue->lock);
    deallocate(request);
}

// A terminal gets one line that changes, and a log a new one now and then. Tiles that were there
// already take next to no time, so they are left out of the rate.
static void report_progress(tile_queue *queue, tile_counts counts) {
    bool terminal = isatty(STDERR_FILENO);
    double now = pd_seconds(), period = terminal ? TERMINAL_REPORT_SECONDS : LOG_REPORT_SECONDS;
    if (now - queue->reported_at < period || counts.generated == 0)
        return;
    queue->reported_at = now;
    double tiles = (double)(counts.done + queue->skipped);
    long seconds_left = lround(fmax(0, queue->expected_tiles - tiles) * (now - queue->started_at) /
                               (double)counts.generated);
    fprintf(stderr, "%.0f tiles, %.0f%%, %ld:%02ld:%02ld left%s", tiles,
            fmin(99, 100 * tiles / queue->expected_tiles), seconds_left / 3600,
            seconds_left / 60 % 60, seconds_left % 60, terminal ? "   \r" : "\n");
}

// Returns false if the cache has dropped a write.
static bool wait_for_pending(tile_queue *queue, int max_pending) {
    pthread_mutex_lock(&queue->lock);
    while (queue->pending > max_pending)
        pthread_cond_wait(&queue->has_space, &queue->lock);
    tile_counts counts = queue->counts;
    pthread_mutex_unlock(&queue->lock);
    report_progress(queue, counts);
    return store_read_stats(queue->bake->service->store).disk.dropped == 0;
}

// A job of the store whose bytes are made already.
typedef struct {
    char key[MAX_KEY];
    buffer bytes;
} finished_work;

static produce_result hand_over_bytes(void *work, arena *scratch, cancellation cancel, buffer *out,
                                      problem *why) {
    finished_work *finished = work;
    *out = finished->bytes;
    finished->bytes = (buffer){};
    return PRODUCE_DONE;
}

static void release_finished_work(void *work) {
    finished_work *finished = work;
    deallocate(finished->bytes.bytes);
    deallocate(finished);
}

// Takes over the buffer, and leaves it empty.
static void store_bytes(const api_call *call, buffer *bytes, store_waiter *waiter) {
    finished_work *work = ALLOCATE(finished_work, 1);
    memcpy(work->key, call->key, sizeof work->key);
    work->bytes = *bytes;
    *bytes = (buffer){};
    store_order order = {.key = work->key,
                         .compressible = call_has_flag(call, ROUTE_GZIP),
                         .work = work,
                         .produce = hand_over_bytes,
                         .release = release_finished_work,
                         .lane = LANE_TILES};
    store_request(call->service->store, order, waiter);
}

// `bytes` is null for a tile, which a worker makes.
static bool submit(tile_queue *queue, const char *path, buffer *bytes) {
    size_t length = strlen(path);
    queued_request *request = allocate(sizeof *request + length + 1);
    *request = (queued_request){.waiter = {.deliver = deliver}, .queue = queue, .is_tile = !bytes};
    memcpy(request->path, path, length + 1);
    pthread_mutex_lock(&queue->lock);
    bool full = ++queue->pending >= queue->capacity, failed = queue->failure.status != STATUS_OK;
    pthread_mutex_unlock(&queue->lock);

    api_call call;
    problem why;
    if (bake_context_parse(queue->bake, path, &call, &why)) {
        request->waiter.wanted = bake_context_form(queue->bake, &call);
        if (bytes)
            store_bytes(&call, bytes, &request->waiter);
        else
            call_request(&call, &request->waiter);
    } else {
        deliver(&request->waiter, nullptr, &why);
    }
    call_release(&call);
    return !failed && (!full || wait_for_pending(queue, queue->capacity / 2));
}

bool tile_queue_add(tile_queue *queue, const char *path) {
    if (stopped_by)
        return false;
    if (!bake_context_is_in_shard(queue->bake, path))
        return true;
    if (queue->bake->folder && folder_has(queue->bake->folder, path)) {
        queue->skipped++;
        return true;
    }
    return submit(queue, path, nullptr);
}

bool tile_queue_add_bytes(tile_queue *queue, const char *path, buffer *bytes) {
    bool added = !stopped_by && submit(queue, path, bytes);
    deallocate(bytes->bytes);
    return added;
}

tile_queue *tile_queue_open(const bake_context *bake, double expected_tiles) {
    tile_queue *queue = ALLOCATE(tile_queue, 1);
    *queue = (tile_queue){
        .bake = bake,
        .capacity = min_int(PENDING_PER_WORKER * bake->service->settings->workers, MAX_PENDING),
        .failure = {.status = STATUS_OK},
        .expected_tiles = expected_tiles,
        .started_at = pd_seconds(),
        .reported_at = pd_seconds()};
    pthread_mutex_init(&queue->lock, nullptr);
    pthread_cond_init(&queue->has_space, nullptr);
    handle_stop_signals(note_signal);
    return queue;
}

bool tile_queue_drain(tile_queue *queue) {
    return wait_for_pending(queue, 0) && queue->failure.status == STATUS_OK;
}

static bool check_outcome(const tile_queue *queue, disk_stats disk, problem *why) {
    *why = queue->failure;
    if (why->status != STATUS_OK)
        return false;
    if (disk.dropped > 0)
        return FAIL_WITH(why, STATUS_UNAVAILABLE,
                         "the cache could not be written; run this again to go on");
    if (disk.evicted > 0 && queue->counts.bytes > disk.bytes)
        return FAIL_WITH(why, STATUS_TOO_LARGE,
                         "the tiles did not fit cache.disk_mb, and the first were evicted");
    return true;
}

static void print_summary(const tile_queue *queue, disk_stats disk) {
    size_t tiles = queue->counts.done + queue->skipped;
    printf("baked %zu tiles in %.2f s; %zu of them were there already\n", tiles,
           pd_seconds() - queue->started_at, tiles - queue->counts.generated);
    if (disk.evicted > 0)
        log_line("%zu older tiles were evicted to keep within cache.disk_mb", disk.evicted);
}

bool tile_queue_close(tile_queue *queue, problem *why) {
    wait_for_pending(queue, 0);
    disk_stats disk = store_settle(queue->bake->service->store).disk;
    handle_stop_signals(SIG_DFL);
    if (stopped_by)
        raise(stopped_by);
    bool baked = check_outcome(queue, disk, why);
    if (baked)
        print_summary(queue, disk);
    deallocate(queue);
    return baked;
}
