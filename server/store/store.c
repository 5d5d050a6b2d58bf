// Opens and closes the store, keeps the clients' budgets, and reports statistics. Requests are
// handled in job.c, and store_internal.h says what the store's lock guards.
#include "server/store/store_internal.h"

#include "server/base/alloc.h"

constexpr size_t MIN_WRITE_QUEUE = 16 * MEGABYTE;

enum {
    WORKERS_PER_READER = 4,
    EXPORTERS = 2,
    WRITE_QUEUE_DIVISOR = 4,   // The write queue may also take this fraction of the memory limit.
    FRAGMENTATION_DIVISOR = 5, // This fraction of the memory limit is left for holes in the heap.
};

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

// A thread's index chooses its connection to the cache file. The readers have the first ones, and
// the exporters the rest.
static void start_pools(store *s, int workers, int readers) {
    pool_options options[LANES] = {
        {.name = "worker", .lane = LANE_TILES, .threads = workers},
        {.name = "reader", .lane = LANE_DISK, .threads = readers},
        {.name = "exporter", .lane = LANE_SMALL_EXPORTS, .threads = 1, .first_index = readers},
        {.name = "exporter", .lane = LANE_LARGE_EXPORTS, .threads = 1, .first_index = readers + 1},
    };
    for (int k = 0; k < LANES; k++) {
        options[k].run = job_run_ticket;
        s->pools[options[k].lane] = pool_create(options[k]);
    }
}

store *store_open(store_options options, problem *why) {
    store *s = allocate(sizeof *s);
    int readers = (options.workers + WORKERS_PER_READER - 1) / WORKERS_PER_READER;
    disk_cache_options file = {.path = options.path,
                               .limit = options.disk_limit,
                               .queue_limit =
                                   MIN_WRITE_QUEUE + options.memory_limit / WRITE_QUEUE_DIVISOR,
                               .readers = readers + EXPORTERS,
                               .byte_count = &s->cache.byte_count,
                               .patient = options.patient};
    memory_cache_init(&s->cache,
                      options.memory_limit - options.memory_limit / FRAGMENTATION_DIVISOR);
    s->disk = options.path ? disk_cache_open(file, why) : nullptr;
    if (options.path && !s->disk) {
        memory_cache_destroy(&s->cache);
        deallocate(s);
        return nullptr;
    }
    pthread_mutex_init(&s->lock, nullptr);
    s->jobs = hash_table_create();
    s->max_queue = options.max_queue;
    s->storage.in_memory = &s->cache.byte_count;
    s->storage.memory_limit = options.patient ? SIZE_MAX / 2 : s->cache.limit + MEMORY_GRACE;
    s->clients = accounts_create();
    s->own_account = store_account(s, "");
    start_pools(s, options.workers, readers);
    return s;
}

// Readers pass jobs on to the workers, so their pool must stop first.
void store_close(store *s) {
    pool_destroy(s->pools[LANE_DISK]);
    for (lane k = 0; k < LANES; k++)
        if (k != LANE_DISK)
            pool_destroy(s->pools[k]);
    if (s->disk)
        disk_cache_close(s->disk);
    account_release(s->own_account);
    accounts_destroy(s->clients);
    memory_cache_destroy(&s->cache);
    hash_table_destroy(&s->jobs);
    deallocate(s);
}

store_stats store_read_stats(store *s) {
    pthread_mutex_lock(&s->lock);
    store_stats stats = s->stats;
    pthread_mutex_unlock(&s->lock);
    // A refund may be counted just before its charge, so this can briefly be negative.
    int spent = s->spent_budgets;
    stats.spent_budgets = spent > 0 ? (size_t)spent : 0;
    stats.spooled_bytes = s->storage.spooled;
    stats.memory_bytes = s->cache.byte_count;
    if (s->disk)
        stats.disk = disk_cache_read_stats(s->disk);
    return stats;
}

store_stats store_settle(store *s) {
    if (s->disk)
        disk_cache_settle(s->disk);
    return store_read_stats(s);
}
