// URLs, queries and headers. A key must be a spelling of the same resource.
#include "server/http/headers.h"
#include "server/producers/query_string.h"
#include "tests/fuzz/support.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *target = text_of(bytes, size), value[8], canonical[2 * MAX_KEY];
    accepts_gzip(target);
    plain_host(target);
    allowed_origin(fuzzed_service()->settings, target);
    allows_host(fuzzed_service()->settings, target);
    ip_parse_range(target, &(ip_range){});
    forwarded_client(&(config){.trusted_proxies = &(ip_range){}, .trusted_proxy_count = 1},
                     in6addr_loopback, target);
    url_parameter(target, "key", value, sizeof value);
    api_call r, again;
    problem why;
    if (call_parse(fuzzed_service(), "GET", target, &r, &why)) {
        snprintf(canonical, sizeof canonical, "%s%s", r.served ? PLANETS_PATH "/" : "", r.key);
        if (!call_parse(fuzzed_service(), "GET", canonical, &again, &why) ||
            strcmp(r.key, again.key) != 0)
            abort();
        call_release(&again);
    } else {
        check_problem(&why);
    }
    call_release(&r);
    free(target);
    return 0;
}
