// Answers GET and POST sample: the ground at one point, or at each of a list.
#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/integers.h"
#include "server/base/json_writer.h"
#include "server/producers/parameter_defaults.h"
#include "server/producers/request_body.h"
#include "server/producers/route_handlers.h"
#include "server/terrain/query/ground_cover.h"
#include "server/terrain/query/raycast.h"

#include <stdlib.h>

enum { MAX_POINTS = 100000, VALUES_PER_POINT = 4, POINTS_PER_STEP = 512, CACHED_SIDE = 32 };
// On coarser grids than this, points have too little in common for sharing to pay.
enum { LEAST_SHARED_DEPTH = 16 };

typedef struct {
    pd_vec3 direction;
    contact found;
    ground_cover cover;
    double top; // only on a planet with caves
} point;

// Reads a group of probes from the samples of their window and its border. Each probe's index is
// that of its point.
static void read_ground(const planet *world, heightfield samples, const probe *group, int count,
                        point *points, arena *scratch) {
    surface s = surface_from_samples(&world->ground, samples, scratch);
    material_map map = material_map_make(world, &s, scratch);
    for (const probe *p = group; p < group + count; p++) {
        point *at = &points[p->index];
        at->found = probe_contact(&world->ground, &s.samples, p, at->direction);
        at->cover = ground_cover_at(&s.samples, &map, p);
    }
}

typedef enum {
    HEIGHT,
    WATER_HEIGHT,
    TOP,
    NORMAL,
    POSITION,
    BIOME,
    TEMPERATURE,
    MOISTURE,
    SHARES,
    FIELDS
} field;

// The key of each field for a single point, and that of its array for a list.
static const struct {
    const char *one, *many;
} keys[FIELDS] = {
    [HEIGHT] = {"height", "heights"},
    [WATER_HEIGHT] = {"water_height", "water_heights"},
    [TOP] = {"top", "tops"},
    [NORMAL] = {"normal", "normals"},
    [POSITION] = {"position", "positions"},
    [BIOME] = {"biome", "biomes"},
    [TEMPERATURE] = {"temperature", "temperatures"},
    [MOISTURE] = {"moisture", "moistures"},
    [SHARES] = {"materials", "materials"},
};

static bool has_field(const planet *world, field which) {
    return which != TOP || world->caves;
}

static void write_rounded(buffer *out, const char *key, double value, double steps_per_unit) {
    json_decimal(out, key, round(value * steps_per_unit) / steps_per_unit);
}

static void write_field(const planet *world, const point *at, field which, const char *key,
                        buffer *out) {
    const double steps_per_degree = 100, steps_per_share = 1000;
    switch (which) {
    case HEIGHT:
        json_decimal(out, key, at->found.height);
        break;
    case WATER_HEIGHT:
        json_decimal(out, key, at->found.water);
        break;
    case TOP:
        json_decimal(out, key, at->top);
        break;
    case NORMAL:
        json_decimal_vec3(out, key, at->found.normal);
        break;
    case POSITION:
        json_decimal_vec3(out, key, at->found.position);
        break;
    case BIOME:
        json_text(out, key,
                  biome_names[biome_at(at->found.height, at->found.water, world->ground.sea_level,
                                       (float)at->cover.temperature, (float)at->cover.moisture)]);
        break;
    case TEMPERATURE:
        write_rounded(out, key, at->cover.temperature, steps_per_degree);
        break;
    case MOISTURE:
        write_rounded(out, key, at->cover.moisture, steps_per_share);
        break;
    default:
        json_open(out, key, '[');
        for (material m = MATERIAL_ROCK; m < MATERIALS; m++)
            write_rounded(out, nullptr, at->cover.materials[m], steps_per_share);
        json_close(out, ']');
    }
}

