// `lock` guards the memory tier, the table of jobs and their counts, each job's list of waiters,
// and `stats`. A job enters the memory tier and leaves the table under one hold of it, so a request
// always finds one or the other. The rest of a job belongs to the thread that is running it.
#include "server/store/store.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/store/pool.h"
#include "server/store/product.h"

#include <pthread.h>

// A job may be overtaken by one that is a rank lower and came up to this much later.
#define SECONDS_PER_RANK 0.05

// And this much later for each job that its own client had open before it, which is more than
// such a job takes. So a client that floods the queue waits behind those that do not.
#define SECONDS_PER_OWN_JOB 0.01
#define SECONDS_PER_OWN_EXPORT 10.0

// How far replies in flight may push memory past its limit before new work is refused.
#define MEMORY_GRACE (64 * MEGABYTE)

#define MAX_ON_DISK (64 * MEGABYTE) // of one body
#define MIN_WRITE_QUEUE (16 * MEGABYTE)
enum { WORKERS_PER_READER = 4, MAX_EXPORTS = 256, MAX_EXPORTS_EACH = 64, CLIENT_BUCKETS = 4096 };

struct store {
    pthread_mutex_t lock;
    memory cache;
    table jobs;
    int open_jobs[2][CLIENT_BUCKETS]; // by whether they are bulky, and by client
    store_stats stats;
    bool patient;
    atomic_size_t spooled;
    disk *disk;
    pool *readers, *workers, *exporter;
};

typedef struct {
    table_node node; // first, so that a node is its job
    store *owner;
    store_order order;
    store_waiter *waiters; // newest first
    int ahead;             // its client's open jobs when it came
    buffer output;
    product made;
} job;

static int *open_jobs_of(store *s, const store_order *order) {
    return &s->open_jobs[order->bulky][order->client % CLIENT_BUCKETS];
}

// Call with the lock held, which this lets go. `why` is NULL on success.
static void conclude(job *j, size_t *counter, const problem *why) {
    store *s = j->owner;
    ++*counter;
    --*open_jobs_of(s, &j->order);
    if (j->order.key)
        table_remove(&s->jobs, &j->node);
    pthread_mutex_unlock(&s->lock);

    for (store_waiter *waiter = j->waiters, *next; waiter; waiter = next) {
        next = waiter->next;
        waiter->generated = counter == &s->stats.generated;
        waiter->deliver(waiter, why ? NULL : blob_retain(j->made.forms[waiter->wanted]), why);
    }
    product_release(&j->made);
    free(j->output.bytes);
    j->order.release(j->order.work);
    free(j);
}

static void fail(job *j, size_t *counter, const problem *why) {
    pthread_mutex_lock(&j->owner->lock);
    conclude(j, counter, why);
}

static void submit(job *j, pool *to, double delay) {
    if (!pool_submit(to, j, pd_seconds() + delay))
        fail(j, &j->owner->stats.refused,
             &(problem){STATUS_UNAVAILABLE, "the job queue is full; try again shortly"});
}

static void submit_to_make(job *j) {
    submit(j, j->order.bulky ? j->owner->exporter : j->owner->workers,
           j->order.rank * SECONDS_PER_RANK +
               j->ahead * (j->order.bulky ? SECONDS_PER_OWN_EXPORT : SECONDS_PER_OWN_JOB));
}

// Makes each form that someone waits for. More may join while the lock is let go.
static void finish(job *j, size_t *counter, arena *scratch) {
    store *s = j->owner;
    bool wanted[FORMS] = {false};
    pthread_mutex_lock(&s->lock);
    for (store_waiter *waiter = j->waiters; waiter;) {
        form next = waiter->wanted;
        wanted[next] = true;
        if (j->made.forms[next]) {
            waiter = waiter->next;
            continue;
        }
        pthread_mutex_unlock(&s->lock);
        if (!product_make(&j->made, next, scratch)) {
            fail(j, counter, &(problem){STATUS_UNAVAILABLE, "the cached copy does not inflate"});
            return;
        }
        pthread_mutex_lock(&s->lock);
        waiter = j->waiters;
    }
    for (form f = 0; j->order.key && f < FORMS; f++)
        if (wanted[f] && j->made.forms[f]->size <= MAX_IN_MEMORY)
            memory_insert(&s->cache, j->order.key, f, j->made.forms[f]);
    conclude(j, counter, NULL);
}

// Waiters only join at the front, so the list behind a known front can be walked unlocked.
static bool drop_if_abandoned(job *j) {
    store *s = j->owner;
    pthread_mutex_lock(&s->lock);
    store_waiter *front = j->waiters;
    pthread_mutex_unlock(&s->lock);
    for (store_waiter *waiter = front; waiter; waiter = waiter->next)
        if (waiter->has_left == NULL || !waiter->has_left(waiter))
            return false;

    pthread_mutex_lock(&s->lock);
    if (j->waiters != front) {
        pthread_mutex_unlock(&s->lock);
        return false;
    }
    conclude(j, &s->stats.abandoned,
             &(problem){STATUS_UNAVAILABLE, "the connection or the server is closing"});
    return true;
}

