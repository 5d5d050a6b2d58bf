// Writes /metrics in the text format of Prometheus.
#include "server/api/call.h"

#include "server/base/alloc.h"

constexpr double SECONDS_PER_NANOSECOND = 1e-9;

static void declare(buffer *out, const char *name, const char *type, const char *help) {
    buffer_format(out, "# HELP planetd_%s %s\n# TYPE planetd_%s %s\n", name, help, name, type);
}

static void write_latency(const metrics *counts, buffer *out) {
    const char *name = "request_duration_seconds";
    declare(out, name, "histogram", "From a request's first line to its answer's last byte.");
    size_t sum = 0;
    for (int k = 0; k < LATENCY_BUCKETS; k++)
        buffer_format(out, "planetd_%s_bucket{le=\"%g\"} %zu\n", name, latency_bound(k),
                      sum += counts->latencies[k]);
    sum += counts->latencies[LATENCY_BUCKETS];
    buffer_format(
        out, "planetd_%s_bucket{le=\"+Inf\"} %zu\nplanetd_%s_count %zu\nplanetd_%s_sum %.6f\n",
        name, sum, name, sum, name, (double)counts->latency_nanoseconds * SECONDS_PER_NANOSECOND);
}

produce_result produce_metrics(resource *r, arena *scratch, buffer *out, problem *why) {
    store_stats stats = store_read_stats(api_call_of(r)->service->store);
    const metrics *counts = &api_call_of(r)->service->counts;
    const struct {
        const char *name, *type, *help;
        size_t value;
    } series[] = {
        {"generated_total", "counter", "Answers that workers have made.", stats.generated},
        {"failed_total", "counter", "Jobs that ended in an error.", stats.failed},
        {"coalesced_total", "counter", "Requests that joined another's job.", stats.coalesced},
        {"abandoned_total", "counter", "Jobs dropped because their clients left.", stats.abandoned},
        {"refused_total", "counter", "Jobs refused for want of queue or memory.", stats.refused},
        {"queued_jobs", "gauge", "Jobs that wait for a worker.", stats.queued},
        {"spent_budgets", "gauge", "Budgets of unread bytes that clients have used up.",
         stats.spent_budgets},
        {"memory_bytes", "gauge", "Cached, in flight and waiting to be written.",
         stats.memory_bytes},
        {"disk_bytes", "gauge", "In use in the cache file.", stats.disk.bytes},
        {"disk_pending_writes", "gauge", "Tiles that wait to be written.", stats.disk.pending},
        {"disk_writes_total", "counter", "Tiles committed to the cache file.", stats.disk.written},
        {"disk_dropped_writes_total", "counter", "Tiles served but not kept.", stats.disk.dropped},
        {"disk_evictions_total", "counter", "Tiles evicted from the cache file.",
         stats.disk.evicted},
        {"disk_failing", "gauge", "1 while the cache file cannot be written.", stats.disk.failing},
        {"disk_damaged_tiles_total", "counter", "Cached tiles found damaged, and made again.",
         stats.disk.bad_rows},
        {"disk_resets_total", "counter", "Times that a damaged cache file was emptied.",
         stats.disk.resets},
        {"spooled_bytes", "gauge", "Of replies that wait in temporary files.", stats.spooled_bytes},
        {"connections", "gauge", "Open connections.", counts->connections},
        {"max_connections", "gauge", "Past this many, connections are refused.",
         counts->max_connections},
        {"timeouts_total", "counter", "Connections closed for being too slow.", counts->timeouts},
        {"out_of_files_seconds_total", "counter", "Time with no descriptor to spare.",
         counts->seconds_out_of_files},
        {"reloads_total", "counter", "Reloads that took effect.", counts->reloads},
        {"failed_reloads_total", "counter", "Reloads that kept the old planets.",
         counts->failed_reloads},
        {"dropped_log_lines_total", "counter", "Left out of the access log.",
         counts->dropped_log_lines},
    };
    for (int k = 0; k < COUNT_OF(series); k++) {
        declare(out, series[k].name, series[k].type, series[k].help);
        buffer_format(out, "planetd_%s %zu\n", series[k].name, series[k].value);
    }

    declare(out, "cache_hits_total", "counter", "Cache hits, by tier.");
    buffer_format(out, "planetd_cache_hits_total{tier=\"memory\"} %zu\n", stats.memory_hits);
    buffer_format(out, "planetd_cache_hits_total{tier=\"disk\"} %zu\n", stats.disk_hits);
    declare(out, "responses_total", "counter", "HTTP responses, by class of status.");
    for (int digit = STATUS_OK / 100; digit < STATUS_CLASSES; digit++)
        buffer_format(out, "planetd_responses_total{class=\"%dxx\"} %zu\n", digit,
                      counts->responses[digit]);
    write_latency(counts, out);
    return PRODUCE_DONE;
}
