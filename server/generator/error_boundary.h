// How the library's public calls run its internals, which stop an attempt when memory runs out.
#ifndef ERROR_BOUNDARY_H
#define ERROR_BOUNDARY_H

#include "server/base/attempt.h"
#include "server/generator/generator.h"

#include <string.h>

static_assert(sizeof(pd_error){}.detail == sizeof(problem){}.detail, "details are copied whole");

static inline void problem_to_error(const problem *why, pd_error *error) {
    error->status = (int)why->status;
    memcpy(error->detail, why->detail, sizeof error->detail);
}

static inline void error_to_problem(const pd_error *error, problem *why) {
    why->status = (status)error->status;
    memcpy(why->detail, error->detail, sizeof why->detail);
}

// Returns what `make` returns. If that is null, or memory runs out, it fills in `error` and returns
// null.
void *make_or_report(void *(*make)(void *context, problem *why), void *context, pd_error *error);

#endif