static void write_address(const probe *p, int level, buffer *out) {
    pd_tile tile = {p->cell.face, level, (int)(p->cell.i / PD_TILE_CELLS),
                    (int)(p->cell.j / PD_TILE_CELLS)};
    json_string(out, "tile", PD_TILE_FORMAT, PD_TILE_FIELDS(tile));
    json_decimal(out, "column", (double)(p->cell.i % PD_TILE_CELLS) + p->right);
    json_decimal(out, "row", (double)(p->cell.j % PD_TILE_CELLS) + p->down);
}

// Finds the height of the topmost rock on a planet with caves. A cave mouth may lie below sea level
// where the heightfield is dry, and then the point gets the sea's level as its water.
static void find_top(const planet *world, int level, point *at, arena *scratch) {
    at->top = fmax(raycast_top(world->caves, level, at->direction, scratch), world->min_height);
    if (isnan(at->found.water) && at->top < world->ground.sea_level)
        at->found.water = world->ground.sea_level;
}

produce_result produce_sample(resource *r, arena *scratch, buffer *out, problem *why) {
    int level;
    if (!query_level(r, &level, why))
        return PRODUCE_FAILED;
    const terrain *ground = &r->world->ground;
    point at = {.direction = pd_lat_lon_to_direction((pd_lat_lon){r->query.lat, r->query.lon})};
    probe p = probe_locate(ground->shape.mapping, at.direction, level + PD_TILE_DEPTH, 0);
    heightfield samples = synthesise(ground, window_grow(probe_window(&p), 1), WANT_LOOK, scratch);
    read_ground(r->world, samples, &p, 1, &at, scratch);
    if (r->world->caves)
        find_top(r->world, level, &at, scratch);

    json_open(out, nullptr, '{');
    for (field f = HEIGHT; f < FIELDS; f++)
        if (has_field(r->world, f))
            write_field(r->world, &at, f, keys[f].one, out);
    write_address(&p, level, out);
    buffer_text(out, "}\n");
    return PRODUCE_DONE;
}

typedef struct {
    const planet *world;
    arena *scratch;            // of the slice that is running
    ancestor_cache *ancestors; // likewise
    int depth, count, done, tops_done;
    probe *probes; // stored after the points, in the same allocation
    point points[];
} point_batch;

static const setting body_keys[] = {{"points", SETTING_OTHER}, {"positions", SETTING_OTHER}, {0}};

static bool read_point(const cJSON *item, bool is_position, pd_shape shape, pd_vec3 *direction,
                       problem *why) {
    double v[3];
    if (is_position) {
        if (!request_body_numbers(item, 3, v) || !(v[0] || v[1] || v[2]))
            return reader_refuse("", "[x, y, z] in metres, away from the planet's centre", item,
                                 why);
        *direction = pd_position_to_geodetic(shape, (pd_vec3){v[0], v[1], v[2]}).direction;
        return true;
    }
    if (!request_body_numbers(item, 2, v) || fabs(v[0]) > 90 || v[1] < -180 || v[1] > 360)
        return reader_refuse("", "[lat, lon], from -90 to 90 and from -180 to 360", item, why);
    *direction = pd_lat_lon_to_direction((pd_lat_lon){v[0], v[1]});
    return true;
}

static bool read_points(const cJSON *root, point_batch *batch, problem *why) {
    const cJSON *list = root->child;
    bool positions = reader_member(root, "positions");
    for (const cJSON *item = list->child; item; item = item->next, batch->count++)
        if (!read_point(item, positions, batch->world->ground.shape,
                        &batch->points[batch->count].direction, why))
            return FAIL_WITHIN(why, "%s[%d]: ", list->string, batch->count);
    return true;
}

