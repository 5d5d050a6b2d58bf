// `lock` guards the heap and `closing`.
#include "server/store/pool.h"

#include "common/clock.h"
#include "server/base/alloc.h"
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
    task *heap; // with a place beyond `capacity` for each thread's task to return to
    int queued, capacity, threads;
    bool background, closing;
    member members[];
};

static void heap_push(pool *p, task added) {
    int at = p->queued++;
    for (; at > 0 && added.due < p->heap[(at - 1) / 2].due; at = (at - 1) / 2)
        p->heap[at] = p->heap[(at - 1) / 2];
    p->heap[at] = added;
}

static task heap_pop(pool *p) {
    task first = p->heap[0], last = p->heap[--p->queued];
    int at = 0;
    for (int child = 1; child < p->queued; at = child, child = 2 * at + 1) {
        child += child + 1 < p->queued && p->heap[child + 1].due < p->heap[child].due;
        if (last.due <= p->heap[child].due)
            break;
        p->heap[at] = p->heap[child];
    }
    p->heap[at] = last;
    return first;
}

static void *work(void *argument) {
    member *m = argument;
    pool *p = m->owner;
    if (p->background)
        run_in_background();
    m->self.scratch = arena_create();

    pthread_mutex_lock(&p->lock);
    while (p->queued > 0 || !p->closing) {
        if (p->queued == 0) {
            pthread_cond_wait(&p->changed, &p->lock);
            continue;
        }
        task next = heap_pop(p);
        pthread_mutex_unlock(&p->lock);
        bool again = next.run(next.argument, &m->self);
        arena_rewind(&m->self.scratch, 0);
        if (p->background) // a thread that woke out of turn would otherwise wait for the next tick
            sched_yield();
        pthread_mutex_lock(&p->lock);
        if (again)
            heap_push(p, (task){next.run, next.argument, pd_seconds() + POOL_REQUEUE_DELAY});
    }
    pthread_mutex_unlock(&p->lock);
    arena_destroy(&m->self.scratch);
    return NULL;
}

pool *pool_create(const char *name, int threads, int capacity, bool background) {
    pool *p = allocate(sizeof *p + (size_t)threads * sizeof(member));
    pthread_mutex_init(&p->lock, NULL);
    pthread_cond_init(&p->changed, NULL);
    p->heap = allocate((size_t)(capacity + threads) * sizeof(task));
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
    free(p->heap);
    free(p);
}

bool pool_submit(pool *p, task next) {
    pthread_mutex_lock(&p->lock);
    bool room = p->queued < p->capacity;
    if (room)
        heap_push(p, next);
    pthread_mutex_unlock(&p->lock);
    pthread_cond_signal(&p->changed);
    return room;
}

int pool_queued(pool *p) {
    pthread_mutex_lock(&p->lock);
    int queued = p->queued;
    pthread_mutex_unlock(&p->lock);
    return queued;
}
