// `planetd serve`: wires the parts together and runs until a signal.
#include "server/cli/commands.h"

#include "server/base/alloc.h"
#include "server/base/thread.h"
#include "server/http/server.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static bool apply_flags(const arguments *given, config *settings, problem *why) {
    if (given->cache)
        config_set_cache_path(settings, given->cache);
    if ((given->listen && !config_set_listen(settings, given->listen, why)) ||
        (given->workers && !config_set_workers(settings, given->workers, why)))
        return FAIL_WITHIN(why, "--");
    if (!settings->cache.path && settings->cache.disk_mb > 0)
        return FAIL(why, "neither HOME nor XDG_CACHE_HOME is set; name a cache file with --cache");
    return true;
}

static void announce(const config *settings, const char *url) {
    printf("planetd is serving at %s\n", url);
    for (int k = 0; k < settings->planet_count; k++)
        printf("  %s" PLANETS_PATH "/%s\n", url, settings->planets[k]->id);
    fflush(stdout);
}

bool command_serve(const arguments *given, config *settings, problem *why) {
    // Threads inherit the mask, so only sigwait below sees these.
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGINT);
    sigaddset(&stop, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    signal(SIGPIPE, SIG_IGN);

    listener socket;
    if (!apply_flags(given, settings, why) || !listener_open(settings->listen, &socket, why))
        return false;
    cache_config cache = settings->cache;
    store_options options = {cache.disk_mb > 0 ? cache.path : NULL,
                             (size_t)cache.memory_mb * MEGABYTE, (size_t)cache.disk_mb * MEGABYTE,
                             settings->workers, settings->max_queue};
    service daemon = {settings, store_open(options, why)};
    if (!daemon.store) {
        close(socket.socket);
        return false;
    }
    prefer_short_turns();
    server *http = server_start(&daemon, &socket, why);
    if (http) {
        announce(settings, socket.url);
        sigwait(&stop, &(int){0});
        server_stop(http);
    }
    store_close(daemon.store);
    return http != NULL;
}
