// The life of a job, from the request that starts it to the delivery of its bytes:
//
//     admit -> look_on_disk -> generate -> finish -> conclude
//
// A job may skip steps, and waits in a pool's queue between them. store_internal.h says what the
// store's lock guards.
#include "server/store/store_internal.h"

#include "common/clock.h"
#include "server/base/alloc.h"

#include <limits.h>

// Among one client's jobs, one that is a rank lower overtakes those that came up to this much
// earlier.
constexpr double SECONDS_PER_RANK = 0.05;

// The next slice of a long job is due this much later, so its client's tiles overtake it.
constexpr double SLICE_DELAY_SECONDS = 1.6;

constexpr size_t MAX_ON_DISK = 64 * MEGABYTE; // A larger body is not written to the cache file.

enum { MAX_EXPORTS_EACH = 64 }; // How many exports one client may have waiting in a lane.

typedef struct job job;
typedef void job_step(job *j, worker *self);

struct job {
    hash_table_node node; // first, so that a node is its job
    store *owner;
    store_order order;
    store_waiter *waiters; // newest first
    bool in_table, abandoned;

    job_step *step; // what it is queued for, or null while it is not queued
    lane lane;
    double due;        // in pd_seconds; it orders one client's tickets
    int dequeue_count; // a ticket with an earlier count is stale
    int references;    // its own until it concludes, and one for each ticket

    buffer output;
    job_result result;
};

// A ticket is a job's entry in a pool's queue. A job gets one for each waiter, under that waiter's
// client. The first ticket to come up runs the job, and the others are then stale. So no client
// waits behind another's backlog.
typedef struct {
    job *job;
    int dequeue_count;
} ticket;

static account *client_of(store *s, const store_waiter *waiter) {
    return waiter->client ? waiter->client : s->own_account;
}

static bool is_export(const job *j) {
    return lane_budget(j->order.lane) == BUDGET_EXPORTS;
}

// Call with the lock held.
static void leave_table(job *j) {
    if (j->in_table)
        hash_table_remove(&j->owner->jobs, &j->node);
    j->in_table = false;
}

// Call with the lock held. This unlocks it.
static void unlock_and_release(store *s, job *j) {
    bool last = --j->references == 0;
    pthread_mutex_unlock(&s->lock);
    if (last)
        deallocate(j);
}

// Ends the job, and delivers to every waiter. `counter` is the statistic for how it ended. `why` is
// null on success. Call with the lock held. This unlocks it.
static void conclude(job *j, size_t *counter, const problem *why) {
    store *s = j->owner;
    ++*counter;
    leave_table(j);
    job ended = *j;
    unlock_and_release(s, j);

    for (store_waiter *waiter = ended.waiters, *next; waiter; waiter = next) {
        next = waiter->next;
        waiter->generated = counter == &s->stats.generated;
        waiter->deliver(waiter, why ? nullptr : blob_retain(ended.result.forms[waiter->wanted]),
                        why);
    }
    job_result_release(&ended.result);
    deallocate(ended.output.bytes);
    ended.order.release(ended.order.work);
}

static void fail(job *j, const problem *why) {
    pthread_mutex_lock(&j->owner->lock);
    conclude(j, j->abandoned ? &j->owner->stats.abandoned : &j->owner->stats.failed, why);
}

// Call with the lock held. This unlocks it.
static void refuse(job *j, const char *cause) {
    problem why;
    problem_set(&why, STATUS_UNAVAILABLE, "%s", cause);
    conclude(j, &j->owner->stats.refused, &why);
}

// Call with the lock held. Returns false if the waiter's client already has `limit` tickets in the
// job's lane.
static bool issue_ticket(job *j, const store_waiter *waiter, int limit) {
    ticket *t = ALLOCATE(ticket, 1);
    *t = (ticket){.job = j, .dequeue_count = j->dequeue_count};
    bool issued =
        pool_submit(j->owner->pools[j->lane], client_of(j->owner, waiter), t, j->due, limit);
    j->references += issued;
    if (!issued)
        deallocate(t);
    return issued;
}

