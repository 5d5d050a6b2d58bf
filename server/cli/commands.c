// The set-up that the commands share: loading the config, and deriving the store's options from it.
#include "server/cli/commands.h"
#include "server/base/alloc.h"

bool load_settings(const arguments *given, config *out, problem *why) {
    const char *const *flags = given->flags;
    if (!config_load((config_source){.path = flags[FLAG_CONFIG],
                                     .only = given->planet,
                                     .loading = given->loading},
                     out, why))
        return false;
    if (flags[FLAG_CACHE])
        config_set_cache_path(out, flags[FLAG_CACHE]);
    return ((!flags[FLAG_LISTEN] || config_set_listen(out, flags[FLAG_LISTEN], why)) &&
            (!flags[FLAG_WORKERS] || config_set_workers(out, flags[FLAG_WORKERS], why))) ||
           FAIL_WITHIN(why, "--");
}

bool store_options_of(const config *settings, store_options *out, problem *why) {
    cache_config cache = settings->cache;
    *out = (store_options){.path = cache.disk_mb > 0 ? cache.path : nullptr,
                           .memory_limit = (size_t)cache.memory_mb * MEGABYTE,
                           .disk_limit = (size_t)cache.disk_mb * MEGABYTE,
                           .workers = settings->workers,
                           .max_queue = settings->max_queue};
    return cache.path || cache.disk_mb == 0 ||
           FAIL(why, "neither HOME nor XDG_CACHE_HOME is set; name a cache file with --cache");
}
