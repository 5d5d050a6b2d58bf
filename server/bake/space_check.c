// Compares the estimate of a bake with the free bytes and inodes where it will write.
#include "server/bake/space_check.h"

#include "server/base/alloc.h"
#include "server/base/folders.h"

#include <stdio.h>
#include <sys/stat.h>

// Bytes of file for each byte of tile, with SQLite's pages and index.
constexpr double CACHE_OVERHEAD = 1.08;
constexpr double FILES_PER_TILE = 1.25; // allows for folders and tilesets

static void print_estimate(const bake_plan *plan, double overhead) {
    printf("about %.0f tiles and %.1f MB\n", plan->total.tiles,
           plan->total.bytes * overhead / MEGABYTE);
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
static bool check_files(const char *path, size_estimate size, free_space space, problem *why) {
    double files = size.tiles * FILES_PER_TILE;
    return check_bytes(path, size.bytes + files * space.block_bytes / 2, space, why) &&
           (files <= space.files ||
            FAIL(why,
                 "that cannot fit the disk of %s: it needs about %.0f more files, and %.0f inodes "
                 "are free; bake fewer levels or a smaller region",
                 path, files, space.files));
}

static bool is_in_folder(const char *path, const bake_context *bake, void *context) {
    return folder_has(bake->folder, path);
}

bool check_space_in_folder(const bake_plan *plan, const bake_context *bake, problem *why) {
    print_estimate(plan, 1);
    const char *top = bake->folder->top;
    free_space space = free_space_at(bake->folder->subfolder);
    // What is baked already is only looked up if the whole does not fit.
    return check_files(top, plan->total, space, why) ||
           check_files(top, plan_remainder(plan, bake, is_in_folder, nullptr), space, why);
}

static bool is_in_cache(const char *path, const bake_context *bake, void *db) {
    api_call call;
    blob *record = bake_context_parse(bake, path, &call, &(problem){})
                       ? database_read(db, call.key, nullptr, &(int64_t){})
                       : nullptr;
    bool found = record;
    blob_release(record);
    call_release(&call);
    return found;
}

// `db` is null if there is no usable file yet. The file cannot outgrow its limit, so the disk need
// only have space for the difference.
static bool check_cache(const bake_plan *plan, const bake_context *bake, store_options cache,
                        database *db, double file_bytes, problem *why) {
    double needed = plan->total.bytes * CACHE_OVERHEAD, limit = (double)cache.disk_limit;
    if (!cache.path || needed > limit)
        return FAIL(why,
                    "that cannot fit cache.disk_mb, which is %zu; raise it, bake less, or write a "
                    "folder with -o",
                    cache.disk_limit / MEGABYTE);
    free_space space = free_space_at(cache.path);
    if (db && needed > space.bytes)
        needed = plan_remainder(plan, bake, is_in_cache, db).bytes * CACHE_OVERHEAD;
    return check_bytes(cache.path, fmin(needed, limit - file_bytes), space, why);
}

// A file that is not planetd's is refused here. Any other fault is left to the cache's writer,
// which may repair it or wait for it to pass.
bool check_space_in_cache(const bake_plan *plan, const bake_context *bake, store_options cache,
                          problem *why) {
    print_estimate(plan, CACHE_OVERHEAD);
    struct stat file;
    if (!cache.path || stat(cache.path, &file) != 0 || file.st_size == 0)
        return check_cache(plan, bake, cache, nullptr, 0, why);
    database *db = database_create(cache.path, cache.disk_limit);
    bool usable = database_connect(db, why) && database_limit(db, &cache.disk_limit, why);
    bool fits =
        database_last_fault(db) == FAULT_FOREIGN
            ? FAIL_WITHIN(why, "cache %s: ", cache.path)
            : check_cache(plan, bake, cache, usable ? db : nullptr, (double)file.st_size, why);
    database_destroy(db);
    return fits;
}
