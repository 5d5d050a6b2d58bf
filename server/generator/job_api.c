// The library's jobs, and the scratch memory that they run in.
#include "server/generator/error_boundary.h"
#include "server/generator/parsed_job.h"
#include "server/producers/router.h"

#include <cjson/cJSON.h>

static_assert(PD_DONE == (pd_progress)PRODUCE_DONE && PD_MORE == (pd_progress)PRODUCE_MORE &&
                  PD_FAILED == (pd_progress)PRODUCE_FAILED,
              "a producer's result is returned as it is");

struct pd_job {
    resource resource;
    cancellation cancel;
    buffer output;
};

static void *create_scratch(void *context, problem *why) {
    arena *scratch = ALLOCATE(arena, 1);
    *scratch = arena_create();
    return scratch;
}

pd_scratch *pd_scratch_create(pd_error *error) {
    return make_or_report(create_scratch, nullptr, error);
}

void pd_scratch_release(pd_scratch *scratch) {
    if (scratch)
        arena_destroy(scratch);
    deallocate(scratch);
}

static void *copy_job(void *job, problem *why) {
    return memcpy(reallocate(nullptr, sizeof(pd_job)), job, sizeof(pd_job));
}

pd_job *job_create_parsed(const resource *wanted, cancellation cancel, pd_error *error) {
    return make_or_report(copy_job, &(pd_job){.resource = *wanted, .cancel = cancel}, error);
}

typedef struct {
    const planet *world;
    const pd_request *request;
} job_order;

static void *create_job(void *context, problem *why) {
    const job_order *order = context;
    const pd_request *request = order->request;
    resource wanted = {.definition = order->world->definition,
                       .world = order->world,
                       .body = request->body,
                       .body_size = request->body_size};
    char path[MAX_PATH];
    if (!path_decode(request->path, path, why) ||
        !path_parse(planet_routes, request->body ? "POST" : "GET", path, strchr(request->path, '?'),
                    &wanted, why))
        return nullptr;
    cancellation cancel = {.requested = request->is_cancelled, .context = request->context};
    return copy_job(&(pd_job){.resource = wanted, .cancel = cancel}, why);
}

pd_job *pd_job_create(const pd_planet *prepared, const pd_request *request, pd_error *error) {
    return make_or_report(create_job, &(job_order){.world = prepared, .request = request}, error);
}

// One call of a job's producer.
typedef struct {
    pd_job *job;
    arena *scratch;
    produce_result result;
    problem why;
} step;

// A slice is too short for its attempt to ask about cancellation, so that is done between slices.
// An export has an arena of its own, so that the pages it touches do not stay resident.
static void run_step(void *context) {
    step *s = context;
    resource *r = &s->job->resource;
    cancellation cancel = s->job->cancel;
    if (r->progress && cancel.requested && cancel.requested(cancel.context)) {
        problem_set(&s->why, STATUS_UNAVAILABLE, CANCELLED);
    } else if (r->route->flags & ROUTE_EXPORT) {
        arena own = arena_create();
        s->result = r->route->produce(r, &own, &s->job->output, &s->why);
        arena_destroy(&own);
    } else {
        s->result = r->route->produce(r, s->scratch, &s->job->output, &s->why);
        arena_rewind(s->scratch, 0);
    }
}

static void discard_work(pd_job *job) {
    resource *r = &job->resource;
    if (r->progress)
        (r->free_progress ? r->free_progress : deallocate)(r->progress);
    r->progress = nullptr;
    deallocate(job->output.bytes);
    job->output = (buffer){};
}

static void undo_step(void *context) {
    step *s = context;
    arena_rewind(s->scratch, 0);
    discard_work(s->job);
}

pd_progress pd_job_step(pd_job *job, pd_scratch *scratch, pd_error *error) {
    step s = {.job = job, .scratch = scratch, .result = PRODUCE_FAILED};
    attempt_run(
        (attempt){.work = run_step, .undo = undo_step, .context = &s, .cancel = job->cancel},
        &s.why);
    cJSON_Delete(job->resource.parsed_body);
    job->resource.parsed_body = nullptr;
    if (s.result == PRODUCE_FAILED)
        problem_to_error(&s.why, error);
    return (pd_progress)s.result;
}

const char *pd_job_media_type(const pd_job *job) {
    return job->resource.route->media_type;
}

void *pd_job_take_result(pd_job *job, size_t *size) {
    buffer result = job->output;
    job->output = (buffer){};
    *size = result.size;
    return result.bytes;
}

void pd_job_release(pd_job *job) {
    if (job)
        discard_work(job);
    deallocate(job);
}