static int queue_limit(const job *j) {
    return is_export(j) ? MAX_EXPORTS_EACH : j->owner->max_queue;
}

// Queues the job for a step, or refuses it if every waiter's queue is full. Call with the lock
// held. This unlocks it.
static void enqueue(job *j, job_step *step, lane where, double delay, int limit) {
    store *s = j->owner;
    j->lane = where;
    j->due = pd_seconds() + delay;
    bool queued = false;
    for (const store_waiter *waiter = j->waiters; waiter; waiter = waiter->next)
        queued |= issue_ticket(j, waiter, limit);
    if (!queued) {
        refuse(j, is_export(j) ? "this client has too many exports waiting"
                               : "this client's job queue is full; try again shortly");
        return;
    }
    j->step = step;
    s->stats.queued += where != LANE_DISK;
    pthread_mutex_unlock(&s->lock);
}

void job_run_ticket(void *task, worker *self) {
    ticket t = *(ticket *)task;
    deallocate(task);
    job *j = t.job;
    store *s = j->owner;
    pthread_mutex_lock(&s->lock);
    job_step *step = t.dequeue_count == j->dequeue_count ? j->step : nullptr;
    if (step) {
        j->step = nullptr;
        j->dequeue_count++;
        s->stats.queued -= j->lane != LANE_DISK;
    }
    unlock_and_release(s, j);
    if (step)
        step(j, self); // NOLINT(clang-analyzer-unix.Malloc): a queued job holds a reference
}

// Makes each form that a waiter wants, caches those, and concludes. More waiters may join while a
// form is being made, so the list is then walked again.
static void finish(job *j, size_t *counter, arena *scratch) {
    store *s = j->owner;
    bool wanted[FORMS] = {false};
    pthread_mutex_lock(&s->lock);
    for (store_waiter *waiter = j->waiters; waiter;) {
        form next = waiter->wanted;
        wanted[next] = true;
        if (j->result.forms[next]) {
            waiter = waiter->next;
            continue;
        }
        pthread_mutex_unlock(&s->lock);
        problem why;
        if (!job_result_make(&j->result, next, scratch, &why)) {
            fail(j, &why);
            return;
        }
        pthread_mutex_lock(&s->lock);
        waiter = j->waiters;
    }
    for (form f = 0; f < FORMS; f++) {
        blob *body = j->result.forms[f];
        if (j->in_table && wanted[f] && !body->file && body->size <= MAX_IN_MEMORY)
            memory_cache_insert(&s->cache, j->order.key, f, body);
    }
    conclude(j, counter, nullptr);
}

// Waiters only join at the front, so the list behind a known front can be walked unlocked. An
// abandoned job leaves the table at once, so that no one joins it.
static bool is_abandoned(void *context) {
    job *j = context;
    store *s = j->owner;
    pthread_mutex_lock(&s->lock);
    store_waiter *front = j->waiters;
    pthread_mutex_unlock(&s->lock);
    for (store_waiter *waiter = front; waiter; waiter = waiter->next)
        if (waiter->has_left == nullptr || !waiter->has_left(waiter))
            return false;

    pthread_mutex_lock(&s->lock);
    j->abandoned = j->waiters == front;
    if (j->abandoned)
        leave_table(j);
    pthread_mutex_unlock(&s->lock);
    return j->abandoned;
}

// Asking here drops a job that was abandoned in the queue, before any of its work is done.
static produce_result produce(job *j, arena *scratch, problem *why) {
    if (is_abandoned(j)) {
        problem_set(why, STATUS_UNAVAILABLE, "the connection or the server is closing");
        return PRODUCE_FAILED;
    }
    cancellation cancel = {.requested = is_abandoned, .context = j};
    return j->order.produce(j->order.work, scratch, cancel, &j->output, why);
}

