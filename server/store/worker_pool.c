// A pool's threads and its fair queue. `lock` guards `clients`, `virtual_time`, `closing`, and
// every account's share of this lane.
#include "server/store/worker_pool.h"

#include "common/clock.h"
#include "server/base/thread.h"

// A task is charged this much when it starts, and the rest when it ends. So a second idle thread
// goes to another client.
constexpr double INITIAL_CHARGE_SECONDS = 0.001;

typedef struct {
    pool *owner;
    pthread_t thread;
    worker self;
} pool_thread;

struct pool {
    pool_options options;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    heap clients;        // the clients with tasks, ordered by the seconds that they have had
    double virtual_time; // the seconds of the client whose turn came last
    bool closing;
    pool_thread threads[];
};

// A client starts level with the others, so it cannot save up time by being idle.
static void enqueue_client(pool *p, account *client) {
    lane_share *share = &client->shares[p->options.lane];
    if (share->listed || share->tasks.count == 0)
        return;
    share->listed = true;
    share->seconds = share->seconds > p->virtual_time ? share->seconds : p->virtual_time;
    heap_push(&p->clients, (heap_entry){.key = share->seconds, .pointer = client});
}

// Takes the client whose turn it is off the queue, or returns null. A client that is over its
// budget stays off the queue until pool_resume.
static account *next_client(pool *p) {
    while (p->clients.count > 0) {
        heap_entry first = heap_pop(&p->clients);
        account *client = first.pointer;
        lane_share *share = &client->shares[p->options.lane];
        share->listed = false;
        if (account_is_over(client, lane_budget(p->options.lane)))
            continue;
        if (share->seconds <= first.key) {
            p->virtual_time = first.key;
            return client;
        }
        enqueue_client(p, client); // it has been charged since it was listed
    }
    return nullptr;
}

// Call with the lock held. It is released while the task runs.
static void run_task(pool *p, account *client, worker *self) {
    lane_share *share = &client->shares[p->options.lane];
    void *task = heap_pop(&share->tasks).pointer;
    share->seconds += INITIAL_CHARGE_SECONDS;
    enqueue_client(p, client);
    pthread_mutex_unlock(&p->lock);

    double start = pd_seconds();
    p->options.run(task, self);
    arena_rewind(&self->scratch, 0);
    double seconds = pd_seconds() - start;
    offer_cpu();

    pthread_mutex_lock(&p->lock);
    share->seconds += seconds - INITIAL_CHARGE_SECONDS;
    account_release(client);
}

static void *work(void *argument) {
    pool_thread *thread = argument;
    pool *p = thread->owner;
    if (p->options.lane != LANE_DISK)
        run_in_background();
    thread->self.scratch = arena_create();

    pthread_mutex_lock(&p->lock);
    while (p->clients.count > 0 || !p->closing) {
        account *client = next_client(p);
        if (client)
            run_task(p, client, &thread->self);
        else if (!p->closing)
            pthread_cond_wait(&p->changed, &p->lock);
    }
    pthread_mutex_unlock(&p->lock);
    arena_destroy(&thread->self.scratch);
    return nullptr;
}

pool *pool_create(pool_options options) {
    pool *p = allocate(sizeof *p + (size_t)options.threads * sizeof(pool_thread));
    p->options = options;
    pthread_mutex_init(&p->lock, nullptr);
    pthread_cond_init(&p->changed, nullptr);
    for (int k = 0; k < options.threads; k++) {
        p->threads[k] = (pool_thread){.owner = p, .self.index = options.first_index + k};
        p->threads[k].thread = start_thread(options.name, work, &p->threads[k]);
    }
    return p;
}

void pool_destroy(pool *p) {
    pthread_mutex_lock(&p->lock);
    p->closing = true;
    pthread_cond_broadcast(&p->changed);
    pthread_mutex_unlock(&p->lock);
    for (int k = 0; k < p->options.threads; k++)
        pthread_join(p->threads[k].thread, nullptr);
    deallocate(p->clients.entries);
    deallocate(p);
}

bool pool_submit(pool *p, account *client, void *task, double due, int limit) {
    heap *tasks = &client->shares[p->options.lane].tasks;
    pthread_mutex_lock(&p->lock);
    bool room = tasks->count < limit;
    if (room) {
        heap_push(tasks, (heap_entry){.key = due, .pointer = task});
        enqueue_client(p, account_retain(client));
    }
    pthread_mutex_unlock(&p->lock);
    pthread_cond_signal(&p->changed);
    return room;
}

void pool_resume(pool *p, account *client) {
    pthread_mutex_lock(&p->lock);
    enqueue_client(p, client);
    bool has_tasks = client->shares[p->options.lane].listed;
    pthread_mutex_unlock(&p->lock);
    if (has_tasks)
        pthread_cond_broadcast(&p->changed);
}
