// Scheduling in the store, with producers that run only when the test lets them.
#include "tests/unit/support.h"

#include "server/base/thread.h"
#include "server/store/store.h"

#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BODY_SIZE = 20000 };

static sem_t entered, gate;
static char order_run[64];

// The key's first character is its name. "!" holds its worker until the gate opens, "+" takes
// three slices, and "#" is not logged.
static produce_result produce(void *work, arena *scratch, cancellation cancel, buffer *out,
                              problem *why) {
    const char *key = work;
    if (*key == '!') {
        sem_post(&entered);
        sem_wait(&gate);
    } else if (*key != '#') {
        strncat(order_run, key, 1);
    }
    while (out->size < BODY_SIZE)
        buffer_text(out, key);
    return *key == '+' && strlen(order_run) < 4 ? PRODUCE_MORE : PRODUCE_DONE;
}

typedef struct {
    store_waiter waiter;
    sem_t done;
    atomic_bool left;
    status result;
    char start[16];
} caller;

static bool has_left(store_waiter *waiter) {
    return ((caller *)waiter)->left;
}

static void deliver(store_waiter *waiter, blob *body, const problem *why) {
    caller *c = (caller *)waiter;
    c->result = body ? STATUS_OK : why->status;
    if (body)
        memcpy(c->start, body->bytes, sizeof c->start - 1);
    blob_release(body);
    sem_post(&c->done);
}

static caller *ask(store *s, const char *key, int rank) {
    caller *c = allocate(sizeof *c);
    c->waiter = (store_waiter){FORM_PLAIN, has_left, deliver};
    sem_init(&c->done, 0, 0);
    char *work = must(strdup(key));
    store_request(s,
                  (store_order){.key = work,
                                .compressible = true,
                                .rank = rank,
                                .work = work,
                                .produce = produce,
                                .release = free},
                  &c->waiter);
    return c;
}

static status await(caller *c, const char *key) {
    sem_wait(&c->done);
    status result = c->result;
    if (result == STATUS_OK && strncmp(c->start, key, strlen(key)) != 0)
        result = STATUS_NOT_FOUND;
    free(c);
    return result;
}

typedef struct {
    store *s;
    caller *blocker;
    char folder[32], path[64];
} rig;

static store *open_store(rig *r, store_options options) {
    *r = (rig){.folder = "/tmp/planetd-XXXXXX"};
    snprintf(r->path, sizeof r->path, "%s/cache.db", mkdtemp(r->folder));
    options.path = options.disk_limit ? r->path : nullptr;
    order_run[0] = '\0';
    problem why;
    r->s = store_open(options, &why);
    assert_non_null(r->s);
    return r->s;
}

static void close_store(rig *r) {
    store_close(r->s);
    unlink(r->path);
    assert_int_equal(rmdir(r->folder), 0);
}

static void hold_worker(rig *r) {
    r->blocker = ask(r->s, "!", 0);
    sem_wait(&entered);
}

static void free_worker(rig *r) {
    sem_post(&gate);
    assert_int_equal(await(r->blocker, "!"), STATUS_OK);
}

static const store_options one_worker = {.memory_limit = MEGABYTE, .workers = 1, .max_queue = 4};

static void coarse_jobs_go_first_but_old_ones_do_not_starve(void **state) {
    rig r;
    store *s = open_store(&r, one_worker);
    hold_worker(&r);
    caller *old = ask(s, "o", 1);
    usleep(60000);
    caller *fine = ask(s, "f", 2000), *middle = ask(s, "m", 1000), *coarse = ask(s, "c", 0);
    free_worker(&r);
    assert_int_equal(await(old, "o") + await(fine, "f") + await(middle, "m") + await(coarse, "c"),
                     4 * STATUS_OK);
    assert_string_equal(order_run, "ocmf");
    close_store(&r);
}

static void a_long_job_lets_others_through(void **state) {
    rig r;
    store *s = open_store(&r, one_worker);
    hold_worker(&r);
    caller *sliced = ask(s, "+", 0), *tile = ask(s, "t", 20);
    free_worker(&r);
    assert_int_equal(await(sliced, "+") + await(tile, "t"), 2 * STATUS_OK);
    assert_string_equal(order_run, "+t++");
    close_store(&r);
}

