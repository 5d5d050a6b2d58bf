// `planetd cache stats|verify|prune`: inspects or repairs the cache file.
#include "server/base/alloc.h"
#include "server/cli/commands.h"
#include "server/config/catalog.h"
#include "server/store/database.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static void print_version(const char *name, size_t rows, size_t bytes, void *planets) {
    served_planet *served = catalog_find(planets, name, strlen(name), &(problem){});
    printf("%10zu tiles %10.1f MB  %s%s\n", rows, (double)bytes / MEGABYTE, name,
           served ? "" : " (not in this config)");
    served_planet_release(served);
}

static bool run_stats(database *db, catalog *planets, problem *why) {
    return database_count(db, print_version, planets, why);
}

static bool run_verify(database *db, catalog *planets, problem *why) {
    size_t rows, damaged;
    if (!database_verify(db, &rows, &damaged, why))
        return false;
    printf("%zu tiles, %zu damaged\n", rows, damaged);
    return !damaged ||
           FAIL(why, "has damaged tiles; they are never served, and prune removes them");
}

// Any number of configs may share the file, so no version in it is known to be unwanted.
static bool run_prune(database *db, catalog *planets, problem *why) {
    size_t removed;
    return database_prune(db, &removed, why) && printf("%zu tiles removed\n", removed) > 0;
}

typedef struct {
    const char *name;
    bool (*run)(database *db, catalog *planets, problem *why);
} cache_action;

static const cache_action *action_named(const char *name) {
    static const cache_action actions[] = {
        {"stats", run_stats}, {"verify", run_verify}, {"prune", run_prune}};
    for (int k = 0; k < COUNT_OF(actions); k++)
        if (strcmp(actions[k].name, name) == 0)
            return &actions[k];
    return nullptr;
}

static bool run_action(const cache_action *action, store_options options, catalog *planets,
                       problem *why) {
    struct stat file;
    if (stat(options.path, &file) != 0)
        return FAIL(why, "%s", strerror(errno));
    database *db = database_create(options.path, options.disk_limit);
    bool done = database_connect(db, why) && action->run(db, planets, why);
    if (!done && database_last_fault(db) == FAULT_DAMAGED && action->run == run_prune) {
        printf("emptying the file, because %s\n", why->detail);
        done = database_reset(db, why);
    }
    size_t limit;
    done = done && database_limit(db, &limit, why);
    database_destroy(db);
    if (done && stat(options.path, &file) == 0)
        printf("%s takes %.1f of %zu MB\n", options.path, (double)file.st_size / MEGABYTE,
               limit / MEGABYTE);
    return done;
}

bool command_cache(const arguments *given, config *settings, problem *why) {
    const cache_action *action = action_named(given->operand);
    if (!action)
        return FAIL(why, "cache needs stats, verify or prune, not \"%.40s\"", given->operand);
    store_options options;
    if (!store_options_of(settings, &options, why))
        return false;
    if (!options.path)
        return FAIL(why, "cache.disk_mb is 0, so there is no cache file");
    catalog *planets = catalog_create(settings);
    bool done =
        run_action(action, options, planets, why) || FAIL_WITHIN(why, "cache %s: ", options.path);
    catalog_destroy(planets);
    return done;
}
