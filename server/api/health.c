// The liveness and readiness checks, /healthz and /readyz.
#include "server/api/call.h"

produce_result produce_health(resource *r, arena *scratch, buffer *out, problem *why) {
    buffer_text(out, "ok\n");
    return PRODUCE_DONE;
}

produce_result produce_readiness(resource *r, arena *scratch, buffer *out, problem *why) {
    if (!api_call_of(r)->service->stopping)
        return produce_health(r, scratch, out, why);
    problem_set(why, STATUS_UNAVAILABLE, "the server is stopping");
    return PRODUCE_FAILED;
}
