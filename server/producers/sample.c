// The ground at one point, or at many.
#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/json.h"
#include "server/producers/producers.h"
#include "server/producers/query.h"
#include "server/terrain/climate/climate.h"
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
    json_string(out, "biome", "%s",
                biome_names[biome_at(found.height, found.water, ground->sea_level,
                                     (float)temperature, (float)moisture)]);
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

// Caves may open the ground to the sea where its heights alone are dry.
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
    json_open(out, NULL, '{');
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
    probe *probes; // they follow the points in memory
    struct {
        pd_vec3 direction;
        contact found;
        double top;
    } points[];
} survey;

static const setting body_keys[] = {{"points", SETTING_OTHER}, {"positions", SETTING_OTHER}, {0}};

static bool read_point(const cJSON *item, bool is_position, pd_shape shape, pd_vec3 *direction,
                       problem *why) {
    double v[3];
    if (is_position) {
        if (!query_numbers(item, 3, v) || !(v[0] || v[1] || v[2]))
            return reader_refuse("", "[x, y, z] in metres, away from the planet's centre", item,
                                 why);
        *direction = pd_position_to_geodetic(shape, (pd_vec3){v[0], v[1], v[2]}).direction;
        return true;
    }
    if (!query_numbers(item, 2, v) || fabs(v[0]) > 90 || v[1] < -180 || v[1] > 360)
        return reader_refuse("", "[lat, lon], from -90 to 90 and from -180 to 360", item, why);
    *direction = pd_lat_lon_to_direction((pd_lat_lon){v[0], v[1]});
    return true;
}

static bool begin_survey(resource *r, problem *why) {
    int level;
    cJSON *root = query_level(r, &level, why)
                      ? query_body(r, body_keys, MAX_POINTS, VALUES_PER_POINT, why)
                      : NULL;
    if (!root)
        return false;
    const cJSON *list = root->child;
    survey *s = r->progress = allocate(sizeof *s + (size_t)cJSON_GetArraySize(list) *
                                                       (sizeof *s->points + sizeof(probe)));
    s->world = r->world;
    s->depth = level + PD_TILE_DEPTH;
    bool positions = reader_member(root, "positions"), read = true;
    for (const cJSON *item = list->child; item && read; item = item->next, s->count++)
        read = read_point(item, positions, s->world->ground.shape, &s->points[s->count].direction,
                          why) ||
               FAIL_WITHIN(why, "%s[%d]: ", list->string, s->count);
    cJSON_Delete(root);
    s->probes = (probe *)(s->points + s->count);
    for (int k = 0; read && k < s->count; k++)
        s->probes[k] =
            probe_locate(s->world->ground.shape.mapping, s->points[k].direction, s->depth, k);
    probe_sort(s->probes, read ? s->count : 0);
    return read;
}

static void touch_ground(window area, const probe *group, int count, void *context) {
    survey *s = context;
    heightfield samples = synthesise(&s->world->ground, area, WANT_WATER, s->scratch);
    for (const probe *p = group; p < group + count; p++)
        s->points[p->index].found =
            probe_contact(&s->world->ground, &samples, p, s->points[p->index].direction);
}

static void write_survey(const survey *s, buffer *out) {
    static const char *const keys[] = {"heights", "water_heights", "normals", "positions"};
    json_open(out, NULL, '{');
    for (int key = 0; key < COUNT_OF(keys); key++) {
        json_open(out, keys[key], '[');
        for (int k = 0; k < s->count; k++) {
            const contact *c = &s->points[k].found;
            if (key < 2)
                json_decimal(out, NULL, key == 0 ? c->height : c->water);
            else
                json_decimal_vec3(out, NULL, key == 2 ? c->normal : c->position);
        }
        json_close(out, ']');
    }
    if (s->world->caves) {
        json_open(out, "tops", '[');
        for (int k = 0; k < s->count; k++)
            json_decimal(out, NULL, s->points[k].top);
        json_close(out, ']');
    }
    buffer_text(out, "}\n");
}

produce_result produce_samples(resource *r, arena *scratch, buffer *out, problem *why) {
    if (!r->progress && !begin_survey(r, why))
        return PRODUCE_FAILED;
    survey *s = r->progress;
    s->scratch = scratch;
    double end = pd_seconds() + QUERY_SLICE;
    while (s->done < s->count) {
        if (pd_seconds() > end)
            return PRODUCE_MORE;
        int count = (int)fmin(POINTS_PER_STEP, s->count - s->done);
        probe_groups(s->probes + s->done, count, touch_ground, s, scratch);
        s->done += count;
    }
    for (; s->world->caves && s->tops_done < s->count; s->tops_done++) {
        if (pd_seconds() > end)
            return PRODUCE_MORE;
        s->points[s->tops_done].top =
            find_top(s->world, s->depth - PD_TILE_DEPTH, s->points[s->tops_done].direction,
                     &s->points[s->tops_done].found, scratch);
    }
    write_survey(s, out);
    return PRODUCE_DONE;
}
