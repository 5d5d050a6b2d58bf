// The regions and the rivers, as GeoJSON. Both are written in slices.
#include "server/terrain/climate/geography.h"
#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/json.h"
#include "server/encode/geojson.h"
#include "server/producers/producers.h"
#include "server/producers/query.h"
#include "server/terrain/climate/climate.h"
#include "server/terrain/water/river_centreline.h"

enum { MAX_REGIONS = 250000, MAX_REACHES = 100000, VERTICES_PER_REACH = 6, BISECTIONS = 30 };

typedef void feature_writer(const planet *world, int index, arena *scratch, buffer *out);

// `count` is negative if the planet has none of them.
static produce_result write_collection(resource *r, const char *what, int count, int limit,
                                       feature_writer *write, arena *scratch, buffer *out,
                                       problem *why) {
    if (count < 0 || count > limit) {
        if (count < 0)
            problem_set(why, STATUS_NOT_FOUND, "%s has no layer that makes %s", r->definition->id,
                        what);
        else
            problem_set(why, STATUS_MALFORMED, "%s has %d %s, and GeoJSON is made of at most %d",
                        r->definition->id, count, what, limit);
        return PRODUCE_FAILED;
    }
    if (!r->progress) {
        r->progress = ALLOCATE(int, 1);
        buffer_text(out, "{\"type\":\"FeatureCollection\",\"features\":[");
    }
    int *done = r->progress;
    for (double end = pd_seconds() + QUERY_SLICE; *done < count; ++*done) {
        if (pd_seconds() > end)
            return PRODUCE_MORE;
        write(r->world, *done, scratch, out);
        arena_rewind(scratch, 0);
    }
    buffer_text(out, "]}\n");
    return PRODUCE_DONE;
}

static void write_region(const planet *world, int r, arena *scratch, buffer *out) {
    const terrain *ground = &world->ground;
    const regions *graph = world->regions;
    double height = world->geography->height[r],
           above = isnan(ground->sea_level) ? height : height - ground->sea_level;
    float temperature = climate_temperature((float)graph->sites[r].z, (float)above);
    json_raw(out, NULL, "{\"type\":\"Feature\",\"id\":%d,\"properties\":{", r);
    json_decimal(out, "plate", world->plates ? (double)world->plates[r] : NAN);
    json_raw(out, "height", "%.1f,\"biome\":\"%s\"}", height,
             biome_names[biome_at(height, ground->sea_level, ground->sea_level, temperature,
                                  world->geography->moisture[r])]);
    int count = graph->first[r + 1] - graph->first[r];
    pd_vec3 *ring = ARENA_ARRAY(scratch, pd_vec3, count);
    for (int k = 0; k < count; k++)
        ring[k] = regions_corner(graph, r, graph->first[r] + k);
    geojson_polygon(out, ring, count);
    json_close(out, '}');
}

produce_result produce_regions(resource *r, arena *scratch, buffer *out, problem *why) {
    const regions *graph = r->world->regions;
    return write_collection(r, "regions", graph ? graph->count : -1, MAX_REGIONS, write_region,
                            scratch, out, why);
}

// A river's line, as far as it has been written.
typedef struct {
    const planet *world;
    arena *scratch;
    buffer *out;
    int source;
    const reach *mouth;
    int part, vertices;
    size_t start; // of this part's feature
    pd_lat_lon last;
} tracing;

static void end_part(tracing *t) {
    if (t->vertices < 2)
        t->out->size = t->start;
    else
        buffer_text(t->out, "]}}");
    t->part += t->vertices >= 2;
    t->vertices = 0;
    t->start = t->out->size;
}

static void add_vertex(tracing *t, pd_lat_lon place) {
    const reach *below =
        t->mouth->downstream < 0 ? NULL : &t->world->rivers->reaches[t->mouth->downstream];
    if (t->vertices++ == 0) {
        json_raw(t->out, NULL,
                 "{\"type\":\"Feature\",\"properties\":{\"river\":%d,\"part\":%d,\"flow\":%.4g,"
                 "\"ends\":\"%s\"",
                 t->source, t->part, t->mouth->flow, below ? "river" : "sea");
        json_decimal(t->out, "joins", below ? (double)below->source : NAN);
        buffer_text(t->out, "},\"geometry\":{\"type\":\"LineString\",\"coordinates\":[");
    }
    geojson_position(t->out, t->last = place);
}

// Finds where the channel crosses the antimeridian between two fractions of a reach.
static void cut_line(tracing *t, const reach *r, double before, double after) {
    pd_vec3 direction = {0};
    bool found = true;
    for (int k = 0; found && k < BISECTIONS; k++) {
        double middle = (before + after) / 2;
        found = river_centreline_locate(&t->world->ground, r, middle, &direction, t->scratch);
        *(direction.y * t->last.lon > 0 ? &before : &after) = middle;
    }
    found = found && fabs(direction.y) * t->world->ground.shape.radius < r->half_width[0] / 2;
    pd_lat_lon crossing = {pd_direction_to_lat_lon(direction).lat, copysign(180, t->last.lon)};
    if (found)
        add_vertex(t, crossing);
    end_part(t);
    if (found)
        add_vertex(t, (pd_lat_lon){crossing.lat, -crossing.lon});
}

// A river is the main stem that runs from a source until it meets the sea or a larger river.
static void write_river(const planet *world, int source, arena *scratch, buffer *out) {
    const reach *reaches = world->rivers->reaches;
    if (reaches[source].source != source)
        return;
    tracing t = {.world = world,
                 .scratch = scratch,
                 .out = out,
                 .source = source,
                 .mouth = &reaches[source],
                 .start = out->size};
    while (t.mouth->downstream >= 0 && reaches[t.mouth->downstream].source == source)
        t.mouth = &reaches[t.mouth->downstream];
    for (const reach *r = &reaches[source];; r = &reaches[r->downstream]) {
        for (int k = r == &reaches[source] ? 0 : 1; k <= VERTICES_PER_REACH; k++) {
            pd_vec3 direction;
            if (!river_centreline_locate(&world->ground, r, (double)k / VERTICES_PER_REACH,
                                         &direction, scratch))
                continue;
            pd_lat_lon place = pd_direction_to_lat_lon(direction);
            if (t.vertices > 0 && fabs(place.lon - t.last.lon) > 180)
                cut_line(&t, r, (k - 1.0) / VERTICES_PER_REACH, (double)k / VERTICES_PER_REACH);
            add_vertex(&t, place);
        }
        if (r == t.mouth)
            break;
    }
    end_part(&t);
}

produce_result produce_rivers(resource *r, arena *scratch, buffer *out, problem *why) {
    const river_network *rivers = r->world->rivers;
    return write_collection(r, "river reaches", rivers ? rivers->count : -1, MAX_REACHES,
                            write_river, scratch, out, why);
}
