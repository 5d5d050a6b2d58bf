// `planetd bake`: reads the selection from the flags, says what it will take, and runs it.
#include "server/bake/room.h"
#include "server/cli/commands.h"
#include "server/producers/query_string.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_LEVELS "0-4"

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

static bool read_kind(const char *text, bake_selection *what, problem *why) {
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "?"), text);
    what->kind = route_named(name);
    if (what->kind && (what->kind->address != ADDRESS_NONE || selection_is_tileset(what)))
        return query_string_canonical(what->kind, text + strcspn(text, "?"), what->query, why) ||
               FAIL_WITHIN(why, "--tiles: ");
    buffer known = {0};
    for (const route *row = routes; row->pattern; row++)
        if (row->name && row->address != ADDRESS_NONE)
            buffer_format(&known, ", %s", row->name);
    problem_set(why, STATUS_MALFORMED, "--tiles: must be one of tileset%s, not \"%s\"",
                (char *)known.bytes, name);
    deallocate(known.bytes);
    return false;
}

static bool read_levels(const char *text, const terrain_definition *ground, bake_selection *what,
                        problem *why) {
    int deepest = route_deepest(what->kind, ground);
    double levels[2] = {0};
    int count = read_numbers(text ? text : DEFAULT_LEVELS, '-', true, levels, 2);
    if (!text)
        levels[1] = fmin(levels[1], deepest);
    if (!count || levels[0] > levels[count - 1] || levels[count - 1] > deepest)
        return FAIL(why, "--levels: must be a level or a range such as 0-6, up to %d here",
                    deepest);
    what->with_siblings = selection_is_tileset(what);
    what->first_level = selection_is_tileset(what) ? 0 : (int)levels[0];
    what->last_level = (int)levels[count - 1];
    return true;
}

static bool read_region(const char *text, const terrain_definition *ground, bake_selection *what,
                        problem *why) {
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

static bool read_shard(const char *text, bake_queue_options *with, problem *why) {
    double parts[2];
    if (read_numbers(text ? text : "1/1", '/', true, parts, 2) != 2 || parts[0] < 1 ||
        parts[0] > parts[1] || parts[1] > INT_MAX)
        return FAIL(why, "--shard: must be I/N, with I from 1 to N");
    with->shard = (int)parts[0] - 1;
    with->shards = (int)parts[1];
    return true;
}

static bool bake_into_site(const arguments *given, bake_selection what, bake_queue_options with,
                           problem *why) {
    bake_site site;
    bake_plan plan = {0};
    with.site = &site;
    if (!site_init(&site, given->flags[FLAG_OUTPUT], with.served->definition, what.query, why) ||
        (selection_is_tileset(&what) && !site_check_root(&site, why)) ||
        !plan_add(&plan, what, &with, why) || !room_check_site(&plan, &with, why))
        return false;
    if (given->flags[FLAG_DRY_RUN])
        return true;
    site_sweep(&site);
    return plan_run(&plan, with, why);
}

// The estimate's samples come from a store with no file, so a dry run writes nothing.
static bool bake_into_cache(const arguments *given, bake_selection what, bake_queue_options with,
                            problem *why) {
    store_options cache;
    bake_plan plan = {0};
    if (!store_options_of(with.service->settings, &cache, why) ||
        !plan_add(&plan, what, &with, why) ||
        (!given->flags[FLAG_TILES] && !plan_add_for_own_clients(&plan, what, &with, why)) ||
        !room_check_cache(&plan, &with, cache, why))
        return false;
    if (given->flags[FLAG_DRY_RUN])
        return true;
    service filler = *with.service;
    filler.store = store_open((store_options){.path = cache.path,
                                              .disk_limit = cache.disk_limit,
                                              .workers = cache.workers,
                                              .max_queue = INT_MAX,
                                              .patient = true},
                              why);
    with.service = &filler;
    bool baked = filler.store && plan_run(&plan, with, why);
    if (filler.store)
        store_close(filler.store);
    return baked;
}

static bool bake(const arguments *given, bake_queue_options with, problem *why) {
    const char *const *flags = given->flags;
    const terrain_definition *ground = &with.served->definition->ground;
    bake_selection what;
    if (!read_kind(flags[FLAG_TILES] ? flags[FLAG_TILES] : "tileset", &what, why) ||
        !read_levels(flags[FLAG_LEVELS], ground, &what, why) ||
        !read_region(flags[FLAG_REGION], ground, &what, why) ||
        !read_shard(flags[FLAG_SHARD], &with, why))
        return false;
    return flags[FLAG_OUTPUT] ? bake_into_site(given, what, with, why)
                              : bake_into_cache(given, what, with, why);
}

bool command_bake(const arguments *given, config *settings, problem *why) {
    service daemon;
    if (!service_open(
            &daemon, settings,
            (store_options){.workers = settings->workers, .max_queue = INT_MAX, .patient = true},
            why))
        return false;
    served_planet *served =
        catalog_find(daemon.planets, given->operand, strlen(given->operand), why);
    bool baked =
        served && bake(given, (bake_queue_options){.service = &daemon, .served = served}, why);
    served_planet_release(served);
    service_close(&daemon);
    return baked;
}
