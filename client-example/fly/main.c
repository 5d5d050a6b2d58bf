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

// The options. Those before NUMBERS take a number.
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

constexpr double START_ALTITUDE_RADII = 2.0;
constexpr double START_PITCH_DEGREES = -90.0;
constexpr double FINAL_PITCH_DEGREES = -15.0;
constexpr double FOV_DEGREES = 60.0;
constexpr double VIEW_WIDTH_PIXELS = 1920.0;
constexpr double VIEW_HEIGHT_PIXELS = 1080.0;

// The camera starts to pitch up at an altitude of the radius divided by this.
constexpr double PITCH_UP_DIVISOR = 10.0;

static const struct {
    const char *name;
    double initial, min, max;
} numbers[NUMBERS] = {
    [LAT] = {.name = "lat", .initial = 35.26439, .min = -90, .max = 90},
    [LON] = {.name = "lon", .initial = 45, .min = -180, .max = 360},
    [ALT] = {.name = "alt", .initial = 2, .min = 0.01, .max = 1e10},
    [SECONDS] = {.name = "seconds", .initial = 3, .min = 0, .max = 86400},
    [ERROR] = {.name = "error", .initial = 4, .min = 0.1, .max = 1000},
    [MEMORY] = {.name = "memory-mb", .initial = 256, .min = 2, .max = 1 << 20},
    [TIMEOUT] = {.name = "timeout", .initial = 10, .min = 0, .max = 86400},
    [CELLS] = {.name = "cells", .initial = 16, .min = 4, .max = PD_TILE_CELLS},
};

typedef struct {
    double number[NUMBERS];
    const char *url, *obj, *key;
    bool batch;
} settings;

static bool parse_number(int which, const char *text, settings *s) {
    char *end;
    double value = s->number[which] = strtod(text, &end);
    if (end > text && !*end && value >= numbers[which].min && value <= numbers[which].max &&
        (which != CELLS || value == ldexp(1, ilogb(value))))
        return true;
    fprintf(stderr, "planet-fly: --%s must be a %s from %g to %g\n", numbers[which].name,
            which == CELLS ? "power of two" : "number", numbers[which].min, numbers[which].max);
    return false;
}

static bool parse_arguments(int argc, char **argv, settings *s) {
    struct option long_options[HELP + 2] = {
        [BATCH] = {.name = "batch", .has_arg = no_argument, .val = BATCH},
        [OBJ] = {.name = "obj", .has_arg = required_argument, .val = OBJ},
        [KEY] = {.name = "key", .has_arg = required_argument, .val = KEY},
        [HELP] = {.name = "help", .has_arg = no_argument, .val = HELP}};
    for (int k = 0; k < NUMBERS; k++) {
        long_options[k] =
            (struct option){.name = numbers[k].name, .has_arg = required_argument, .val = k};
        s->number[k] = numbers[k].initial;
    }
    for (int code; (code = getopt_long(argc, argv, "", long_options, nullptr)) != -1;) {
        if (code == HELP)
            exit(fputs(help, stdout) < 0);
        if (code > HELP || (code < NUMBERS && !parse_number(code, optarg, s)))
            return false;
        s->batch |= code == BATCH;
        s->key = code == KEY ? optarg : s->key;
        s->obj = code == OBJ ? optarg : s->obj;
    }
    s->url = optind < argc ? argv[optind++] : "http://127.0.0.1:8080/v1/planets/terra";
    if (optind < argc)
        fprintf(stderr, "planet-fly: unexpected argument \"%s\"\n", argv[optind]);
    return optind == argc;
}

// The height of the nearest sample in the shown tile under a direction. Sets `level` to that
// tile's.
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

// The altitude falls by the same factor each second, while the camera pitches up to the horizon.
static pd_view view_at(const settings *s, const pd_frame *frame, double progress, int *level) {
    pd_shape shape = frame->manifest->shape;
    pd_lat_lon place = {.lat = s->number[LAT], .lon = s->number[LON]};
    pd_vec3 up = pd_lat_lon_to_direction(place);
    double altitude =
        pow(START_ALTITUDE_RADII * shape.radius, 1 - progress) * pow(s->number[ALT], progress);
    pd_view view = {
        .position = pd_geodetic_to_position(shape, up, ground_under(frame, up, level) + altitude),
        .fov = FOV_DEGREES,
        .aspect = VIEW_WIDTH_PIXELS / VIEW_HEIGHT_PIXELS,
        .pixels = VIEW_HEIGHT_PIXELS,
        .error = s->number[ERROR]};
    double pitched_up = fmax(0, 1 - PITCH_UP_DIVISOR * altitude / shape.radius);
    pd_view_aim(&view, place, 0,
                START_PITCH_DEGREES + (FINAL_PITCH_DEGREES - START_PITCH_DEGREES) * pitched_up);
    return view;
}

// Returns false once the server has been failing for too long.
static bool keep_trying(const settings *s, const pd_frame *frame, double *failing_since) {
    if (frame->error && isnan(*failing_since))
        fprintf(stderr, "planet-fly: %s: %s; trying again\n", s->url, frame->error);
    *failing_since = frame->error ? fmin(*failing_since, pd_seconds()) : NAN;
    return !(pd_seconds() - *failing_since > s->number[TIMEOUT]);
}

// Flies until the camera has landed, and has stayed put with all the detail that it wants.
static const pd_frame *fly(const settings *s, pd_client *client, pd_view *view) {
    const pd_frame *frame = pd_client_poll(client, nullptr);
    double start = pd_seconds(), failing_since = NAN;
    for (int level = 0, reported = -1; keep_trying(s, frame, &failing_since);) {
        double progress = fmin(1, (pd_seconds() - start) / s->number[SECONDS]);
        pd_vec3 before = view->position;
        if (frame->manifest)
            *view = view_at(s, frame, progress, &level);
        if (progress == 1 && frame->complete && pd_distance(before, view->position) == 0) {
            printf(
                "full detail after %.3f s at level %d of version %s: %d tiles shown, %d in memory, "
                "%ld loaded, %ld requests, %ld cancelled, %zu bytes\n",
                pd_seconds() - start, level, frame->manifest->version, frame->tile_count,
                frame->resident, frame->loaded, frame->requests, frame->cancelled, frame->bytes);
            return frame;
        }
        if (level > reported && frame->tile_count > 0) {
            printf("%7.3f s  level %2d  %4d tiles  %9zu bytes\n", pd_seconds() - start, level,
                   frame->tile_count, frame->bytes);
            reported = level;
        }
        if (progress < 1 || !frame->complete)
            pd_client_wait(client, FRAME_MILLISECONDS);
        frame = pd_client_poll(client, frame->manifest ? view : nullptr);
    }
    fprintf(stderr, "planet-fly: giving up: %s\n", frame->error);
    return nullptr;
}

int main(int argc, char **argv) {
    settings s = {};
    if (!parse_arguments(argc, argv, &s))
        return EXIT_USAGE;
    setvbuf(stdout, nullptr, _IOLBF, 0);
    pd_client *client = pd_client_open((pd_client_options){
        .url = s.url, .memory_mb = (int)s.number[MEMORY], .batch = s.batch, .key = s.key});
    if (!client) {
        fputs("planet-fly: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    pd_view view = {};
    const pd_frame *frame = fly(&s, client, &view);
    bool done = frame && (!s.obj || write_view_obj(s.obj, client, frame, (int)s.number[CELLS],
                                                   view.position));
    if (frame && !done)
        fprintf(stderr, "planet-fly: cannot write %s: %s\n", s.obj, strerror(errno));
    pd_client_close(client);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
