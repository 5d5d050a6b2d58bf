#include "server/api/resource.h"

#include "server/base/alloc.h"
#include "server/encode/json.h"

blob *resource_find(resource *r, form wanted, problem *why) {
    why->status = STATUS_OK;
    if (!(r->route->flags & ROUTE_IMMEDIATE))
        return store_find(r->service->store, r->key, wanted);
    buffer body = {0};
    if (r->route->produce(r, NULL, &body, why) == PRODUCE_DONE)
        return blob_adopt(&body, NULL);
    free(body.bytes);
    return NULL;
}

static produce_result produce(void *work, arena *scratch, buffer *out, problem *why) {
    resource *r = work;
    return r->route->produce(r, scratch, out, why);
}

static void release(void *work) {
    planet_release(((resource *)work)->world);
    free(work);
}

void resource_request(const resource *r, store_waiter *waiter) {
    resource *work = allocate(sizeof *work);
    *work = *r;
    planet_retain(work->world);
    store_request(r->service->store,
                  (store_order){work->key, r->route->flags & ROUTE_GZIP, r->tile.level, work,
                                produce, release},
                  waiter);
}

static const char *title_of(status code) {
    switch (code) {
    case STATUS_MALFORMED:
        return "Bad Request";
    case STATUS_NOT_FOUND:
        return "Not Found";
    case STATUS_WRONG_METHOD:
        return "Method Not Allowed";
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
