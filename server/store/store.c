// `lock` guards the memory tier, the table of jobs, each job's waiters and its place in the queues,
// and `stats`. A job enters the memory tier and leaves the table under one hold of it, so a request
// always finds one or the other. The rest of a job belongs to the thread that is running it. The
// pools' locks are taken inside this one.
#include "server/store/store.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/store/pool.h"
#include "server/store/product.h"

#include <limits.h>
#include <pthread.h>

// Among one client's jobs, one that is a rank lower overtakes those that came up to this much
// earlier.
#define SECONDS_PER_RANK 0.05

// The next slice of a long job is due this much later, so its client's tiles overtake it.
#define SLICE_DELAY 1.6

// Once unread answers push memory this far past its limit, new ones wait in temporary files. If
// those cannot be written, new work is refused at twice as far.
#define MEMORY_GRACE (32 * MEGABYTE)

#define MAX_ON_DISK (64 * MEGABYTE) // of one body
#define MIN_WRITE_QUEUE (16 * MEGABYTE)
enum { WORKERS_PER_READER = 4, EXPORTERS = 2, MAX_EXPORTS_EACH = 64 };

struct store {
    pthread_mutex_t lock;
    memory cache;
    table jobs;
    store_stats stats;
    int max_queue;
    product_space space;
    disk *disk;
    atomic_int spent_budgets;
    accounts *clients;
    account *own;
    pool *pools[LANES];
};

typedef struct job job;
typedef void job_step(job *j, worker *self);

struct job {
    table_node node; // first, so that a node is its job
    store *owner;
    store_order order;
    store_waiter *waiters; // newest first
    bool in_table, abandoned;

    job_step *step; // what it is queued for, or NULL while it runs
    lane lane;
    double due;
    int turn;       // counts the times that it has left a queue
    int references; // its own until it concludes, and one for each ticket

    buffer output;
    product made;
};

// A job is queued once for each waiter, under that waiter's client. The first ticket to come up
// runs it, and the others are then void. So no client waits behind another's backlog.
typedef struct {
    job *job;
    int turn;
} ticket;

static account *client_of(store *s, const store_waiter *waiter) {
    return waiter->client ? waiter->client : s->own;
}

static bool is_export(const job *j) {
    return lane_budget(j->order.lane) == BUDGET_EXPORTS;
}

// Call with the lock held.
static void leave_table(job *j) {
    if (j->in_table)
        table_remove(&j->owner->jobs, &j->node);
    j->in_table = false;
}

// Call with the lock held, which this lets go.
static void unlock_and_release(store *s, job *j) {
    bool last = --j->references == 0;
    pthread_mutex_unlock(&s->lock);
    if (last)
        deallocate(j);
}

// Call with the lock held, which this lets go. `counter` may be NULL, and `why` is NULL on success.
static void conclude(job *j, size_t *counter, const problem *why) {
    store *s = j->owner;
    if (counter)
        ++*counter;
    leave_table(j);
    job ended = *j;
    unlock_and_release(s, j);

    for (store_waiter *waiter = ended.waiters, *next; waiter; waiter = next) {
        next = waiter->next;
        waiter->generated = counter == &s->stats.generated;
        waiter->deliver(waiter, why ? NULL : blob_retain(ended.made.forms[waiter->wanted]), why);
    }
    product_release(&ended.made);
    deallocate(ended.output.bytes);
    ended.order.release(ended.order.work);
}

static void fail(job *j, const problem *why) {
    pthread_mutex_lock(&j->owner->lock);
    conclude(j, j->abandoned ? &j->owner->stats.abandoned : &j->owner->stats.failed, why);
}

// Call with the lock held, which this lets go.
static void refuse(job *j, const char *cause) {
    problem why;
    problem_set(&why, STATUS_UNAVAILABLE, "%s", cause);
    conclude(j, &j->owner->stats.refused, &why);
}

