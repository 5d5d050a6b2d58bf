// planet-fly: flies from orbit to the ground with the client library, and reports what it took.
#include "client-example/fly/view_obj.h"
#include "common/clock.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: planet-fly [URL] [options]\n"
    "Flies from orbit to the ground over a planet, and prints tiles, bytes and time.\n"
    "URL defaults to http://127.0.0.1:8080/v1/planets/terra.\n"
    "\n"
    "  --lat DEGREES, --lon DEGREES  where to land (35.26, 45: a corner of the cube)\n"
    "  --alt METRES       the final height above the ground (2)\n"
    "  --seconds N        how long the descent takes; 0 starts on the ground (3)\n"
    "  --error PIXELS     the most that the spacing of samples may span at 1080p (4)\n"
    "  --memory-mb N      for tiles (256)\n"
    "  --timeout SECONDS  give up after the server has failed for this long (10)\n"
    "  --batch            fetch by POST batch instead of by GET\n"
    "  --key KEY          if the daemon has keys\n"
    "  --obj FILE         write the final view as one watertight mesh\n"
    "  --cells N          along a tile's side in that mesh: 4, 8, ... 256 (16)\n";

enum {
    LAT,
    LON,
    ALT,
    SECONDS,
    ERROR,
    MEMORY,
    TIMEOUT,
    CELLS,
    NUMBERS,
    BATCH = NUMBERS,
    OBJ,
    KEY,
    HELP
};
enum { EXIT_USAGE = 2, FRAME_MILLISECONDS = 16 };

#define ORBIT_IN_RADII 2.0
#define FINAL_PITCH (-15.0)

static const struct {
    const char *name;
    double initial, min, max;
} numbers[NUMBERS] = {
    {"lat", 35.26439, -90, 90}, {"lon", 45, -180, 360},          {"alt", 2, 0.01, 1e10},
    {"seconds", 3, 0, 86400},   {"error", 4, 0.1, 1000},         {"memory-mb", 256, 2, 1 << 20},
    {"timeout", 10, 0, 86400},  {"cells", 16, 4, PD_TILE_CELLS},
};

typedef struct {
    double number[NUMBERS];
    const char *url, *obj, *key;
    bool batch;
} plan;

static bool read_number(int which, const char *text, plan *p) {
    char *end;
    double value = p->number[which] = strtod(text, &end);
    if (end > text && !*end && value >= numbers[which].min && value <= numbers[which].max &&
        (which != CELLS || value == ldexp(1, ilogb(value))))
        return true;
    fprintf(stderr, "planet-fly: --%s must be a %s from %g to %g\n", numbers[which].name,
            which == CELLS ? "power of two" : "number", numbers[which].min, numbers[which].max);
    return false;
}

static bool read_plan(int count, char **words, plan *p) {
    struct option options[HELP + 2] = {[BATCH] = {"batch", no_argument, NULL, BATCH},
                                       [OBJ] = {"obj", required_argument, NULL, OBJ},
                                       [KEY] = {"key", required_argument, NULL, KEY},
                                       [HELP] = {"help", no_argument, NULL, HELP}};
    for (int k = 0; k < NUMBERS; k++) {
        options[k] = (struct option){numbers[k].name, required_argument, NULL, k};
        p->number[k] = numbers[k].initial;
    }
    for (int code; (code = getopt_long(count, words, "", options, NULL)) != -1;) {
        if (code == HELP)
            exit(fputs(help, stdout) < 0);
        if (code > HELP || (code < NUMBERS && !read_number(code, optarg, p)))
            return false;
        p->batch |= code == BATCH;
        p->key = code == KEY ? optarg : p->key;
        p->obj = code == OBJ ? optarg : p->obj;
    }
    p->url = optind < count ? words[optind++] : "http://127.0.0.1:8080/v1/planets/terra";
    if (optind < count)
        fprintf(stderr, "planet-fly: unexpected argument \"%s\"\n", words[optind]);
    return optind == count;
}

