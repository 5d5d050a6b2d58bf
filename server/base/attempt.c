#include "server/base/attempt.h"

#include "common/clock.h"
#include "server/base/thread.h"

#include <setjmp.h>
#include <stdlib.h>

constexpr double SECONDS_BETWEEN_POLLS = 0.02;
constexpr double SECONDS_BETWEEN_OFFERS = 0.0001;

typedef struct scope {
    jmp_buf escape;
    struct scope *outer;
    size_t first;                   // of its blocks
    const cleanup *deferred_before; // by the scopes around it
    cancellation cancel;
    double next_poll, next_offer;
    const char *cause; // of stopping
} scope;

// Nested scopes share one list of blocks, each owning those from where it started.
static thread_local struct {
    scope *innermost;
    cleanup *deferred; // newest first
    void **blocks;     // oldest first; those that have been freed are null
    size_t count, capacity;
} local;

void attempt_defer(cleanup *step) {
    step->older = local.deferred;
    local.deferred = step;
}

void attempt_run_deferred(void) {
    cleanup *step = local.deferred;
    local.deferred = step->older;
    step->close(step->handle);
}

[[noreturn]] static void stop(const char *cause) {
    while (local.deferred != local.innermost->deferred_before)
        attempt_run_deferred();
    local.innermost->cause = cause;
    longjmp(local.innermost->escape, 1);
}

void attempt_out_of_memory(void) {
    if (local.innermost)
        stop("there is not enough memory for this; ask for less, or try again later");
    log_line("out of memory");
    abort();
}

void attempt_checkpoint(void) {
    scope *s = local.innermost;
    if (!s || !s->cancel.requested)
        return;
    double now = pd_seconds();
    if (now >= s->next_offer) {
        offer_cpu();
        s->next_offer = now + SECONDS_BETWEEN_OFFERS;
    }
    if (now >= s->next_poll) {
        if (s->cancel.requested(s->cancel.context))
            stop(CANCELLED);
        s->next_poll = now + SECONDS_BETWEEN_POLLS;
    }
}

void attempt_track(void *block) {
    if (!local.innermost)
        return;
    while (local.count > local.innermost->first && !local.blocks[local.count - 1])
        local.count--;
    if (local.count == local.capacity) {
        size_t capacity = 2 * local.capacity + 16;
        void **blocks = realloc(local.blocks, capacity * sizeof *blocks);
        if (!blocks) {
            free(block);
            attempt_out_of_memory();
        }
        local.blocks = blocks;
        local.capacity = capacity;
    }
    local.blocks[local.count++] = block;
}

void **attempt_entry(const void *block) {
    for (size_t k = block ? local.count : 0; k > 0; k--)
        if (local.blocks[k - 1] == block)
            return &local.blocks[k - 1];
    return nullptr;
}

// The scope lives in the caller, so that longjmp cannot leave any of it in a register.
[[gnu::noinline]] static bool run_in(scope *s, const attempt *what) {
    if (setjmp(s->escape))
        return false;
    what->work(what->context);
    return true;
}

bool attempt_run(attempt what, problem *why) {
    scope s = {.outer = local.innermost,
               .first = local.count,
               .deferred_before = local.deferred,
               .cancel = what.cancel};
    s.next_poll = pd_seconds() + SECONDS_BETWEEN_POLLS;
    local.innermost = &s;
    bool finished = run_in(&s, &what);
    local.innermost = s.outer;
    if (!finished && what.undo)
        what.undo(what.context);
    while (!finished && local.count > s.first)
        free(local.blocks[--local.count]);
    if (!s.outer) {
        free(local.blocks);
        local.blocks = nullptr;
        local.count = local.capacity = 0;
    }
    return finished || FAIL_WITH(why, STATUS_UNAVAILABLE, "%s", s.cause);
}
