// The `heightmap` layer: real elevations, and the colours that go with them.
#include "server/terrain/layers/heightmap.h"

#include "server/base/alloc.h"
#include "server/base/deterministic_trig.h"
#include "server/terrain/core/terrain.h"

enum { RUN = RASTER_RUN, MAX_SIDE = 1 << 17 };

typedef struct {
    raster_layer plan;
    const heightmap_settings *maps;
} heightmap;

static const char *const raw_formats[] = {"none", "u16le", "u16be", "s16le", "s16be", nullptr};

static const setting setting_table[] = {
    {"path", SETTING_OTHER},
    {SETTING(heightmap_settings, scale, SETTING_NUMBER), UNSET, -MAX_HEIGHT, MAX_HEIGHT, "metres"},
    {SETTING(heightmap_settings, offset, SETTING_NUMBER), UNSET, -1e9, 1e9, "metres"},
    {SETTING(heightmap_settings, no_data, SETTING_NUMBER), UNSET, -1e39, 1e39},
    {SETTING(heightmap_settings, left_longitude, SETTING_NUMBER), UNSET, -360, 360, "degrees"},
    {SETTING(heightmap_settings, raw, SETTING_CHOICE), RAW_NONE, .choices = raw_formats},
    {SETTING(heightmap_settings, width, SETTING_INTEGER), UNSET, 1, MAX_SIDE},
    {SETTING(heightmap_settings, height, SETTING_INTEGER), UNSET, 1, MAX_SIDE},
    {"color", SETTING_OTHER},
    {SETTING(heightmap_settings, color_left_longitude, SETTING_NUMBER), UNSET, -360, 360,
     "degrees"},
    {0},
};

// Finds where directions lie on a map, as fractions of its width and height.
PD_KERNEL(locate,
          (const equirect_raster *map, vectors directions, int count, double *right, double *down),
          (map, directions, count, right, down)) {
    // Angles are in turns. Two whole ones keep `turns` positive, so that a cast rounds it down.
    const double degrees_per_turn = 360, whole_turns = 2, north_pole = 0.25;
    double start = map->left / degrees_per_turn - whole_turns;
    double top = north_pole + map->margin / degrees_per_turn, scale = 0.5 / top;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        pd_vec3 d = vectors_get(directions, k);
        double turns = turns_of(d.x, d.y) - start;
        right[k] = turns - (int32_t)turns;
        double below = (top - turns_of(sqrt(d.x * d.x + d.y * d.y), d.z)) * scale;
        down[k] = below < 0 ? 0 : below > 1 ? 1 : below;
    }
}

static double pole_to_pole(pd_shape shape) {
    return PD_PI * shape.radius;
}

// The level of a pyramid that a depth reads.
static int level_for(const heightmap *h, const pyramid *p, int depth) {
    return pyramid_level(p, pole_to_pole(h->plan.shape) / pd_spacing(h->plan.shape, depth));
}

static void source(const void *layer, int depth, vectors directions, int count, float *heights) {
    const heightmap *h = layer;
    const float_raster *s = &h->maps->relief.levels[level_for(h, &h->maps->relief, depth)];
    double right[RUN], down[RUN];
    locate(&h->maps->elevation, directions, count, right, down);
    for (int k = 0; k < count; k++)
        heights[k] = float_raster_at(s, right[k], down[k]);
}

static interval range_within(const void *layer, int depth, sphere_cap cap) {
    const heightmap *h = layer;
    vectors centre = {&cap.centre.x, &cap.centre.y, &cap.centre.z};
    double right, down;
    locate(&h->maps->elevation, centre, 1, &right, &down);
    double cosine = fmax(-1, 1 - cap.chord * cap.chord / 2), sine = sqrt(1 - cosine * cosine);
    double ring = sqrt(cap.centre.x * cap.centre.x + cap.centre.y * cap.centre.y);
    bool holds_pole = cosine <= 0 || sine >= ring;
    double half_height = 2 * turns_of(cosine, sine);
    double half_width = holds_pole ? 0.5 : turns_of(sqrt(ring * ring - sine * sine), sine);
    raster_box box = {.left = right - half_width,
                      .right = right + half_width,
                      .top = down - half_height,
                      .bottom = down + half_height};
    return range_pyramid_find(&h->maps->ranges, box, level_for(h, &h->maps->relief, depth));
}