// Call with the lock held. False if the waiter's client has `limit` tickets in that lane.
static bool issue_ticket(job *j, const store_waiter *waiter, int limit) {
    ticket *t = ALLOCATE(ticket, 1);
    *t = (ticket){.job = j, .turn = j->turn};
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

// Call with the lock held, which this lets go.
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

static void run_ticket(void *task, worker *self) {
    ticket t = *(ticket *)task;
    deallocate(task);
    job *j = t.job;
    store *s = j->owner;
    pthread_mutex_lock(&s->lock);
    job_step *step = t.turn == j->turn ? j->step : NULL;
    if (step) {
        j->step = NULL;
        j->turn++;
        s->stats.queued -= j->lane != LANE_DISK;
    }
    unlock_and_release(s, j);
    if (step)
        step(j, self); // NOLINT(clang-analyzer-unix.Malloc): a job that has a step holds itself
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
        problem why;
        if (!product_make(&j->made, next, scratch, &why)) {
            fail(j, &why);
            return;
        }
        pthread_mutex_lock(&s->lock);
        waiter = j->waiters;
    }
    for (form f = 0; f < FORMS; f++) {
        blob *body = j->made.forms[f];
        if (j->in_table && wanted[f] && !body->file && body->size <= MAX_IN_MEMORY)
            memory_insert(&s->cache, j->order.key, f, body);
    }
    conclude(j, counter, NULL);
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
        if (waiter->has_left == NULL || !waiter->has_left(waiter))
            return false;

    pthread_mutex_lock(&s->lock);
    j->abandoned = j->waiters == front;
    if (j->abandoned)
        leave_table(j);
    pthread_mutex_unlock(&s->lock);
    return j->abandoned;
}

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
        enqueue(j, generate, j->order.lane, SLICE_DELAY, INT_MAX);
        return;
    }

    arena_rewind(&self->scratch, 0);
    product_adopt(&j->made, &j->output);
    if (s->disk && j->order.key && j->made.forms[FORM_PLAIN]->size <= MAX_ON_DISK &&
        product_make_record(&j->made, &self->scratch, &why))
        disk_put(s->disk, j->order.key, j->made.record);
    finish(j, &s->stats.generated, &self->scratch);
}

// Call with the lock held, which this lets go.
static void enqueue_to_generate(job *j) {
    enqueue(j, generate, j->order.lane, j->order.rank * SECONDS_PER_RANK, queue_limit(j));
}

static void look_on_disk(job *j, worker *self) {
    store *s = j->owner;
    j->made.record = disk_get(s->disk, self->index, j->order.key);
    if (j->made.record) {
        finish(j, &s->stats.disk_hits, &self->scratch);
    } else if (is_export(j)) {
        generate(j, self);
    } else {
        pthread_mutex_lock(&s->lock);
        enqueue_to_generate(j);
    }
}

