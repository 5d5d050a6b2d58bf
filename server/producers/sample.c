// Answers GET and POST sample: the ground at one point, or at each of a list.
#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/integers.h"
#include "server/base/json_writer.h"
#include "server/producers/parameter_defaults.h"
#include "server/producers/request_body.h"
#include "server/producers/route_handlers.h"
#include "server/terrain/climate/biomes.h"
#include "server/terrain/core/probe.h"
#include "server/terrain/query/raycast.h"

enum { MAX_POINTS = 100000, VALUES_PER_POINT = 4, POINTS_PER_STEP = 512 };

static void write_attributes(const terrain *ground, const heightfield *samples, const probe *p,
                             contact found, buffer *out) {
    facet f = probe_facet(p);
    double temperature = 0, moisture = 0;
    for (int k = 0; k < 3; k++) {
        int index = heightfield_index(samples, f.corners[k].i, f.corners[k].j);
        temperature += f.weights[k] * samples->about.temperature[index];
        moisture += f.weights[k] * samples->about.moisture[index];
    }
    json_text(out, "biome",
              biome_names[biome_at(found.height, found.water, ground->sea_level, (float)temperature,
                                   (float)moisture)]);
    json_raw(out, "temperature", "%.2f", temperature);
    json_raw(out, "moisture", "%.3f", moisture);
}

static void write_address(const probe *p, int level, buffer *out) {
    pd_tile tile = {p->cell.face, level, (int)(p->cell.i / PD_TILE_CELLS),
                    (int)(p->cell.j / PD_TILE_CELLS)};
    json_string(out, "tile", PD_TILE_FORMAT, PD_TILE_FIELDS(tile));
    json_decimal(out, "column", (double)(p->cell.i % PD_TILE_CELLS) + p->right);
    json_decimal(out, "row", (double)(p->cell.j % PD_TILE_CELLS) + p->down);
}

// Returns the height of the topmost rock on a planet with caves. A cave mouth may lie below sea
// level where the heightfield is dry, and then the point gets the sea's level as its water.
static double find_top(const planet *world, int level, pd_vec3 direction, contact *found,
                       arena *scratch) {
    double top = fmax(raycast_top(world->caves, level, direction, scratch), world->min_height);
    if (isnan(found->water) && top < world->ground.sea_level)
        found->water = world->ground.sea_level;
    return top;
}

produce_result produce_sample(resource *r, arena *scratch, buffer *out, problem *why) {
    int level;
    if (!query_level(r, &level, why))
        return PRODUCE_FAILED;
    const terrain *ground = &r->world->ground;
    pd_vec3 direction = pd_lat_lon_to_direction((pd_lat_lon){r->query.lat, r->query.lon});
    probe p = probe_locate(ground->shape.mapping, direction, level + PD_TILE_DEPTH, 0);
    heightfield samples = synthesise(ground, probe_window(&p), WANT_LOOK, scratch);
    contact found = probe_contact(ground, &samples, &p, direction);

    double top = r->world->caves ? find_top(r->world, level, direction, &found, scratch) : NAN;
    json_open(out, nullptr, '{');
    json_decimal(out, "height", found.height);
    json_decimal(out, "water_height", found.water);
    if (r->world->caves)
        json_decimal(out, "top", top);
    json_decimal_vec3(out, "normal", found.normal);
    json_decimal_vec3(out, "position", found.position);
    write_address(&p, level, out);
    write_attributes(ground, &samples, &p, found, out);
    buffer_text(out, "}\n");
    return PRODUCE_DONE;
}

typedef struct {
    const planet *world;
    arena *scratch; // of the slice that is running
    int depth, count, done, tops_done;
    probe *probes; // stored after the points, in the same allocation
    struct {
        pd_vec3 direction;
        contact found;
        double top;
    } points[];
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

static void sample_group(window area, const probe *group, int count, void *context) {
    point_batch *batch = context;
    heightfield samples = synthesise(&batch->world->ground, area, WANT_WATER, batch->scratch);
    for (const probe *p = group; p < group + count; p++)
        batch->points[p->index].found =
            probe_contact(&batch->world->ground, &samples, p, batch->points[p->index].direction);
}

// Returns false if the time `end` comes before the last point is done.
static bool find_tops(point_batch *batch, double end) {
    for (; batch->tops_done < batch->count; batch->tops_done++) {
        if (pd_seconds() > end)
            return false;
        int k = batch->tops_done;
        batch->points[k].top =
            find_top(batch->world, batch->depth - PD_TILE_DEPTH, batch->points[k].direction,
                     &batch->points[k].found, batch->scratch);
    }
    return true;
}

static void write_batch(const point_batch *batch, buffer *out) {
    enum { HEIGHTS, WATER_HEIGHTS, NORMALS, POSITIONS };
    static const char *const keys[] = {"heights", "water_heights", "normals", "positions"};
    json_open(out, nullptr, '{');
    for (int key = 0; key < COUNT_OF(keys); key++) {
        json_open(out, keys[key], '[');
        for (int k = 0; k < batch->count; k++) {
            const contact *c = &batch->points[k].found;
            if (key == HEIGHTS || key == WATER_HEIGHTS)
                json_decimal(out, nullptr, key == HEIGHTS ? c->height : c->water);
            else
                json_decimal_vec3(out, nullptr, key == NORMALS ? c->normal : c->position);
        }
        json_close(out, ']');
    }
    if (batch->world->caves) {
        json_open(out, "tops", '[');
        for (int k = 0; k < batch->count; k++)
            json_decimal(out, nullptr, batch->points[k].top);
        json_close(out, ']');
    }
    buffer_text(out, "}\n");
}

produce_result produce_samples(resource *r, arena *scratch, buffer *out, problem *why) {
    if (!r->progress && !begin_batch(r, why))
        return PRODUCE_FAILED;
    point_batch *batch = r->progress;
    batch->scratch = scratch;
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
