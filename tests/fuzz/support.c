#include "tests/fuzz/support.h"

#include "server/api/problem_json.h"
#include "server/base/alloc.h"

service *fuzzed_service(void) {
    static config settings;
    static service daemon;
    problem why;
    if (!daemon.store &&
        !(config_load((config_source){.path = "tests/fuzz/seeds/config/caves"}, &settings, &why) &&
          service_open(&daemon, &settings, (store_options){.workers = 1, .max_queue = 64}, &why)))
        abort();
    return &daemon;
}

char *text_of(const uint8_t *bytes, size_t size) {
    return must(strndup((const char *)bytes, size));
}

void check_problem(const problem *why) {
    buffer json = {};
    problem_write(why, &json);
    cJSON_Delete(must(reader_parse((char *)json.bytes, json.size, &(problem){})));
    free(json.bytes);
}
