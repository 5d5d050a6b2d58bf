#include "server/api/resource.h"

#include "server/api/producers.h"
#include "server/base/alloc.h"
#include "server/base/json.h"

#include <semaphore.h>

enum { URGENT_RANK = -1000 };

// An immediate answer up to this size goes even to a client that is over its budget.
enum { SMALL_ANSWER = 16 << 10 };

bool service_open(service *out, config *settings, store_options options, problem *why) {
    *out = (service){settings, .store = store_open(options, why)};
    out->planets = out->store ? catalog_create(settings) : NULL;
    return out->store;
}

void service_close(service *daemon) {
    store_close(daemon->store);
    catalog_destroy(daemon->planets);
}

account *service_account(service *daemon, ip_address address) {
    return store_account(daemon->store, ip_to_text(ip_subscriber(address)).text);
}

void resource_release(resource *r) {
    planet_release(r->world);
}

blob *resource_find(resource *r, form wanted, problem *why) {
    why->status = STATUS_OK;
    bool over_budget = r->client && account_is_over(r->client, route_budget(r->route));
    if (r->route->flags & ROUTE_UNCACHED)
        return NULL;
    if (!(r->route->flags & ROUTE_IMMEDIATE))
        return over_budget ? NULL : store_find(r->service->store, r->key, wanted);
    buffer body = {0};
    if (r->route->produce(r, NULL, &body, why) == PRODUCE_DONE &&
        (!over_budget || body.size <= SMALL_ANSWER))
        return blob_adopt(&body, NULL);
    deallocate(body.bytes);
    return NULL;
}

static produce_result produce(void *work, arena *scratch, buffer *out, problem *why) {
    resource *r = work;
    if (!(r->route->flags & ROUTE_EXPORT))
        return r->route->produce(r, scratch, out, why);
    arena own = arena_create(); // so that what an export touches does not stay resident
    produce_result result = r->route->produce(r, &own, out, why);
    arena_destroy(&own);
    return result;
}

static void drop_progress(void *work) {
    resource *r = work;
    if (r->progress)
        (r->free_progress ? r->free_progress : deallocate)(r->progress);
    r->progress = NULL;
}

static void release(void *work) {
    resource *r = work;
    drop_progress(r);
    resource_release(r);
    deallocate(r->body.bytes);
    deallocate(r);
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

void resource_request(resource *r, store_waiter *waiter) {
    resource *work = allocate(sizeof *work);
    *work = *r;
    r->body = (buffer){0};
    if (work->world)
        planet_retain(work->world);
    int flags = r->route->flags;
    store_order order = {.key = flags & (ROUTE_UNCACHED | ROUTE_IMMEDIATE) ? NULL : work->key,
                         .compressible = flags & ROUTE_GZIP,
                         .rank = flags & ROUTE_URGENT ? URGENT_RANK : r->tile.level,
                         .work = work,
                         .produce = produce,
                         .undo = drop_progress,
                         .release = release,
                         .lane = lane_of(r)};
    waiter->client = r->client;
    store_request(r->service->store, order, waiter);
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

blob *resource_await(resource *r, form wanted, problem *why) {
    fetch f = {{wanted, NULL, deliver}, .why = why};
    f.body = resource_find(r, wanted, why);
    if (f.body || why->status != STATUS_OK)
        return f.body;
    sem_init(&f.delivered, 0, 0);
    resource_request(r, &f.waiter);
    while (sem_wait(&f.delivered) != 0)
        continue;
    sem_destroy(&f.delivered);
    return f.body;
}

static const char *title_of(status code) {
    switch (code) {
    case STATUS_MALFORMED:
        return "Bad Request";
    case STATUS_UNAUTHORIZED:
        return "Unauthorized";
    case STATUS_FORBIDDEN:
        return "Forbidden";
    case STATUS_NOT_FOUND:
        return "Not Found";
    case STATUS_WRONG_METHOD:
        return "Method Not Allowed";
    case STATUS_PRECONDITION_FAILED:
        return "Precondition Failed";
    case STATUS_HEADERS_TOO_LARGE:
        return "Request Header Fields Too Large";
    case STATUS_TOO_LARGE:
        return "Content Too Large";
    default:
        return "Service Unavailable";
    }
}

void problem_write(const problem *why, buffer *out) {
    json_open(out, NULL, '{');
    json_string(out, "type", "about:blank");
    json_string(out, "title", "%s", title_of(why->status));
    json_number(out, "status", why->status);
    json_string(out, "detail", "%s", why->detail);
    json_close(out, '}');
    buffer_text(out, "\n");
}