// Builds the colour's levels as bytes. It filters one channel at a time, in a pyramid of floats.
static void build_colour_levels(heightmap_settings *h) {
    const float_raster *packed = &h->colour.cells;
    for (int channel = 0; channel < 3; channel++) {
        float_raster plane = float_raster_create(packed->width, packed->height);
        for (ptrdiff_t k = 0; k < float_raster_index(&plane, 0, plane.height); k++)
            plane.values[k] = (float)((uint32_t)packed->values[k] >> 8 * (2 - channel) & 0xff);
        h->colour_levels = pyramid_build(plane, true);
        for (int level = 0; level < h->colour_levels.count; level++) {
            const float_raster *s = &h->colour_levels.levels[level];
            ptrdiff_t count = float_raster_index(s, 0, s->height + 1);
            if (channel == 0)
                h->texels[level] = allocate((size_t)count * sizeof *h->texels[level]);
            for (ptrdiff_t k = 0; k < count; k++)
                h->texels[level][k][channel] = (uint8_t)(s->values[k] + 0.5f);
        }
        pyramid_destroy(&h->colour_levels);
    }
    deallocate(h->colour.cells.values);
    h->colour.cells.values = nullptr;
}

static bool resolve(void *settings, const layer_scope *scope, problem *why) {
    heightmap_settings *h = settings;
    float_raster cells = h->elevation.cells;
    h->elevation.cells.values = nullptr;
    h->relief = pyramid_build(cells, true);
    h->ranges = range_pyramid_build(&h->relief);
    if (h->colour.cells.values)
        build_colour_levels(h);
    return true;
}

static double unresolved(const void *settings, pd_shape shape) {
    return 2 * pole_to_pole(shape) / ((const heightmap_settings *)settings)->elevation.cells.height;
}

static void prepare(void *layer, const void *settings, const layer_context *context) {
    heightmap *h = layer;
    h->maps = settings;
    h->plan = raster_layer_begin(source, range_within, context);
    raster_layer_include(&h->plan, &h->maps->relief, pole_to_pole(h->plan.shape));
}

// Dyes some samples with the colour map, interpolated bilinearly.
static void dye_run(const heightmap *h, const strip *s, int start, int count) {
    int level = level_for(h, &h->maps->colour_levels, s->area.depth);
    const float_raster *size = &h->maps->colour_levels.levels[level];
    double right[RUN], down[RUN];
    locate(&h->maps->colour, vectors_from(s->direction, start), count, right, down);
    for (int k = 0; k < count; k++) {
        double x = right[k] * size->width + 0.5, y = down[k] * size->height + 0.5;
        const uint8_t *top =
            h->maps->texels[level][float_raster_index(size, (int)x - 1, (int)y - 1)];
        const uint8_t *bottom = top + 3 * float_raster_stride(size);
        float across = (float)(x - (int)x), along = (float)(y - (int)y), rgb[3];
        for (int c = 0; c < 3; c++)
            rgb[c] = pd_mix(pd_mix(top[c], top[c + 3], across),
                            pd_mix(bottom[c], bottom[c + 3], across), along);
        dye_over(&s->about, start + k, rgb[0], rgb[1], rgb[2], 1);
    }
}

static void describe(const void *layer, const strip *s) {
    const heightmap *h = layer;
    if (h->maps->colour_levels.count == 0 || s->wanted != WANT_LOOK)
        return;
    for (int start = 0; start < s->count; start += RUN)
        dye_run(h, s, start, min_int(s->count - start, RUN));
}

static void release_settings(void *settings) {
    heightmap_settings *h = settings;
    deallocate(h->elevation.cells.values);
    deallocate(h->colour.cells.values);
    range_pyramid_destroy(&h->ranges);
    pyramid_destroy(&h->relief);
    for (int level = 0; level < h->colour_levels.count; level++)
        deallocate(h->texels[level]);
}

const layer_type heightmap_layer = {
    .name = "heightmap",
    .revision = 2,
    .settings = setting_table,
    .settings_size = sizeof(heightmap_settings),
    .resolve = resolve,
    .unresolved = unresolved,
    .release_settings = release_settings,
    .size = sizeof(heightmap),
    .prepare = prepare,
    .refine = raster_layer_refine,
    .max_displacement = raster_layer_max_displacement,
    .local_displacement = raster_layer_local_displacement,
    .channels = raster_layer_channels,
    .describe = describe,
    .keeps_slope = true,
    .dyes = true,
};
