// Produces a planet's rivers as GeoJSON lines.
#include "server/base/json_writer.h"
#include "server/encode/geojson.h"
#include "server/producers/feature_collection.h"
#include "server/producers/route_handlers.h"

enum { MAX_REACHES = 100000, BISECTIONS = 30 };

// A river that is being written. It is split into parts at the antimeridian, and each is a feature.
typedef struct {
    const planet *world;
    arena *scratch;
    buffer *out;
    int source;
    const reach *mouth;
    int part, vertices;
    size_t start; // where this part's feature starts in `out`
    pd_lat_lon last;
} river_line;

// Writes a part's feature up to its list of coordinates, which it leaves open.
static void open_feature(const river_line *line) {
    buffer *out = line->out;
    const reach *below = line->mouth->downstream < 0
                             ? nullptr
                             : &line->world->rivers->reaches[line->mouth->downstream];
    geojson_open_feature(out);
    json_open(out, "properties", '{');
    json_number(out, "river", line->source);
    json_number(out, "part", line->part);
    json_raw(out, "flow", "%.4g", line->mouth->flow);
    json_text(out, "ends", below ? "river" : "sea");
    json_decimal(out, "joins", below ? (double)below->source : NAN);
    json_close(out, '}');
    geojson_open_line(out);
}

// A part with fewer than two vertices is not a line, so its text is removed.
static void end_part(river_line *line) {
    if (line->vertices < 2) {
        line->out->size = line->start;
    } else {
        geojson_close_line(line->out);
        json_close(line->out, '}');
        line->part++;
    }
    line->vertices = 0;
    line->start = line->out->size;
}

static void add_vertex(river_line *line, pd_lat_lon place) {
    if (line->vertices++ == 0)
        open_feature(line);
    geojson_position(line->out, place);
    line->last = place;
}

// Bisects between two fractions of a reach to find where its channel crosses the antimeridian. The
// part ends there, and the next begins.
static void split_at_antimeridian(river_line *line, const reach *r, double before, double after) {
    pd_vec3 direction = {};
    bool found = true;
    for (int k = 0; k < BISECTIONS; k++) {
        double middle = (before + after) / 2;
        found =
            line->world->rivers->locate(&line->world->ground, r, middle, &direction, line->scratch);
        if (!found)
            break;
        if (direction.y * line->last.lon > 0)
            before = middle;
        else
            after = middle;
    }
    found = found && fabs(direction.y) * line->world->ground.shape.radius < r->half_width[0] / 2;
    pd_lat_lon crossing = {pd_direction_to_lat_lon(direction).lat, copysign(180, line->last.lon)};
    if (found)
        add_vertex(line, crossing);
    end_part(line);
    if (found)
        add_vertex(line, (pd_lat_lon){crossing.lat, -crossing.lon});
}

// A river is the main stem that runs from a source until it meets the sea or a larger river.
static void write_river(const planet *world, int source, arena *scratch, buffer *out) {
    const reach *reaches = world->rivers->reaches;
    if (reaches[source].source != source)
        return;
    int pieces = world->rivers->pieces_per_reach;
    river_line line = {.world = world,
                       .scratch = scratch,
                       .out = out,
                       .source = source,
                       .mouth = &reaches[source],
                       .start = out->size};
    while (line.mouth->downstream >= 0 && reaches[line.mouth->downstream].source == source)
        line.mouth = &reaches[line.mouth->downstream];
    for (const reach *r = &reaches[source];; r = &reaches[r->downstream]) {
        for (int k = r == &reaches[source] ? 0 : 1; k <= pieces; k++) {
            pd_vec3 direction;
            if (!world->rivers->locate(&world->ground, r, (double)k / pieces, &direction, scratch))
                continue;
            pd_lat_lon place = pd_direction_to_lat_lon(direction);
            if (line.vertices > 0 && fabs(place.lon - line.last.lon) > 180)
                split_at_antimeridian(&line, r, (k - 1.0) / pieces, (double)k / pieces);
            add_vertex(&line, place);
        }
        if (r == line.mouth)
            break;
    }
    end_part(&line);
}

produce_result produce_rivers(resource *r, arena *scratch, buffer *out, problem *why) {
    const river_network *rivers = r->world->rivers;
    feature_source source = {.items = "river reaches",
                             .count = rivers ? rivers->count : -1,
                             .max_count = MAX_REACHES,
                             .write = write_river};
    return feature_collection_write(r, source, scratch, out, why);
}
