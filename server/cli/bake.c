// `planetd bake`: reads the recipe from the flags, says what it will take, and runs it.
#include "server/api/query_string.h"
#include "server/bake/recipe.h"
#include "server/base/alloc.h"
#include "server/cli/commands.h"

#include <limits.h>
#include <stdio.h>
#include <xxhash.h>

#define DEFAULT_LEVELS "0-4"
#define CACHE_OVERHEAD 1.08 // of SQLite's pages and index

// Reads up to `most` numbers with one character between them. Returns how many, or 0 if it is bad.
static int read_numbers(const char *text, char between, bool whole, double *numbers, int most) {
    for (int count = 1; count <= most; count++) {
        char *end;
        numbers[count - 1] = whole ? (double)strtoul(text, &end, 10) : strtod(text, &end);
        if (end == text || (*end && *end != between))
            return 0;
        if (!*end)
            return count;
        text = end + 1;
    }
    return 0;
}

static bool read_kind(const char *text, recipe *what, problem *why) {
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "?"), text);
    what->kind = route_named(name);
    if (what->kind && (strchr(what->kind->pattern, '{') || recipe_is_tileset(what)))
        return query_string_canonical(what->kind, text + strcspn(text, "?"), what->query, why) ||
               FAIL_WITHIN(why, "--tiles: ");
    buffer known = {0};
    for (const route *row = routes; row->pattern; row++)
        if (row->name && strchr(row->pattern, '{'))
            buffer_format(&known, ", %s", row->name);
    problem_set(why, STATUS_MALFORMED, "--tiles: must be one of tileset%s, not \"%s\"",
                (char *)known.bytes, name);
    free(known.bytes);
    return false;
}

static bool read_levels(const char *text, const terrain *ground, recipe *what, problem *why) {
    int deepest = route_deepest(what->kind, ground);
    double levels[2] = {0};
    int count = read_numbers(text ? text : DEFAULT_LEVELS, '-', true, levels, 2);
    if (!text)
        levels[1] = fmin(levels[1], deepest);
    if (!count || levels[0] > levels[count - 1] || levels[count - 1] > deepest)
        return FAIL(why, "--levels: must be a level or a range such as 0-6, up to %d here",
                    deepest);
    what->first_level = (int)levels[0];
    what->last_level = (int)levels[count - 1];
    return true;
}

static bool read_region(const char *text, const terrain *ground, recipe *what, problem *why) {
    enum { SOUTH, WEST, NORTH, EAST, EDGES };
    double e[EDGES];
    if (read_numbers(text ? text : "-90,-180,90,180", ',', false, e, EDGES) != EDGES ||
        !(-90 <= e[SOUTH] && e[SOUTH] <= e[NORTH] && e[NORTH] <= 90) ||
        !(fabs(e[WEST] - 90) <= 270 && fabs(e[EAST] - 90) <= 270))
        return FAIL(why, "--region: must be SOUTH,WEST,NORTH,EAST in degrees, such as 45,5,48,11");
    double span = e[EAST] - e[WEST];
    what->area = (bake_area){ground->shape.mapping, e[SOUTH], e[WEST], e[NORTH],
                             span < 0 ? span - 360 * floor(span / 360) : span};
    return true;
}

static bool read_shard(const char *text, oven_options *with, problem *why) {
    double parts[2];
    if (read_numbers(text ? text : "1/1", '/', true, parts, 2) != 2 || parts[0] < 1 ||
        parts[0] > parts[1] || parts[1] > INT_MAX)
        return FAIL(why, "--shard: must be I/N, with I from 1 to N");
    with->shard = (int)parts[0] - 1;
    with->shards = (int)parts[1];
    return true;
}

static bool check_room(const oven_options *with, estimate size, problem *why) {
    double needed = size.bytes * (with->folder ? 1 : CACHE_OVERHEAD) / MEGABYTE;
    printf("about %.0f tiles and %.1f MB\n", size.tiles, needed);
    fflush(stdout);
    int disk_mb = with->service->settings->cache.disk_mb;
    return with->folder || needed <= disk_mb ||
           FAIL(why,
                "that cannot fit cache.disk_mb, which is %d; raise it, bake less, or write a "
                "folder with -o",
                disk_mb);
}

static bool run_oven(const recipe *what, oven_options with, problem *why) {
    oven *o = oven_open(with);
    problem walk = {STATUS_OK};
    if (recipe_is_tileset(what))
        recipe_bake_tileset(what, &with, o, &walk);
    else
        recipe_bake_tiles(what, &with, o);
    if (walk.status != STATUS_OK)
        oven_fail(o, &walk);
    return oven_close(o, why);
}

// The estimate's samples come from a store with no file, so a dry run writes nothing.
static bool bake(const arguments *given, config *settings, oven_options with, problem *why) {
    const char *const *flags = given->flags, *root = flags[FLAG_OUTPUT];
    const terrain *ground = &with.world->ground;
    recipe what;
    if (!read_kind(flags[FLAG_TILES] ? flags[FLAG_TILES] : "tileset", &what, why) ||
        !read_levels(flags[FLAG_LEVELS], ground, &what, why) ||
        !read_region(flags[FLAG_REGION], ground, &what, why) ||
        !read_shard(flags[FLAG_SHARD], &with, why))
        return false;

    // Other options get another folder, so that going on after an interrupt never mixes them.
    char folder[PATH_MAX / 2], options[16] = "";
    if (*what.query)
        snprintf(options, sizeof options, "-%08x",
                 (unsigned)XXH3_64bits(what.query, strlen(what.query)));
    if (root && snprintf(folder, sizeof folder, "%s/%s@%s%s", root, with.world->id,
                         with.world->version, options) >= (int)sizeof folder)
        return FAIL(why, "-o: the folder's name is too long");
    with.folder = root ? folder : NULL;

    estimate size;
    if (!recipe_estimate(&what, &with, &size, why) || !check_room(&with, size, why))
        return false;
    if (flags[FLAG_DRY_RUN])
        return true;
    with.expected = size.tiles;
    if (root)
        return run_oven(&what, with, why);

    store_options cache;
    if (!store_options_of(settings, &cache, why))
        return false;
    service filler = *with.service;
    filler.store = store_open(
        (store_options){cache.path, 0, cache.disk_limit, cache.workers, INT_MAX, .patient = true},
        why);
    with.service = &filler;
    bool baked = filler.store && run_oven(&what, with, why);
    if (filler.store)
        store_close(filler.store);
    return baked;
}

bool command_bake(const arguments *given, config *settings, problem *why) {
    service daemon;
    if (!service_open(
            &daemon, settings,
            (store_options){.workers = settings->workers, .max_queue = INT_MAX, .patient = true},
            why))
        return false;
    planet *world = catalog_find(daemon.planets, given->operand, strlen(given->operand), why);
    bool baked = world && bake(given, settings, (oven_options){&daemon, world}, why);
    planet_release(world);
    service_close(&daemon);
    return baked;
}