static bool begin_batch(resource *r, problem *why) {
    int level;
    if (!query_level(r, &level, why))
        return false;
    const cJSON *root = request_body_parse(r, body_keys, MAX_POINTS, VALUES_PER_POINT, why);
    if (!root)
        return false;
    point_batch *batch = r->progress =
        allocate(sizeof *batch +
                 (size_t)cJSON_GetArraySize(root->child) * (sizeof *batch->points + sizeof(probe)));
    batch->world = r->world;
    batch->depth = level + PD_TILE_DEPTH;
    if (!read_points(root, batch, why))
        return false;
    batch->probes = (probe *)(batch->points + batch->count);
    for (int k = 0; k < batch->count; k++)
        batch->probes[k] = probe_locate(batch->world->ground.shape.mapping,
                                        batch->points[k].direction, batch->depth, k);
    probe_sort(batch->probes, batch->count);
    return true;
}

// Readies the finest aligned square around a probe that holds the next few too. They are in Z
// order, so those in any such square come one after another.
static void share_ancestors(point_batch *batch, const probe *first) {
    enum { SHARERS = 4, SQUARE = CACHED_SIDE - 4 * MAX_MARGIN };
    if (first + SHARERS > batch->probes + batch->count)
        return;
    pd_grid_point a = first->cell, b = first[SHARERS - 1].cell;
    int up = 1;
    while (((a.i ^ b.i) | (a.j ^ b.j)) >> up >= SQUARE)
        up++;
    if (a.face != b.face || a.depth - up < LEAST_SHARED_DEPTH)
        return;
    window square = {.face = a.face,
                     .depth = a.depth - up,
                     .i = a.i >> up & -SQUARE,
                     .j = a.j >> up & -SQUARE,
                     .columns = SQUARE + 1,
                     .rows = SQUARE + 1};
    ancestor_cache_cover(batch->ancestors, window_grow(square, MAX_MARGIN), GOAL_REFINED);
}

static void sample_group(window area, const probe *group, int count, void *context) {
    point_batch *batch = context;
    window bordered = window_grow(area, 1);
    bool is_small = max_int(bordered.columns, bordered.rows) <= CACHED_SIDE;
    if (is_small)
        share_ancestors(batch, group);
    heightfield samples =
        is_small ? ancestor_cache_finish(batch->ancestors, bordered, GOAL_ROUNDED_WITHOUT_CHANNELS)
                 : synthesise(&batch->world->ground, bordered, WANT_LOOK, batch->scratch);
    read_ground(batch->world, samples, group, count, batch->points, batch->scratch);
}

// Returns false if the time `end` comes before the last point is done.
static bool find_tops(point_batch *batch, double end) {
    for (; batch->tops_done < batch->count; batch->tops_done++) {
        if (pd_seconds() > end)
            return false;
        find_top(batch->world, batch->depth - PD_TILE_DEPTH, &batch->points[batch->tops_done],
                 batch->scratch);
    }
    return true;
}

static void write_batch(const point_batch *batch, buffer *out) {
    json_open(out, nullptr, '{');
    for (field f = HEIGHT; f < FIELDS; f++) {
        if (!has_field(batch->world, f))
            continue;
        json_open(out, keys[f].many, '[');
        for (int k = 0; k < batch->count; k++)
            write_field(batch->world, &batch->points[k], f, nullptr, out);
        json_close(out, ']');
    }
    buffer_text(out, "}\n");
}

produce_result produce_samples(resource *r, arena *scratch, buffer *out, problem *why) {
    if (!r->progress && !begin_batch(r, why))
        return PRODUCE_FAILED;
    point_batch *batch = r->progress;
    batch->scratch = scratch;
    batch->ancestors =
        ancestor_cache_for_points(&batch->world->ground, CACHED_SIDE, WANT_LOOK, scratch);
    double end = pd_seconds() + SLICE_SECONDS;
    while (batch->done < batch->count) {
        if (pd_seconds() > end)
            return PRODUCE_MORE;
        int count = min_int(POINTS_PER_STEP, batch->count - batch->done);
        probe_groups(batch->probes + batch->done, count, sample_group, batch, scratch);
        batch->done += count;
    }
    if (batch->world->caves && !find_tops(batch, end))
        return PRODUCE_MORE;
    write_batch(batch, out);
    return PRODUCE_DONE;
}
