// `planetd bake`: reads the selection from the flags, says what it will take, and runs it.
#include "server/bake/folder_tilesets.h"
#include "server/bake/space_check.h"
#include "server/cli/commands.h"
#include "server/producers/query_string.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_LEVELS "0-4"
#define WHOLE_PLANET "-90,-180,90,180"
enum { MAX_KIND_NAME = 32 };

// Reads up to `capacity` numbers with one separator between them. Returns how many it read, or 0 if
// the text is not such a list.
static int read_numbers(const char *text, char separator, bool whole, double *numbers,
                        int capacity) {
    for (int count = 1; count <= capacity; count++) {
        char *end;
        numbers[count - 1] = whole ? (double)strtoul(text, &end, 10) : strtod(text, &end);
        if (end == text || (*end && *end != separator))
            return 0;
        if (!*end)
            return count;
        text = end + 1;
    }
    return 0;
}

static bool read_kind(const char *text, bake_selection *what, problem *why) {
    char name[MAX_KIND_NAME];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "?"), text);
    what->kind = route_named(name);
    if (what->kind && (what->kind->address != ADDRESS_NONE || selection_is_tileset(what)))
        return query_string_canonical(what->kind, text + strcspn(text, "?"), what->query, why) ||
               FAIL_WITHIN(why, "--tiles: ");
    buffer known = {};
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
    double levels[2] = {};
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

static bool is_longitude(double degrees) {
    return -180 <= degrees && degrees <= 360;
}

static bool read_region(const char *text, const terrain_definition *ground, bake_selection *what,
                        problem *why) {
    enum { SOUTH, WEST, NORTH, EAST, EDGES };
    double edges[EDGES];
    if (read_numbers(text ? text : WHOLE_PLANET, ',', false, edges, EDGES) != EDGES ||
        !(-90 <= edges[SOUTH] && edges[SOUTH] <= edges[NORTH] && edges[NORTH] <= 90) ||
        !is_longitude(edges[WEST]) || !is_longitude(edges[EAST]))
        return FAIL(why, "--region: must be SOUTH,WEST,NORTH,EAST in degrees, such as 45,5,48,11");
    double span = edges[EAST] - edges[WEST];
    what->area = (lat_lon_box){.mapping = ground->shape.mapping,
                               .south = edges[SOUTH],
                               .west = edges[WEST],
                               .north = edges[NORTH],
                               .span = span < 0 ? span - 360 * floor(span / 360) : span};
    return true;
}

static bool read_shard(const char *text, bake_context *context, problem *why) {
    double parts[2];
    if (read_numbers(text ? text : "1/1", '/', true, parts, 2) != 2 || parts[0] < 1 ||
        parts[0] > parts[1] || parts[1] > INT_MAX)
        return FAIL(why, "--shard: must be I/N, with I from 1 to N");
    context->shard = (int)parts[0] - 1;
    context->shards = (int)parts[1];
    return true;
}

static bool bake_into_folder(const arguments *given, bake_selection what, bake_context context,
                             problem *why) {
    output_folder folder;
    bake_plan plan = {};
    context.folder = &folder;
    if (!folder_init(&folder, given->flags[FLAG_OUTPUT], context.served->definition, what.query,
                     why) ||
        (selection_is_tileset(&what) && !folder_check_top_tileset(&folder, why)) ||
        !plan_add(&plan, what, &context, why) || !check_space_in_folder(&plan, &context, why))
        return false;
    if (given->flags[FLAG_DRY_RUN])
        return true;
    folder_remove_partial_files(&folder);
    return plan_run(&plan, &context, why);
}

// The cache's file is opened only after the estimate, whose samples go through a store that has no
// file. So a dry run writes nothing.
static bool bake_into_cache(const arguments *given, bake_selection what, bake_context context,
                            problem *why) {
    store_options cache;
    bake_plan plan = {};
    if (!store_options_of(context.service->settings, &cache, why) ||
        !plan_add(&plan, what, &context, why) ||
        (!given->flags[FLAG_TILES] && !plan_add_for_own_clients(&plan, what, &context, why)) ||
        !check_space_in_cache(&plan, &context, cache, why))
        return false;
    if (given->flags[FLAG_DRY_RUN])
        return true;
    service cached = *context.service;
    cached.store = store_open((store_options){.path = cache.path,
                                              .disk_limit = cache.disk_limit,
                                              .workers = cache.workers,
                                              .max_queue = INT_MAX,
                                              .patient = true},
                              why);
    context.service = &cached;
    bool baked = cached.store && plan_run(&plan, &context, why);
    if (cached.store)
        store_close(cached.store);
    return baked;
}

static bool bake(const arguments *given, bake_context context, problem *why) {
    const char *const *flags = given->flags;
    const terrain_definition *ground = &context.served->definition->ground;
    bake_selection what;
    if (!read_kind(flags[FLAG_TILES] ? flags[FLAG_TILES] : "tileset", &what, why) ||
        !read_levels(flags[FLAG_LEVELS], ground, &what, why) ||
        !read_region(flags[FLAG_REGION], ground, &what, why) ||
        !read_shard(flags[FLAG_SHARD], &context, why))
        return false;
    return flags[FLAG_OUTPUT] ? bake_into_folder(given, what, context, why)
                              : bake_into_cache(given, what, context, why);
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
    bool baked = served && bake(given, (bake_context){.service = &daemon, .served = served}, why);
    served_planet_release(served);
    service_close(&daemon);
    return baked;
}
