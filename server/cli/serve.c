// `planetd serve`: wires the parts together, and reloads until a signal stops it.
#include "common/clock.h"
#include "server/base/thread.h"
#include "server/cli/commands.h"
#include "server/http/server.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WATCH_SECONDS 0.2
enum { JOBS_PER_TRIM = 256 };

static void announce(catalog *planets, const char *url) {
    printf("planetd is serving at %s\n", url);
    planet *world;
    for (int k = 0; (world = catalog_at(planets, k)); k++, planet_release(world))
        printf("  %s" PLANETS_PATH "/%s\n", url, world->id);
    fflush(stdout);
}

// `latest` becomes this attempt, good or bad, so that its files are the ones to watch.
static void reload(const arguments *given, service *daemon, config *latest) {
    problem why;
    config_release(latest);
    if (!load_settings(given, latest, &why)) {
        tally(&daemon->counts.failed_reloads, 1);
        catalog_set_reload_error(daemon->planets, &why);
        log_line("not reloaded, so nothing has changed: %s", why.detail);
        return;
    }
    int count = latest->planet_count;
    catalog_update(daemon->planets, latest, pd_seconds());
    tally(&daemon->counts.reloads, 1);
    log_line("reloaded %d planet%s%s", count, count == 1 ? "" : "s",
             latest->restart_digest == daemon->settings->restart_digest
                 ? ""
                 : "; settings other than planets and keys need a restart");
}

static void run_until_stopped(const arguments *given, service *daemon, const sigset_t *signals) {
    const struct timespec tick = pd_seconds_to_timespec(WATCH_SECONDS);
    const config *watched = daemon->settings;
    config latest = {0};
    size_t trimmed_at = 0;
    for (int received = 0; received != SIGINT && received != SIGTERM;
         received = sigtimedwait(signals, NULL, &tick)) {
        if (received == SIGHUP ||
            (given->flags[FLAG_WATCH] && reader_files_changed(&watched->files))) {
            reload(given, daemon, &latest);
            watched = &latest;
        }
        catalog_expire(daemon->planets, pd_seconds());

        // Tiles of many sizes leave holes in the heap, which would come to as much as the cache.
        size_t generated = store_read_stats(daemon->store).generated;
        if (received == SIGHUP || generated - trimmed_at >= JOBS_PER_TRIM) {
            malloc_trim(0);
            trimmed_at = generated;
        }
    }
    config_release(&latest);
}

bool command_serve(const arguments *given, config *settings, problem *why) {
    if (given->flags[FLAG_WATCH] && !given->flags[FLAG_CONFIG])
        return FAIL(why, "--watch needs --config, because the built-in planets cannot change");

    // Threads inherit the mask, so only this one sees these.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);

    store_options options;
    listener socket;
    if (!store_options_of(settings, &options, why) ||
        !listener_open(settings->listen, &socket, why))
        return false;
    service daemon;
    if (!service_open(&daemon, settings, options, why)) {
        close(socket.socket);
        return false;
    }
    prefer_short_turns();
    server *http = server_start(&daemon, &socket, why);
    if (http) {
        announce(daemon.planets, socket.url.text);
        run_until_stopped(given, &daemon, &signals);
        if (!server_stop(http)) {
            log_line("stopping in the middle of a long job");
            store_settle(daemon.store);
            _Exit(EXIT_SUCCESS);
        }
    }
    service_close(&daemon);
    return http != NULL;
}
