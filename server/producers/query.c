#include "server/producers/query.h"

#include <stdlib.h>

#define MAX_COORDINATE 1e12

bool query_level(const resource *r, int *level, problem *why) {
    int finest = r->world->ground.max_level;
    *level = r->query.level < 0 ? finest : r->query.level;
    return *level <= finest ||
           FAIL(why, "level: must be a whole number from 0 to %d here, not %d", finest, *level);
}

// A planet with no relief has no range to span, which is no fault of the request.
bool query_range(const resource *r, double *min, double *max, problem *why) {
    *min = isnan(r->query.min) ? r->world->min_height : r->query.min;
    *max = isnan(r->query.max) ? r->world->max_height : r->query.max;
    return *min < *max || (isnan(r->query.min) && isnan(r->query.max)) ||
           FAIL(why, "min must be below max, but they are %.15g and %.15g", *min, *max);
}

sampler query_sampler(const resource *r, int depth) {
    return (sampler){
        .world = r->world, .water = r->query.water, .depth = depth, .theme = r->query.show};
}

// A parsed value takes far more memory than its text, so they are counted first.
static size_t count_values(const char *text, size_t size) {
    size_t count = 0;
    for (size_t k = 0; k < size; k++)
        count += text[k] == ',' || text[k] == '[' || text[k] == '{';
    return count;
}

static bool check_body(const cJSON *root, const setting *keys, int max_items, problem *why) {
    if (!cJSON_IsObject(root))
        return reader_refuse("the body", "an object", root, why);
    if (!reader_settings(root, keys, NULL, NULL, why))
        return false;
    if (!root->child || root->child->next)
        return FAIL(why, "the body must have exactly one key, such as \"%s\"", keys->name);
    if (!cJSON_IsArray(root->child))
        return reader_refuse(root->child->string, "a list", root->child, why);
    return cJSON_GetArraySize(root->child) <= max_items ||
           FAIL_WITH(why, STATUS_TOO_LARGE, "a request may have at most %d items", max_items);
}

cJSON *query_body(const resource *r, const setting *keys, int max_items, int max_values,
                  problem *why) {
    cJSON *root = NULL;
    if (count_values(r->body, r->body_size) > (size_t)(max_items + 1) * (size_t)max_values)
        problem_set(why, STATUS_TOO_LARGE, "a request may have at most %d items", max_items);
    else
        root = reader_parse(r->body, r->body_size, why);
    if (root && check_body(root, keys, max_items, why))
        return root;
    cJSON_Delete(root);
    return NULL;
}

bool query_numbers(const cJSON *value, int count, double *out) {
    if (!cJSON_IsArray(value) || cJSON_GetArraySize(value) != count)
        return false;
    for (const cJSON *number = value->child; number; number = number->next) {
        *out = cJSON_GetNumberValue(number);
        if (!(fabs(*out++) <= MAX_COORDINATE))
            return false;
    }
    return true;
}
