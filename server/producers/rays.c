// Answers POST raycast: where each ray of a list hits the ground.
#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/json_writer.h"
#include "server/producers/parameter_defaults.h"
#include "server/producers/request_body.h"
#include "server/producers/route_handlers.h"
#include "server/terrain/query/raycast.h"

enum { MAX_RAYS = 10000, VALUES_PER_RAY = 10 };

typedef struct {
    int level, count, done;
    ray rays[];
} ray_batch;

static const setting body_keys[] = {{"rays", SETTING_OTHER}, {0}};

static const setting ray_keys[] = {
    {"origin", SETTING_OTHER},
    {"direction", SETTING_OTHER},
    {SETTING(ray, max_distance, SETTING_NUMBER), UNSET, 0, INFINITY, "metres"},
    {0},
};

static bool read_vector(const cJSON *object, const char *key, pd_vec3 *out, problem *why) {
    double v[3];
    if (!request_body_numbers(reader_member(object, key), 3, v))
        return FAIL(why, "%s: must be [x, y, z], each within 1e12 of 0", key);
    *out = (pd_vec3){v[0], v[1], v[2]};
    return true;
}

static bool read_ray(const cJSON *item, ray *out, problem *why) {
    const double shortest = 1e-100; // the square of a shorter length might underflow
    if (!cJSON_IsObject(item))
        return reader_refuse("", "an object with an origin and a direction", item, why);
    out->max_distance = INFINITY;
    if (!reader_settings(item, ray_keys, nullptr, out, why) ||
        !read_vector(item, "origin", &out->origin, why) ||
        !read_vector(item, "direction", &out->direction, why))
        return false;
    if (pd_length(out->direction) < shortest)
        return FAIL(why, "direction: must not be zero");
    out->direction = pd_unit(out->direction);
    return true;
}

static bool read_rays(const cJSON *list, ray_batch *batch, problem *why) {
    for (const cJSON *item = list->child; item; item = item->next, batch->count++)
        if (!read_ray(item, &batch->rays[batch->count], why))
            return FAIL_WITHIN(why, "rays[%d]: ", batch->count);
    return true;
}

static bool begin_batch(resource *r, problem *why) {
    int level;
    if (!query_level(r, &level, why))
        return false;
    const cJSON *root = request_body_parse(r, body_keys, MAX_RAYS, VALUES_PER_RAY, why);
    if (!root)
        return false;
    ray_batch *batch = r->progress =
        allocate(sizeof *batch + (size_t)cJSON_GetArraySize(root->child) * sizeof(ray));
    batch->level = level;
    return read_rays(root->child, batch, why);
}

static void write_hit(ray r, ray_hit hit, buffer *out) {
    if (isinf(hit.distance)) {
        json_raw(out, nullptr, "null");
        return;
    }
    json_open(out, nullptr, '{');
    json_decimal(out, "distance", hit.distance);
    json_decimal_vec3(out, "position", pd_along(r.origin, r.direction, hit.distance));
    json_decimal_vec3(out, "normal", hit.normal);
    json_close(out, '}');
}

produce_result produce_ray_hits(resource *r, arena *scratch, buffer *out, problem *why) {
    if (!r->progress) {
        if (!begin_batch(r, why))
            return PRODUCE_FAILED;
        buffer_text(out, "{\"hits\":[");
    }
    ray_batch *batch = r->progress;
    raycaster caster = raycaster_begin(r->world, batch->level, scratch);
    for (double end = pd_seconds() + SLICE_SECONDS; batch->done < batch->count; batch->done++) {
        if (pd_seconds() > end)
            return PRODUCE_MORE;
        write_hit(batch->rays[batch->done], raycast(&caster, batch->rays[batch->done]), out);
    }
    buffer_text(out, "]}\n");
    return PRODUCE_DONE;
}