// The nearest sample of the tile that is shown under a direction, and that tile's level.
static double ground_under(const pd_frame *frame, pd_vec3 direction, int *level) {
    pd_face_point point = pd_direction_to_face(frame->manifest->shape.mapping, direction);
    for (int k = 0; k < frame->tile_count; k++) {
        const pd_heights *heights = frame->tiles[k].heights;
        if (!pd_tile_equal(pd_face_to_tile(point, heights->tile.level), heights->tile))
            continue;
        *level = heights->tile.level;
        pd_face_point corner = pd_tile_to_face(heights->tile, 0, 0);
        double scale = ldexp(PD_TILE_CELLS / 2.0, *level);
        return pd_heights_at(heights, (int)lround((point.u - corner.u) * scale),
                             (int)lround((corner.v - point.v) * scale));
    }
    *level = 0;
    return frame->manifest->max_height;
}

// The altitude falls by the same factor each second, while the camera lifts to the horizon.
static pd_view view_at(const plan *p, const pd_frame *frame, double progress, int *level) {
    pd_shape shape = frame->manifest->shape;
    pd_lat_lon place = {p->number[LAT], p->number[LON]};
    pd_vec3 up = pd_lat_lon_to_direction(place);
    double altitude =
        pow(ORBIT_IN_RADII * shape.radius, 1 - progress) * pow(p->number[ALT], progress);
    pd_view view = {
        .position = pd_geodetic_to_position(shape, up, ground_under(frame, up, level) + altitude),
        .fov = 60,
        .aspect = 16.0 / 9,
        .pixels = 1080,
        .error = p->number[ERROR]};
    double lift = fmax(0, 1 - 10 * altitude / shape.radius);
    pd_view_aim(&view, place, 0, -90 + (90 + FINAL_PITCH) * lift);
    return view;
}

// Returns false once the server has been failing for too long.
static bool watch_server(const plan *p, const pd_frame *frame, double *failing_since) {
    if (frame->error && isnan(*failing_since))
        fprintf(stderr, "planet-fly: %s: %s; trying again\n", p->url, frame->error);
    *failing_since = frame->error ? fmin(*failing_since, pd_seconds()) : NAN;
    return !(pd_seconds() - *failing_since > p->number[TIMEOUT]);
}

// Flies until the camera has landed, and has stayed put with all the detail that it wants.
static const pd_frame *fly(const plan *p, pd_client *client, pd_view *view) {
    const pd_frame *frame = pd_client_poll(client, NULL);
    double start = pd_seconds(), failing_since = NAN;
    for (int level = 0, reported = -1; watch_server(p, frame, &failing_since);) {
        double progress = fmin(1, (pd_seconds() - start) / p->number[SECONDS]);
        pd_vec3 before = view->position;
        if (frame->manifest)
            *view = view_at(p, frame, progress, &level);
        if (progress == 1 && frame->complete && pd_distance(before, view->position) == 0) {
            printf(
                "full detail after %.3f s at level %d of version %s: %d tiles shown, %d in memory, "
                "%ld loaded, %ld requests, %ld cancelled, %zu bytes\n",
                pd_seconds() - start, level, frame->manifest->version, frame->tile_count,
                frame->resident, frame->loaded, frame->requests, frame->cancelled, frame->bytes);
            return frame;
        }
        if (level > reported && frame->tile_count > 0)
            printf("%7.3f s  level %2d  %4d tiles  %9zu bytes\n", pd_seconds() - start,
                   reported = level, frame->tile_count, frame->bytes);
        if (progress < 1 || !frame->complete)
            pd_client_wait(client, FRAME_MILLISECONDS);
        frame = pd_client_poll(client, frame->manifest ? view : NULL);
    }
    fprintf(stderr, "planet-fly: giving up: %s\n", frame->error);
    return NULL;
}

int main(int count, char **words) {
    plan p = {0};
    if (!read_plan(count, words, &p))
        return EXIT_USAGE;
    setvbuf(stdout, NULL, _IOLBF, 0);
    pd_client *client =
        pd_client_open((pd_client_options){p.url, (int)p.number[MEMORY], p.batch, p.key});
    if (!client) {
        fputs("planet-fly: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    pd_view view = {0};
    const pd_frame *frame = fly(&p, client, &view);
    bool done = frame && (!p.obj || write_view_obj(p.obj, client, frame, (int)p.number[CELLS],
                                                   view.position));
    if (frame && !done)
        fprintf(stderr, "planet-fly: cannot write %s: %s\n", p.obj, strerror(errno));
    pd_client_close(client);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
