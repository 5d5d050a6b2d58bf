// Gets the bytes for a call: at once, from the memory cache, or through a job in the store.
#include "server/api/call.h"

#include "server/generator/error_boundary.h"
#include "server/generator/parsed_job.h"
#include "server/producers/globes.h"

#include <semaphore.h>

// Other jobs are ranked by their tile's level, so this goes before all of them.
enum { URGENT_RANK = -1000 };

// An immediate answer up to this size goes even to a client that is over its budget.
enum { SMALL_ANSWER_BYTES = 16 << 10 };

void call_release(api_call *call) {
    served_planet_release(call->served);
}

static produce_result answer_at_once(api_call *call, buffer *out, problem *why) {
    return call->resource.route->produce(&call->resource, nullptr, out, why);
}

blob *call_find(api_call *call, form wanted, problem *why) {
    why->status = STATUS_OK;
    bool over_budget = call->client && account_is_over(call->client, call_budget(call));
    if (call_has_flag(call, ROUTE_UNCACHED))
        return nullptr;
    if (!call_has_flag(call, ROUTE_IMMEDIATE))
        return over_budget ? nullptr : store_find(call->service->store, call->key, wanted);
    buffer body = {};
    if (answer_at_once(call, &body, why) == PRODUCE_DONE &&
        (!over_budget || body.size <= SMALL_ANSWER_BYTES))
        return blob_adopt(&body, nullptr);
    deallocate(body.bytes);
    return nullptr;
}

// A call that the store has taken over.
typedef struct {
    api_call call;
    pd_job *job; // null until a worker starts on it
} pending_call;

static pd_job *start_job(const api_call *call, cancellation cancel, pd_error *error) {
    resource wanted = call->resource;
    wanted.world = call->served->world;
    if (call_has_flag(call, ROUTE_POST)) {
        wanted.body = call->body.size ? (const char *)call->body.bytes : "";
        wanted.body_size = call->body.size;
    }
    return job_create_parsed(&wanted, cancel, error);
}

static produce_result produce(void *work, arena *scratch, cancellation cancel, buffer *out,
                              problem *why) {
    pending_call *pending = work;
    if (call_has_flag(&pending->call, ROUTE_IMMEDIATE))
        return answer_at_once(&pending->call, out, why);
    pd_error error;
    if (!pending->job)
        pending->job = start_job(&pending->call, cancel, &error);
    pd_progress progress = pending->job ? pd_job_step(pending->job, scratch, &error) : PD_FAILED;
    if (progress == PD_FAILED)
        error_to_problem(&error, why);
    if (progress == PD_DONE) {
        out->bytes = pd_job_take_result(pending->job, &out->size);
        out->capacity = out->size;
    }
    return (produce_result)progress;
}

static void release(void *work) {
    pending_call *pending = work;
    pd_job_release(pending->job);
    call_release(&pending->call);
    deallocate(pending->call.body.bytes);
    deallocate(pending);
}

// An export is large if it asks for more than the default size of any of its kind.
static lane lane_of(const resource *r) {
    enum { SMALL_WIDTH = 3072, SMALL_SAMPLES = 1025 };
    if (!(r->route->flags & ROUTE_EXPORT))
        return LANE_TILES;
    bool large = r->query.width > SMALL_WIDTH || r->query.samples > SMALL_SAMPLES ||
                 globe_exceeds_default(r);
    return large ? LANE_LARGE_EXPORTS : LANE_SMALL_EXPORTS;
}

void call_request(api_call *call, store_waiter *waiter) {
    pending_call *pending = ALLOCATE(pending_call, 1);
    pending->call = *call;
    call->body = (buffer){};
    if (call->served)
        served_planet_retain(call->served);
    bool cached = !call_has_flag(call, ROUTE_UNCACHED | ROUTE_IMMEDIATE);
    store_order order = {.key = cached ? pending->call.key : nullptr,
                         .compressible = call_has_flag(call, ROUTE_GZIP),
                         .rank = call_has_flag(call, ROUTE_URGENT) ? URGENT_RANK
                                                                   : call->resource.tile.level,
                         .work = pending,
                         .produce = produce,
                         .release = release,
                         .lane = lane_of(&call->resource)};
    waiter->client = call->client;
    store_request(call->service->store, order, waiter);
}

typedef struct {
    store_waiter waiter; // first, so that a waiter is its fetch
    sem_t delivered;
    blob *body;
    problem *why;
} fetch;

static void deliver(store_waiter *waiter, blob *body, const problem *why) {
    fetch *f = (fetch *)waiter;
    f->body = body;
    if (why)
        *f->why = *why;
    sem_post(&f->delivered);
}

blob *call_await(api_call *call, form wanted, problem *why) {
    fetch f = {.waiter = {.wanted = wanted, .deliver = deliver}, .why = why};
    f.body = call_find(call, wanted, why);
    if (f.body || why->status != STATUS_OK)
        return f.body;
    sem_init(&f.delivered, 0, 0);
    call_request(call, &f.waiter);
    while (sem_wait(&f.delivered) != 0)
        continue;
    sem_destroy(&f.delivered);
    return f.body;
}
