// `lock` guards `in_hand`, `done`, `made`, `bytes` and `failure`, which deliveries touch from
// workers.
#include "server/bake/bake_queue.h"

#include "common/clock.h"
#include "server/base/alloc.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

enum { IN_HAND_PER_WORKER = 32, MOST_IN_HAND = 256 };

struct bake_queue {
    bake_queue_options options;
    pthread_mutex_t lock;
    pthread_cond_t room;
    int in_hand, capacity;
    size_t done, made, bytes;
    problem failure;

    size_t skipped;
    double start, shown_at;
};

typedef struct {
    store_waiter waiter; // first, so that a waiter is its request
    bake_queue *owner;
    char path[];
} tile_request;

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static atomic_int stopped_by; // a signal, or 0

static void note_signal(int number) {
    stopped_by = number;
}

// A signal that is ignored, as under nohup, stays so.
static void handle_stop_signals(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_RESETHAND};
    for (int k = 0; k < COUNT_OF(stop_signals); k++) {
        struct sigaction before;
        sigaction(stop_signals[k], NULL, &before);
        if (before.sa_handler != SIG_IGN)
            sigaction(stop_signals[k], &action, NULL);
    }
}

bool bake_queue_parse(const bake_queue_options *options, const char *path, api_call *out,
                      problem *why) {
    return call_parse_under(options->service, options->served, path, strlen(path), out, why);
}

blob *bake_queue_fetch(const bake_queue_options *options, const char *path, bool gzip,
                       problem *why) {
    api_call r;
    blob *body =
        bake_queue_parse(options, path, &r, why) ? call_await(&r, call_form(&r, gzip), why) : NULL;
    call_release(&r);
    return body;
}

void bake_queue_fail(bake_queue *o, const problem *why) {
    pthread_mutex_lock(&o->lock);
    if (o->failure.status == STATUS_OK)
        o->failure = *why;
    pthread_mutex_unlock(&o->lock);
}

static void deliver(store_waiter *waiter, blob *body, const problem *cause) {
    tile_request *request = (tile_request *)waiter;
    bake_queue *o = request->owner;
    problem why;
    if (!body)
        bake_queue_fail(o, cause);
    else if (o->options.site &&
             !site_save(o->options.site, request->path, body->bytes, body->size, &why))
        bake_queue_fail(o, &why);
    size_t size = body ? body->size : 0;
    blob_release(body);
    bool generated = waiter->generated;
    deallocate(request);
    pthread_mutex_lock(&o->lock);
    o->done++;
    o->made += generated;
    o->bytes += size;
    if (--o->in_hand <= o->capacity / 2)
        pthread_cond_signal(&o->room);
    pthread_mutex_unlock(&o->lock);
}

// A terminal gets one line that changes, and a log a new one now and then. Tiles that were there
// already take next to no time, so they are left out of the rate.
static void show_progress(bake_queue *o, size_t done, size_t generated) {
    bool terminal = isatty(STDERR_FILENO);
    double now = pd_seconds(), all = (double)(done + o->skipped);
    if (now - o->shown_at < (terminal ? 0.25 : 2) || generated == 0)
        return;
    o->shown_at = now;
    long left = lround(fmax(0, o->options.expected - all) * (now - o->start) / (double)generated);
    fprintf(stderr, "%.0f tiles, %.0f%%, %ld:%02ld:%02ld left%s", all,
            fmin(99, 100 * all / o->options.expected), left / 3600, left / 60 % 60, left % 60,
            terminal ? "   \r" : "\n");
}

static bool await_room(bake_queue *o, int most) {
    pthread_mutex_lock(&o->lock);
    while (o->in_hand > most)
        pthread_cond_wait(&o->room, &o->lock);
    size_t done = o->done, made = o->made;
    pthread_mutex_unlock(&o->lock);
    show_progress(o, done, made);
    return store_read_stats(o->options.service->store).disk.dropped == 0;
}

bool bake_queue_is_in_shard(const bake_queue_options *options, const char *path) {
    return XXH3_64bits(path, strlen(path)) % (uint64_t)options->shards == (uint64_t)options->shard;
}

bool bake_queue_add(bake_queue *o, const char *path) {
    if (stopped_by)
        return false;
    if (!bake_queue_is_in_shard(&o->options, path))
        return true;
    if (o->options.site && site_has(o->options.site, path)) {
        o->skipped++;
        return true;
    }
    size_t length = strlen(path);
    tile_request *request = allocate(sizeof *request + length + 1);
    *request = (tile_request){.waiter = {.deliver = deliver}, .owner = o};
    memcpy(request->path, path, length);
    pthread_mutex_lock(&o->lock);
    bool full = ++o->in_hand >= o->capacity, sound = o->failure.status == STATUS_OK;
    pthread_mutex_unlock(&o->lock);

    api_call r;
    problem why;
    if (bake_queue_parse(&o->options, path, &r, &why)) {
        request->waiter.wanted = call_form(&r, !o->options.site);
        call_request(&r, &request->waiter);
    } else {
        deliver(&request->waiter, NULL, &why);
    }
    call_release(&r);
    return sound && (!full || await_room(o, o->capacity / 2));
}

bake_queue *bake_queue_open(bake_queue_options options) {
    bake_queue *o = ALLOCATE(bake_queue, 1);
    *o = (bake_queue){.options = options,
                      .capacity = (int)fmin(IN_HAND_PER_WORKER * options.service->settings->workers,
                                            MOST_IN_HAND),
                      .failure = {STATUS_OK},
                      .start = pd_seconds(),
                      .shown_at = pd_seconds()};
    pthread_mutex_init(&o->lock, NULL);
    pthread_cond_init(&o->room, NULL);
    handle_stop_signals(note_signal);
    return o;
}

bool bake_queue_drain(bake_queue *o) {
    return await_room(o, 0) && o->failure.status == STATUS_OK;
}

bool bake_queue_close(bake_queue *o, problem *why) {
    await_room(o, 0);
    store_stats stats = store_settle(o->options.service->store);
    handle_stop_signals(SIG_DFL);
    if (stopped_by)
        raise(stopped_by);
    *why = o->failure;
    if (why->status == STATUS_OK && stats.disk.dropped > 0)
        problem_set(why, STATUS_UNAVAILABLE,
                    "the cache could not be written; run this again to go on");
    else if (why->status == STATUS_OK && stats.disk.evicted > 0 && o->bytes > stats.disk.bytes)
        problem_set(why, STATUS_TOO_LARGE,
                    "the tiles did not fit cache.disk_mb, and the first were evicted");
    if (why->status == STATUS_OK)
        printf("baked %zu tiles in %.2f s; %zu of them were there already\n", o->done + o->skipped,
               pd_seconds() - o->start, o->skipped + o->done - o->made);
    if (why->status == STATUS_OK && stats.disk.evicted > 0)
        log_line("%zu older tiles were evicted to keep within cache.disk_mb", stats.disk.evicted);
    deallocate(o);
    return why->status == STATUS_OK;
}
