// The reloader's thread, which wakes on SIGHUP and several times a second.
#include "server/cli/reloader.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/thread.h"

#include <malloc.h>
#include <signal.h>

constexpr double WATCH_SECONDS = 0.2;
constexpr double STOP_SECONDS = 0.5;
enum { JOBS_PER_TRIM = 256 };

struct reloader {
    arguments given;
    service *daemon;
    pthread_t thread;
    config latest;         // the config that was last loaded, even if that failed
    const config *watched; // the config whose files are watched
    size_t trimmed_at;     // how many jobs had been generated at the last trim
};

static sigset_t hangup(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGHUP);
    return set;
}

void reloader_hold_signal(void) {
    sigset_t set = hangup();
    pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

// Only planets that have changed are prepared again.
static bool load(reloader *r, problem *why) {
    served_planet *served[MAX_PLANETS + 1];
    int count = 0;
    while ((served[count] = catalog_at(r->daemon->planets, count)))
        count++;
    arguments given = r->given;
    given.loading.previous = served;
    config_release(&r->latest);
    bool loaded = load_settings(&given, &r->latest, why);
    r->watched = &r->latest;
    for (int k = 0; k < count; k++)
        served_planet_release(served[k]);
    return loaded;
}

static void reload(reloader *r) {
    service *daemon = r->daemon;
    problem why;
    if (!load(r, &why)) {
        metrics_add(&daemon->counts.failed_reloads, 1);
        catalog_set_reload_error(daemon->planets, &why);
        log_line("not reloaded, so nothing has changed: %s", why.detail);
        return;
    }
    int count = r->latest.planet_count;
    catalog_update(daemon->planets, &r->latest, pd_seconds());
    metrics_add(&daemon->counts.reloads, 1);
    log_line("reloaded %d planet%s%s", count, count == 1 ? "" : "s",
             r->latest.restart_digest == daemon->settings->restart_digest
                 ? ""
                 : "; settings other than planets and keys need a restart");
}

// Returns free memory to the system. Tiles of many sizes leave holes in the heap, which would
// otherwise grow as large as the cache.
static void trim_heap(reloader *r, bool reloaded) {
    size_t generated = store_read_stats(r->daemon->store).generated;
    if (reloaded || generated - r->trimmed_at >= JOBS_PER_TRIM) {
        malloc_trim(0);
        r->trimmed_at = generated;
    }
}

static void *run(void *argument) {
    reloader *r = argument;
    const struct timespec tick = pd_seconds_to_timespec(WATCH_SECONDS);
    const sigset_t signals = hangup();
    run_in_background();
    for (;;) {
        bool signalled = sigtimedwait(&signals, nullptr, &tick) == SIGHUP;
        if (r->daemon->stopping)
            return nullptr;
        bool due =
            signalled || (r->given.flags[FLAG_WATCH] && source_files_changed(&r->watched->files));
        if (due)
            reload(r);
        catalog_expire(r->daemon->planets, pd_seconds());
        trim_heap(r, due);
    }
}

reloader *reloader_start(const arguments *given, service *daemon) {
    reloader *r = ALLOCATE(reloader, 1);
    r->given = *given;
    r->daemon = daemon;
    r->watched = daemon->settings;
    r->thread = start_thread("reloader", run, r);
    return r;
}

bool reloader_stop(reloader *r) {
    pthread_kill(r->thread, SIGHUP);
    if (!join_thread(r->thread, STOP_SECONDS))
        return false;
    config_release(&r->latest);
    deallocate(r);
    return true;
}
