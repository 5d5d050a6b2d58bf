// `lock` guards `clients`, `clock`, `closing`, and every account's share of this lane.
#include "server/store/pool.h"

#include "common/clock.h"
#include "server/base/thread.h"

// A task is charged this much when it starts, and the rest when it ends. So a second idle thread
// goes to another client.
#define DEPOSIT_SECONDS 0.001

typedef struct {
    pool *owner;
    pthread_t thread;
    worker self;
} member;

struct pool {
    pool_options options;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    heap clients; // those with tasks, by the seconds that they have had
    double clock; // those of the client whose turn came last
    bool closing;
    member members[];
};

// A client starts level with the others, so it cannot save up time by being idle.
static void list(pool *p, account *client) {
    lane_share *own = &client->shares[p->options.lane];
    if (own->listed || own->tasks.count == 0)
        return;
    own->listed = true;
    own->seconds = own->seconds > p->clock ? own->seconds : p->clock;
    heap_push(&p->clients, (heap_entry){.key = own->seconds, .pointer = client});
}

// The client whose turn it is, taken off the list, or NULL.
static account *next_client(pool *p) {
    while (p->clients.count > 0) {
        heap_entry first = heap_pop(&p->clients);
        account *client = first.pointer;
        lane_share *own = &client->shares[p->options.lane];
        own->listed = false;
        if (account_is_over(client, lane_budget(p->options.lane)))
            continue;
        if (own->seconds <= first.key) {
            p->clock = first.key;
            return client;
        }
        list(p, client); // it has been charged since it was listed
    }
    return NULL;
}

// Call with the lock held. It is let go while the task runs.
static void run_task(pool *p, account *client, worker *self) {
    lane_share *own = &client->shares[p->options.lane];
    void *task = heap_pop(&own->tasks).pointer;
    own->seconds += DEPOSIT_SECONDS;
    list(p, client);
    pthread_mutex_unlock(&p->lock);

    double start = pd_seconds();
    p->options.run(task, self);
    arena_rewind(&self->scratch, 0);
    double seconds = pd_seconds() - start;
    offer_cpu();

    pthread_mutex_lock(&p->lock);
    own->seconds += seconds - DEPOSIT_SECONDS;
    account_release(client);
}

static void *work(void *argument) {
    member *m = argument;
    pool *p = m->owner;
    if (p->options.lane != LANE_DISK)
        run_in_background();
    m->self.scratch = arena_create();

    pthread_mutex_lock(&p->lock);
    while (p->clients.count > 0 || !p->closing) {
        account *client = next_client(p);
        if (client)
            run_task(p, client, &m->self);
        else if (!p->closing)
            pthread_cond_wait(&p->changed, &p->lock);
    }
    pthread_mutex_unlock(&p->lock);
    arena_destroy(&m->self.scratch);
    return NULL;
}

pool *pool_create(pool_options options) {
    pool *p = allocate(sizeof *p + (size_t)options.threads * sizeof(member));
    p->options = options;
    pthread_mutex_init(&p->lock, NULL);
    pthread_cond_init(&p->changed, NULL);
    for (int k = 0; k < options.threads; k++) {
        p->members[k] = (member){.owner = p, .self.index = options.first_index + k};
        p->members[k].thread = start_thread(options.name, work, &p->members[k]);
    }
    return p;
}

void pool_destroy(pool *p) {
    pthread_mutex_lock(&p->lock);
    p->closing = true;
    pthread_cond_broadcast(&p->changed);
    pthread_mutex_unlock(&p->lock);
    for (int k = 0; k < p->options.threads; k++)
        pthread_join(p->members[k].thread, NULL);
    deallocate(p->clients.entries);
    deallocate(p);
}

bool pool_submit(pool *p, account *client, void *task, double due, int limit) {
    heap *tasks = &client->shares[p->options.lane].tasks;
    pthread_mutex_lock(&p->lock);
    bool room = tasks->count < limit;
    if (room) {
        heap_push(tasks, (heap_entry){.key = due, .pointer = task});
        list(p, account_retain(client));
    }
    pthread_mutex_unlock(&p->lock);
    pthread_cond_signal(&p->changed);
    return room;
}

void pool_resume(pool *p, account *client) {
    pthread_mutex_lock(&p->lock);
    list(p, client);
    bool has_tasks = client->shares[p->options.lane].listed;
    pthread_mutex_unlock(&p->lock);
    if (has_tasks)
        pthread_cond_broadcast(&p->changed);
}