static bool generate(void *argument, worker *self) {
    job *j = argument;
    store *s = j->owner;
    if (drop_if_abandoned(j))
        return false;
    problem why;
    produce_result result = j->order.produce(j->order.work, &self->scratch, &j->output, &why);
    if (result == PRODUCE_FAILED)
        fail(j, &s->stats.generated, &why);
    if (result != PRODUCE_DONE)
        return result == PRODUCE_MORE;

    arena_rewind(&self->scratch, 0);
    product_adopt(&j->made, &j->output);
    if (s->disk && j->order.key && j->made.forms[FORM_PLAIN]->size <= MAX_ON_DISK)
        disk_put(s->disk, j->order.key, product_record(&j->made, &self->scratch));
    finish(j, &s->stats.generated, &self->scratch);
    return false;
}

static bool look_on_disk(void *argument, worker *self) {
    job *j = argument;
    store *s = j->owner;
    j->made.record = disk_get(s->disk, self->index, j->order.key);
    if (j->made.record)
        finish(j, &s->stats.disk_hits, &self->scratch);
    else
        submit_to_make(j);
    return false;
}

static blob *find_locked(store *s, const char *key, form wanted) {
    blob *body = memory_find(&s->cache, key, wanted);
    s->stats.memory_hits += body != NULL;
    return body;
}

blob *store_find(store *s, const char *key, form wanted) {
    pthread_mutex_lock(&s->lock);
    blob *body = find_locked(s, key, wanted);
    pthread_mutex_unlock(&s->lock);
    return body;
}

static void start(job *j) {
    store *s = j->owner;
    if (!s->patient && s->cache.ledger > s->cache.limit + MEMORY_GRACE)
        fail(j, &s->stats.refused,
             &(problem){STATUS_UNAVAILABLE, "unread replies fill the memory; try again shortly"});
    else if (j->order.bulky && j->ahead >= MAX_EXPORTS_EACH)
        fail(j, &s->stats.refused,
             &(problem){STATUS_UNAVAILABLE, "this client has too many exports waiting"});
    else if (j->order.bulky && s->spooled > MAX_SPOOLED / 2)
        fail(j, &s->stats.refused,
             &(problem){STATUS_UNAVAILABLE, "unread exports fill the spool; try again shortly"});
    else if (s->disk && j->order.key)
        submit(j, s->readers, 0);
    else
        submit_to_make(j);
}

void store_request(store *s, store_order order, store_waiter *waiter) {
    pthread_mutex_lock(&s->lock);
    blob *body = order.key ? find_locked(s, order.key, waiter->wanted) : NULL;
    job *j = order.key && !body ? (job *)table_find(&s->jobs, order.key) : NULL;
    bool first = !body && !j;
    if (first) {
        j = allocate(sizeof *j);
        *j = (job){.owner = s,
                   .order = order,
                   .ahead = (*open_jobs_of(s, &order))++,
                   .made = {&s->cache.ledger, &s->spooled, order.compressible}};
        if (order.key)
            table_insert(&s->jobs, &j->node, order.key);
    }
    if (j) {
        waiter->next = j->waiters;
        j->waiters = waiter;
        s->stats.coalesced += !first;
    }
    pthread_mutex_unlock(&s->lock);

    if (first)
        start(j);
    else
        order.release(order.work);
    if (body)
        waiter->deliver(waiter, body, NULL);
}

store *store_open(store_options options, problem *why) {
    store *s = allocate(sizeof *s);
    pthread_mutex_init(&s->lock, NULL);
    // A fifth is left for the holes that blobs of many sizes make in the heap.
    memory_init(&s->cache, options.memory_limit - options.memory_limit / 5);
    s->jobs = table_create();
    s->patient = options.patient;
    s->workers = pool_create("worker", generate, options.workers, options.max_queue, true);
    s->exporter = pool_create("exporter", generate, 1, MAX_EXPORTS, true);
    if (!options.path)
        return s;

    int readers = (options.workers + WORKERS_PER_READER - 1) / WORKERS_PER_READER;
    size_t queue_limit = MIN_WRITE_QUEUE + options.memory_limit / 4;
    s->disk = disk_open((disk_options){options.path, options.disk_limit, queue_limit, readers,
                                       &s->cache.ledger, options.patient},
                        why);
    if (!s->disk) {
        store_close(s);
        return NULL;
    }
    s->readers = pool_create("reader", look_on_disk, readers, options.max_queue, false);
    return s;
}

void store_close(store *s) {
    if (s->readers)
        pool_destroy(s->readers);
    pool_destroy(s->workers);
    pool_destroy(s->exporter);
    if (s->disk)
        disk_close(s->disk);
    memory_destroy(&s->cache);
    table_destroy(&s->jobs);
    free(s);
}

store_stats store_read_stats(store *s) {
    pthread_mutex_lock(&s->lock);
    store_stats stats = s->stats;
    pthread_mutex_unlock(&s->lock);
    stats.queued = (size_t)pool_queued(s->workers) + (size_t)pool_queued(s->exporter);
    stats.spooled_bytes = s->spooled;
    stats.memory_bytes = s->cache.ledger;
    if (s->disk)
        stats.disk = disk_read_stats(s->disk);
    return stats;
}

store_stats store_settle(store *s) {
    if (s->disk)
        disk_settle(s->disk);
    return store_read_stats(s);
}
