// The bodies of sample, raycast and batch. The first byte picks one.
#include "server/api/batch.h"
#include "server/base/alloc.h"
#include "tests/fuzz/support.h"

#include <stdlib.h>

static bool decline(void *context) {
    return false;
}

static bool has_left(void *context) {
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const targets[] = {"/v1/planets/a/sample", "/v1/planets/a/raycast",
                                          "/v1/planets/a/batch"};
    api_call r;
    problem why;
    if (size == 0)
        return 0;
    if (!call_parse(fuzzed_service(), "POST", targets[*bytes % 3], &r, &why))
        abort();
    buffer_append(&r.body, bytes + 1, size - 1);
    if (call_has_flag(&r, ROUTE_BATCH)) {
        r.client = service_account(r.service, in6addr_loopback);
        batch *b =
            batch_open(&r, false, (batch_reader){.pause = decline, .has_left = has_left}, &why);
        if (b) {
            char frames[500];
            while (batch_read(b, frames, sizeof frames) > 0)
                continue;
            batch_close(b);
        }
        account_release(r.client);
    } else {
        blob *answer = call_await(&r, FORM_PLAIN, &why);
        if (answer)
            cJSON_Delete(must(reader_parse((char *)answer->bytes, answer->size, &why)));
        else
            check_problem(&why);
        blob_release(answer);
    }
    free(r.body.bytes);
    call_release(&r);
    return 0;
}