static void a_job_runs_once_while_anyone_waits(void **state) {
    rig r;
    store *s = open_store(&r, one_worker);
    hold_worker(&r);
    caller *stays = ask(s, "a", 0), *leaves = ask(s, "a", 0), *alone = ask(s, "b", 0);
    leaves->left = alone->left = true;
    free_worker(&r);
    assert_int_equal(await(stays, "a") + await(leaves, "a"), 2 * STATUS_OK);
    assert_int_equal(await(alone, "b"), STATUS_UNAVAILABLE);
    assert_string_equal(order_run, "a");
    assert_int_equal(store_read_stats(s).coalesced, 1);
    assert_int_equal(store_read_stats(s).abandoned, 1);
    close_store(&r);
}

static void a_full_queue_refuses_new_jobs_but_not_disk_hits(void **state) {
    rig r;
    store *s =
        open_store(&r, (store_options){.disk_limit = MEGABYTE, .workers = 1, .max_queue = 1});
    assert_int_equal(await(ask(s, "k", 0), "k"), STATUS_OK);
    hold_worker(&r);
    caller *queued = ask(s, "q", 0);
    while (store_read_stats(s).queued == 0)
        usleep(100);
    assert_int_equal(await(ask(s, "x", 0), "x"), STATUS_UNAVAILABLE);
    assert_int_equal(await(ask(s, "k", 0), "k"), STATUS_OK);
    free_worker(&r);
    assert_int_equal(await(queued, "q"), STATUS_OK);
    assert_string_equal(order_run, "kq");
    close_store(&r);
}

static void memory_keeps_what_is_used_within_its_limit(void **state) {
    rig r;
    store *s = open_store(&r, one_worker);
    for (int k = 0; k < 300; k++) {
        char key[16];
        snprintf(key, sizeof key, "#%d;", k);
        assert_int_equal(await(ask(s, key, 0), key) + await(ask(s, "h", 0), "h"), 2 * STATUS_OK);
        assert_at_most(store_read_stats(s).memory_bytes, MEGABYTE);
    }
    assert_string_equal(order_run, "h");
    assert_null(store_find(s, "#0;", FORM_PLAIN));
    close_store(&r);
}

static atomic_int wrong_answers;

static void *churn(void *s) {
    static atomic_int next;
    for (int round = 0; round < 1500; round++) {
        char key[16];
        snprintf(key, sizeof key, "#%d;", next++ / 3 * 7 % 400);
        wrong_answers += await(ask(s, key, round % 5), key) != STATUS_OK;
    }
    return nullptr;
}

static void many_threads_get_the_right_bytes_through_every_tier(void **state) {
    rig r;
    store *s = open_store(
        &r, (store_options){
                .memory_limit = MEGABYTE, .disk_limit = MEGABYTE, .workers = 8, .max_queue = 64});
    pthread_t threads[4];
    for (int k = 0; k < COUNT_OF(threads); k++)
        threads[k] = start_thread("churn", churn, s);
    for (int k = 0; k < COUNT_OF(threads); k++)
        pthread_join(threads[k], nullptr);
    assert_int_equal(wrong_answers, 0);
    assert_int_equal(store_read_stats(s).generated, 400);
    assert_true(store_read_stats(s).disk_hits > 0);
    close_store(&r);
}

int main(void) {
    sem_init(&entered, 0, 0);
    sem_init(&gate, 0, 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coarse_jobs_go_first_but_old_ones_do_not_starve),
        cmocka_unit_test(a_long_job_lets_others_through),
        cmocka_unit_test(a_job_runs_once_while_anyone_waits),
        cmocka_unit_test(a_full_queue_refuses_new_jobs_but_not_disk_hits),
        cmocka_unit_test(memory_keeps_what_is_used_within_its_limit),
        cmocka_unit_test(many_threads_get_the_right_bytes_through_every_tier),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
