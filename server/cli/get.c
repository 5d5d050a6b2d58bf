// `planetd get`: one resource, by the daemon's own path, with no server and no cache file.
#include "server/cli/commands.h"

#include "server/api/resource.h"

#include <errno.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    store_waiter waiter; // first, so that a waiter is its fetch
    sem_t delivered;
    blob *body;
    problem *why;
} fetch;

static bool never_leaves(store_waiter *waiter) {
    return false;
}

static void deliver(store_waiter *waiter, blob *body, const problem *why) {
    fetch *f = (fetch *)waiter;
    f->body = body;
    if (why)
        *f->why = *why;
    sem_post(&f->delivered);
}

static blob *obtain(resource *r, problem *why) {
    fetch f = {{FORM_PLAIN, never_leaves, deliver}, .why = why};
    f.body = resource_find(r, FORM_PLAIN, why);
    if (f.body || why->status != STATUS_OK)
        return f.body;
    sem_init(&f.delivered, 0, 0);
    resource_request(r, &f.waiter);
    while (sem_wait(&f.delivered) != 0)
        continue;
    sem_destroy(&f.delivered);
    return f.body;
}

static bool save(const blob *body, const char *path, problem *why) {
    FILE *file = path && strcmp(path, "-") != 0 ? fopen(path, "wb") : stdout;
    bool written = file && fwrite(body->bytes, 1, body->size, file) == body->size;
    if (file && fclose(file) == 0 && written)
        return true;
    return FAIL(why, "cannot write %s: %s", path ? path : "the output", strerror(errno));
}

bool command_get(const arguments *given, config *settings, problem *why) {
    service daemon = {settings, store_open((store_options){.workers = 1, .max_queue = 1}, why)};
    resource r;
    blob *body = resource_parse(&daemon, "GET", given->operand, &r, why) ? obtain(&r, why) : NULL;
    bool saved = body && save(body, given->output, why);
    blob_release(body);
    store_close(daemon.store);
    return saved;
}
