// Parses the JSON body of a POST, and bounds the memory that this takes.
#include "server/producers/request_body.h"

constexpr double MAX_COORDINATE = 1e12; // metres

// A parsed value takes far more memory than its text, so values are counted before parsing.
static size_t count_values(const char *text, size_t size) {
    size_t count = 0;
    for (size_t k = 0; k < size; k++)
        count += text[k] == ',' || text[k] == '[' || text[k] == '{';
    return count;
}

static bool check_body(const cJSON *root, const setting *keys, int max_items, problem *why) {
    if (!cJSON_IsObject(root))
        return reader_refuse("the body", "an object", root, why);
    if (!reader_settings(root, keys, nullptr, nullptr, why))
        return false;
    if (!root->child || root->child->next)
        return FAIL(why, "the body must have exactly one key, such as \"%s\"", keys->name);
    if (!cJSON_IsArray(root->child))
        return reader_refuse(root->child->string, "a list", root->child, why);
    return cJSON_GetArraySize(root->child) <= max_items ||
           FAIL_WITH(why, STATUS_TOO_LARGE, "a request may have at most %d items", max_items);
}

const cJSON *request_body_parse(resource *r, const setting *keys, int max_items, int max_values,
                                problem *why) {
    if (count_values(r->body, r->body_size) > (size_t)(max_items + 1) * (size_t)max_values) {
        problem_set(why, STATUS_TOO_LARGE, "a request may have at most %d items", max_items);
        return nullptr;
    }
    const cJSON *root = r->parsed_body = reader_parse(r->body, r->body_size, why);
    return root && check_body(root, keys, max_items, why) ? root : nullptr;
}

bool request_body_numbers(const cJSON *value, int count, double *out) {
    if (!cJSON_IsArray(value) || cJSON_GetArraySize(value) != count)
        return false;
    for (const cJSON *number = value->child; number; number = number->next) {
        *out = cJSON_GetNumberValue(number);
        if (!(fabs(*out++) <= MAX_COORDINATE))
            return false;
    }
    return true;
}
