// `planetd serve`: wires the parts together, and serves until a signal stops it.
#include "server/base/thread.h"
#include "server/cli/reloader.h"
#include "server/cli/systemd.h"
#include "server/http/server.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void announce(catalog *planets, const char *url) {
    printf("planetd is serving at %s\n", url);
    served_planet *served;
    for (int k = 0; (served = catalog_at(planets, k)); k++, served_planet_release(served))
        printf("  %s" PLANETS_PATH "/%s\n", url, served->definition->id);
    fflush(stdout);
    systemd_notify("READY=1");
}

// If a job or a reload is too slow to wait for, this writes the cache and ends the process without
// cleaning up.
static void serve_until_stopped(const arguments *given, service *daemon, server *http,
                                const sigset_t *stop_signals) {
    reloader *reloads = reloader_start(given, daemon);
    sigwait(stop_signals, &(int){});
    systemd_notify("STOPPING=1");
    bool idle = server_stop(http);
    if (!idle)
        log_line("stopping without waiting for a long job, or for the access log");
    if (!idle || !reloader_stop(reloads)) {
        store_settle(daemon->store);
        _Exit(EXIT_SUCCESS);
    }
}

bool command_serve(const arguments *given, config *settings, problem *why) {
    if (given->flags[FLAG_WATCH] && !given->flags[FLAG_CONFIG])
        return FAIL(why, "--watch needs --config, because the built-in planets cannot change");

    // New threads inherit this mask, so the signals are received only by sigwait.
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
    signal(SIGPIPE, SIG_IGN);

    store_options options;
    listener socket;
    if (!store_options_of(settings, &options, why) ||
        !listener_open(settings->listen, &socket, why))
        return false;
    prefer_short_time_slices();
    service daemon;
    if (!service_open(&daemon, settings, options, why)) {
        close(socket.socket);
        return false;
    }
    server *http = server_start(&daemon, &socket, why);
    if (http) {
        announce(daemon.planets, socket.url.text);
        serve_until_stopped(given, &daemon, http, &stop_signals);
    }
    service_close(&daemon);
    return http != nullptr;
}