static void generate(job *j, worker *self) {
    store *s = j->owner;
    problem why;
    produce_result result = produce(j, &self->scratch, &why);
    if (result == PRODUCE_FAILED) {
        fail(j, &why);
        return;
    }
    if (result == PRODUCE_MORE) {
        pthread_mutex_lock(&s->lock);
        enqueue(j, generate, j->order.lane, SLICE_DELAY_SECONDS, INT_MAX);
        return;
    }

    arena_rewind(&self->scratch, 0);
    job_result_adopt(&j->result, &j->output);
    if (s->disk && j->order.key && j->result.forms[FORM_PLAIN]->size <= MAX_ON_DISK &&
        job_result_make_record(&j->result, &self->scratch, &why))
        disk_cache_put(s->disk, j->order.key, j->result.record);
    finish(j, &s->stats.generated, &self->scratch);
}

// Call with the lock held. This unlocks it.
static void enqueue_to_generate(job *j) {
    enqueue(j, generate, j->order.lane, j->order.rank * SECONDS_PER_RANK, queue_limit(j));
}

static void look_on_disk(job *j, worker *self) {
    store *s = j->owner;
    j->result.record = disk_cache_get(s->disk, self->index, j->order.key);
    if (j->result.record) {
        finish(j, &s->stats.disk_hits, &self->scratch);
    } else if (is_export(j)) {
        generate(j, self);
    } else {
        pthread_mutex_lock(&s->lock);
        enqueue_to_generate(j);
    }
}

// Reading an export from the cache file may take long, so an exporter does it instead of a reader.
static lane first_lane(const job *j) {
    return is_export(j) ? j->order.lane : LANE_DISK;
}

blob *store_find(store *s, const char *key, form wanted) {
    pthread_mutex_lock(&s->lock);
    blob *body = memory_cache_find(&s->cache, key, wanted);
    s->stats.memory_hits += body != nullptr;
    pthread_mutex_unlock(&s->lock);
    return body;
}

// Call with the lock held. This unlocks it.
static void start(job *j) {
    store *s = j->owner;
    j->in_table = j->order.key;
    if (j->in_table)
        hash_table_insert(&s->jobs, &j->node, j->order.key);
    if (s->storage.spool_failing && s->cache.byte_count > s->storage.memory_limit + MEMORY_GRACE)
        refuse(j, "unread replies fill the memory; try again shortly");
    else if (is_export(j) && s->storage.spooled > MAX_SPOOLED / 2)
        refuse(j, "unread exports fill the spool; try again shortly");
    else if (s->disk && j->order.key)
        enqueue(j, look_on_disk, first_lane(j), 0, queue_limit(j));
    else
        enqueue_to_generate(j);
}

// A new job has one waiter. It is answered from memory, joins the job for its key, or starts.
static void admit(job *j, worker *self) {
    store *s = j->owner;
    store_waiter *waiter = j->waiters;
    const char *key = j->order.key;
    pthread_mutex_lock(&s->lock);
    blob *body = key ? memory_cache_find(&s->cache, key, waiter->wanted) : nullptr;
    job *same = key && !body ? (job *)hash_table_find(&s->jobs, key) : nullptr;
    if (body) {
        j->result.forms[waiter->wanted] = body;
        conclude(j, &s->stats.memory_hits, nullptr);
    } else if (same) {
        j->waiters = nullptr;
        waiter->next = same->waiters;
        same->waiters = waiter;
        if (same->step)
            issue_ticket(same, waiter, queue_limit(same));
        conclude(j, &s->stats.coalesced, nullptr);
    } else {
        start(j);
    }
}

void store_request(store *s, store_order order, store_waiter *waiter) {
    job *j = ALLOCATE(job, 1);
    *j = (job){.owner = s,
               .order = order,
               .waiters = waiter,
               .references = 1,
               .result = {.storage = &s->storage, .compressible = order.compressible}};
    waiter->next = nullptr;
    if (account_is_over(client_of(s, waiter), lane_budget(order.lane))) {
        pthread_mutex_lock(&s->lock);
        enqueue(j, admit, first_lane(j), 0, queue_limit(j));
    } else {
        admit(j, nullptr);
    }
}
