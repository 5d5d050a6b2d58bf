#include "server/bake/room.h"

#include "server/base/alloc.h"
#include "server/base/folders.h"

#include <stdio.h>
#include <sys/stat.h>

#define CACHE_OVERHEAD 1.08 // of SQLite's pages and index
#define FILES_PER_TILE 1.25 // allows for folders and tilesets

static void print_estimate(const bake_plan *plan, double overhead) {
    printf("about %.0f tiles and %.1f MB\n", plan->size.tiles,
           plan->size.bytes * overhead / MEGABYTE);
    fflush(stdout);
}

static bool check_bytes(const char *path, double needed, free_space space, problem *why) {
    return needed <= space.bytes ||
           FAIL(why,
                "that cannot fit the disk of %s: it needs about %.0f MB more, and %.0f MB are "
                "free; bake fewer levels or a smaller region",
                path, ceil(needed / MEGABYTE), floor(space.bytes / MEGABYTE));
}

// On average, half of a file's last block is unused.
static bool check_files(const char *path, estimate size, free_space space, problem *why) {
    double files = size.tiles * FILES_PER_TILE;
    return check_bytes(path, size.bytes + files * space.block_bytes / 2, space, why) &&
           (files <= space.files ||
            FAIL(why,
                 "that cannot fit the disk of %s: it needs about %.0f more files, and %.0f inodes "
                 "are free; bake fewer levels or a smaller region",
                 path, files, space.files));
}

static bool is_in_site(const char *path, const bake_queue_options *with, void *context) {
    return site_has(with->site, path);
}

bool room_check_site(const bake_plan *plan, const bake_queue_options *with, problem *why) {
    print_estimate(plan, 1);
    const char *root = with->site->root;
    free_space space = free_space_at(with->site->folder);
    return check_files(root, plan->size, space, why) ||
           check_files(root, plan_remainder(plan, with, is_in_site, NULL), space, why);
}

static bool is_in_cache(const char *path, const bake_queue_options *with, void *db) {
    api_call r;
    blob *record = bake_queue_parse(with, path, &r, &(problem){0})
                       ? database_read(db, r.key, NULL, &(int64_t){0})
                       : NULL;
    bool found = record;
    blob_release(record);
    call_release(&r);
    return found;
}

// `db` is NULL if there is no usable file yet. A file grows no further than its limit.
static bool check_cache(const bake_plan *plan, const bake_queue_options *with, store_options cache,
                        database *db, double file_bytes, problem *why) {
    double needed = plan->size.bytes * CACHE_OVERHEAD, limit = (double)cache.disk_limit;
    if (!cache.path || needed > limit)
        return FAIL(why,
                    "that cannot fit cache.disk_mb, which is %zu; raise it, bake less, or write a "
                    "folder with -o",
                    cache.disk_limit / MEGABYTE);
    free_space space = free_space_at(cache.path);
    if (db && needed > space.bytes)
        needed = plan_remainder(plan, with, is_in_cache, db).bytes * CACHE_OVERHEAD;
    return check_bytes(cache.path, fmin(needed, limit - file_bytes), space, why);
}

// Trouble other than a foreign file is left to the writer, which may mend it or wait it out.
bool room_check_cache(const bake_plan *plan, const bake_queue_options *with, store_options cache,
                      problem *why) {
    print_estimate(plan, CACHE_OVERHEAD);
    struct stat file;
    if (!cache.path || stat(cache.path, &file) != 0 || file.st_size == 0)
        return check_cache(plan, with, cache, NULL, 0, why);
    database *db = database_create(cache.path, cache.disk_limit);
    bool usable = database_connect(db, why) && database_limit(db, &cache.disk_limit, why);
    bool fits = database_last_fault(db) == FAULT_FOREIGN
                    ? FAIL_WITHIN(why, "cache %s: ", cache.path)
                    : check_cache(plan, with, cache, usable ? db : NULL, (double)file.st_size, why);
    database_destroy(db);
    return fits;
}
