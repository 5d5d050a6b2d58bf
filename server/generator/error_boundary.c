#include "server/generator/error_boundary.h"

typedef struct {
    void *(*make)(void *context, problem *why);
    void *context, *made;
    problem why;
} making;

static void run(void *context) {
    making *m = context;
    m->made = m->make(m->context, &m->why);
}

void *make_or_report(void *(*make)(void *context, problem *why), void *context, pd_error *error) {
    making m = {.make = make, .context = context};
    attempt_run((attempt){.work = run, .context = &m}, &m.why);
    if (!m.made)
        problem_to_error(&m.why, error);
    return m.made;
}