// An export is read from the file by an exporter, because that may take long too.
static lane first_lane(const job *j) {
    return is_export(j) ? j->order.lane : LANE_DISK;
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

// Call with the lock held, which this lets go.
static void start(job *j) {
    store *s = j->owner;
    j->in_table = j->order.key;
    if (j->in_table)
        table_insert(&s->jobs, &j->node, j->order.key);
    if (s->space.spool_failing && s->cache.ledger > s->space.memory_limit + MEMORY_GRACE)
        refuse(j, "unread replies fill the memory; try again shortly");
    else if (is_export(j) && s->space.spooled > MAX_SPOOLED / 2)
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
    blob *body = key ? find_locked(s, key, waiter->wanted) : NULL;
    job *same = key && !body ? (job *)table_find(&s->jobs, key) : NULL;
    if (body) {
        j->made.forms[waiter->wanted] = body;
        conclude(j, NULL, NULL);
    } else if (same) {
        j->waiters = NULL;
        waiter->next = same->waiters;
        same->waiters = waiter;
        if (same->step)
            issue_ticket(same, waiter, queue_limit(same));
        conclude(j, &s->stats.coalesced, NULL);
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
               .made = {.space = &s->space, .compressible = order.compressible}};
    waiter->next = NULL;
    if (account_is_over(client_of(s, waiter), lane_budget(order.lane))) {
        pthread_mutex_lock(&s->lock);
        enqueue(j, admit, first_lane(j), 0, queue_limit(j));
    } else {
        admit(j, NULL);
    }
}

account *store_account(store *s, const char *name) {
    return account_open(s->clients, name);
}

void store_charge(store *s, account *client, budget which, size_t size) {
    size_t before = atomic_fetch_add(&client->unread[which], size);
    if (before < MAX_UNREAD && before + size >= MAX_UNREAD)
        s->spent_budgets++;
}

void store_refund(store *s, account *client, budget which, size_t size) {
    size_t before = atomic_fetch_sub(&client->unread[which], size);
    if (before < MAX_UNREAD || before - size >= MAX_UNREAD)
        return;
    s->spent_budgets--;
    for (lane k = 0; k < LANES; k++)
        if (lane_budget(k) == which)
            pool_resume(s->pools[k], client);
}

// The readers have the first connections to the file, and the exporters the rest.
static void start_pools(store *s, int workers, int readers) {
    const pool_options options[LANES] = {
        {"worker", LANE_TILES, run_ticket, .threads = workers},
        {"reader", LANE_DISK, run_ticket, .threads = readers},
        {"exporter", LANE_SMALL_EXPORTS, run_ticket, .threads = 1, .first_index = readers},
        {"exporter", LANE_LARGE_EXPORTS, run_ticket, .threads = 1, .first_index = readers + 1},
    };
    for (int k = 0; k < LANES; k++)
        s->pools[options[k].lane] = pool_create(options[k]);
}

store *store_open(store_options options, problem *why) {
    store *s = allocate(sizeof *s);
    int readers = (options.workers + WORKERS_PER_READER - 1) / WORKERS_PER_READER;
    disk_options file = {.path = options.path,
                         .limit = options.disk_limit,
                         .queue_limit = MIN_WRITE_QUEUE + options.memory_limit / 4,
                         .readers = readers + EXPORTERS,
                         .ledger = &s->cache.ledger,
                         .patient = options.patient};
    // A fifth is left for the holes that blobs of many sizes make in the heap.
    memory_init(&s->cache, options.memory_limit - options.memory_limit / 5);
    s->disk = options.path ? disk_open(file, why) : NULL;
    if (options.path && !s->disk) {
        memory_destroy(&s->cache);
        deallocate(s);
        return NULL;
    }
    pthread_mutex_init(&s->lock, NULL);
    s->jobs = table_create();
    s->max_queue = options.max_queue;
    s->space.in_memory = &s->cache.ledger;
    s->space.memory_limit = options.patient ? SIZE_MAX / 2 : s->cache.limit + MEMORY_GRACE;
    s->clients = accounts_create();
    s->own = store_account(s, "");
    start_pools(s, options.workers, readers);
    return s;
}

// Readers hand jobs on to workers, and so go first.
void store_close(store *s) {
    pool_destroy(s->pools[LANE_DISK]);
    for (lane k = 0; k < LANES; k++)
        if (k != LANE_DISK)
            pool_destroy(s->pools[k]);
    if (s->disk)
        disk_close(s->disk);
    account_release(s->own);
    accounts_destroy(s->clients);
    memory_destroy(&s->cache);
    table_destroy(&s->jobs);
    deallocate(s);
}

store_stats store_read_stats(store *s) {
    pthread_mutex_lock(&s->lock);
    store_stats stats = s->stats;
    pthread_mutex_unlock(&s->lock);
    int spent = s->spent_budgets; // a refund may be counted just before its charge
    stats.spent_budgets = spent > 0 ? (size_t)spent : 0;
    stats.spooled_bytes = s->space.spooled;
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
