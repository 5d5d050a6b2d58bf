// `lock` guards the queue and `closing`.
#include "server/store/pool.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/heap.h"
#include "server/base/thread.h"

#include <sched.h>

typedef struct {
    pool *owner;
    pthread_t thread;
    worker self;
} member;

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    task_runner *run;
    heap queue;
    int capacity, threads;
    bool background, closing;
    member members[];
};

static void *work(void *argument) {
    member *m = argument;
    pool *p = m->owner;
    if (p->background)
        run_in_background();
    m->self.scratch = arena_create();

    pthread_mutex_lock(&p->lock);
    while (p->queue.count > 0 || !p->closing) {
        if (p->queue.count == 0) {
            pthread_cond_wait(&p->changed, &p->lock);
            continue;
        }
        void *task = heap_pop(&p->queue).pointer;
        pthread_mutex_unlock(&p->lock);
        bool again = p->run(task, &m->self);
        arena_rewind(&m->self.scratch, 0);
        if (p->background) // a thread that woke out of turn would otherwise wait for the next tick
            sched_yield();
        pthread_mutex_lock(&p->lock);
        if (again)
            heap_push(&p->queue, (heap_entry){pd_seconds() + POOL_REQUEUE_DELAY, .pointer = task});
    }
    pthread_mutex_unlock(&p->lock);
    arena_destroy(&m->self.scratch);
    return NULL;
}

pool *pool_create(const char *name, task_runner *run, int threads, int capacity, bool background) {
    pool *p = allocate(sizeof *p + (size_t)threads * sizeof(member));
    pthread_mutex_init(&p->lock, NULL);
    pthread_cond_init(&p->changed, NULL);
    p->run = run;
    p->capacity = capacity;
    p->background = background;
    p->threads = threads;
    for (int k = 0; k < threads; k++) {
        p->members[k] = (member){.owner = p, .self.index = k};
        p->members[k].thread = start_thread(name, work, &p->members[k]);
    }
    return p;
}

void pool_destroy(pool *p) {
    pthread_mutex_lock(&p->lock);
    p->closing = true;
    pthread_cond_broadcast(&p->changed);
    pthread_mutex_unlock(&p->lock);
    for (int k = 0; k < p->threads; k++)
        pthread_join(p->members[k].thread, NULL);
    free(p->queue.entries);
    free(p);
}

bool pool_submit(pool *p, void *task, double due) {
    pthread_mutex_lock(&p->lock);
    bool room = p->queue.count < p->capacity;
    if (room)
        heap_push(&p->queue, (heap_entry){due, .pointer = task});
    pthread_mutex_unlock(&p->lock);
    pthread_cond_signal(&p->changed);
    return room;
}

int pool_queued(pool *p) {
    pthread_mutex_lock(&p->lock);
    int queued = p->queue.count;
    pthread_mutex_unlock(&p->lock);
    return queued;
}
