#include "server/terrain/query/sampler.h"

#include "server/terrain/core/probe.h"
#include "server/terrain/look/false_colour.h"
#include "server/terrain/look/paint.h"
#include "server/terrain/query/ground_cover.h"

// A grid may be this much coarser than the samples. Any more would lose detail that they can hold.
constexpr double COARSEST_SPACING = 1.2;

void draw_false_colour(const planet *world, color_theme theme, window area, uint8_t *pixels,
                       arena *scratch) {
    if (theme == SHOW_PLATES)
        false_colour_plates(&world->ground, world->regions, world->plates, area, pixels, scratch);
    else
        false_colour_biomes(&world->ground, area, pixels, scratch);
}

int sampler_depth(const terrain *ground, double spacing) {
    int depth = BASE_DEPTH;
    while (depth < terrain_finest_depth(ground) &&
           pd_spacing(ground->shape, depth) > COARSEST_SPACING * spacing)
        depth++;
    return depth;
}

typedef struct {
    const sampler *with;
    readings out;
    arena *scratch;
} task;

static void read_water(const heightfield *samples, const probe *p, double *level) {
    int first = heightfield_index(samples, p->cell.i, p->cell.j);
    *level = -INFINITY;
    for (int k = 0; k < 4; k++) {
        int at = first + k / 2 * samples->area.columns + k % 2;
        if (samples->about.water[at] > samples->height[at] && samples->about.water[at] > *level)
            *level = samples->about.water[at];
    }
}

// A stream may be one sample wide, so the nearest sample alone would leave gaps in it.
static float read_flow(const heightfield *samples, const probe *p) {
    const float *top = samples->about.flow + heightfield_index(samples, p->cell.i, p->cell.j),
                *bottom = top + samples->area.columns;
    return pd_at_least(pd_at_least(top[0], top[1]), pd_at_least(bottom[0], bottom[1]));
}

static void read_normal(const surface *s, const probe *p, float *normal) {
    int top = heightfield_index(&s->samples, p->cell.i, p->cell.j),
        bottom = top + s->samples.area.columns;
    const float *axes[] = {s->normal.x, s->normal.y, s->normal.z};
    for (int k = 0; k < 3; k++)
        normal[k] = pd_mix(pd_mix(axes[k][top], axes[k][top + 1], p->right),
                           pd_mix(axes[k][bottom], axes[k][bottom + 1], p->right), p->down);
}

static void read_colours(const task *t, const surface *s, const probe *group, int count) {
    window area = s->area;
    uint8_t *painted = arena_take(t->scratch, 3 * (size_t)window_samples(area));
    paint(&t->with->world->ground, &t->with->world->colours, s, t->with->water, painted);
    for (const probe *p = group; p < group + count; p++) {
        const uint8_t *top =
            painted + 3 * ((p->cell.j - area.j) * area.columns + p->cell.i - area.i);
        const uint8_t *bottom = top + 3 * area.columns;
        for (int c = 0; c < 3; c++)
            t->out.colour[p->index][c] =
                (uint8_t)(pd_mix(pd_mix(top[c], top[c + 3], p->right),
                                 pd_mix(bottom[c], bottom[c + 3], p->right), p->down) +
                          0.5f);
    }
}

static void read_materials(const task *t, const surface *s, const probe *group, int count) {
    material_map map = material_map_make(t->with->world, s, t->scratch);
    for (const probe *p = group; p < group + count; p++)
        material_map_pixel(&map, p, t->out.materials[p->index]);
}

// Flat colours cannot be blended, so each direction takes that of its nearest sample.
static void read_false_colours(const task *t, window area, const probe *group, int count) {
    uint8_t (*drawn)[3] = arena_take(t->scratch, (size_t)window_samples(area) * sizeof *drawn);
    draw_false_colour(t->with->world, t->with->theme, area, *drawn, t->scratch);
    for (const probe *p = group; p < group + count; p++) {
        pd_grid_point nearest = probe_nearest_sample(p);
        int64_t column = nearest.i - area.i, row = nearest.j - area.j;
        memcpy(t->out.colour[p->index], drawn[row * area.columns + column], sizeof *drawn);
    }
}

static void read_group(window area, const probe *group, int count, void *context) {
    const task *t = context;
    const terrain *ground = &t->with->world->ground;
    readings out = t->out;
    if (out.colour && t->with->theme != SHOW_COLOR) {
        read_false_colours(t, area, group, count);
        return;
    }
    bool has_look = out.colour || out.surface || out.materials || out.flow;
    want wanted = has_look ? WANT_LOOK : out.water ? WANT_WATER : WANT_HEIGHT;
    surface s =
        out.colour || out.normal || out.materials
            ? surface_make(ground, area, wanted, t->scratch)
            : (surface){.area = area, .samples = synthesise(ground, area, wanted, t->scratch)};
    for (const probe *p = group; p < group + count; p++) {
        if (out.height)
            out.height[p->index] = probe_height(&s.samples, p);
        if (out.water)
            read_water(&s.samples, p, &out.water[p->index]);
        if (out.flow)
            out.flow[p->index] = read_flow(&s.samples, p);
        if (out.normal)
            read_normal(&s, p, out.normal[p->index]);
        if (out.surface) { // biomes cannot be blended
            pd_grid_point nearest = probe_nearest_sample(p);
            paint_surface(ground, &s.samples, heightfield_index(&s.samples, nearest.i, nearest.j),
                          out.surface[p->index]);
        }
    }
    if (out.materials)
        read_materials(t, &s, group, count);
    if (out.colour)
        read_colours(t, &s, group, count);
}

void sampler_read(const sampler *s, const pd_vec3 *directions, int count, readings out,
                  arena *scratch) {
    size_t mark = scratch->used;
    probe *probes = ARENA_ARRAY(scratch, probe, count);
    probe_locate_all(s->world->ground.shape.mapping, directions, count, s->depth, probes);
    probe_groups(probes, count, read_group, &(task){.with = s, .out = out, .scratch = scratch},
                 scratch);
    arena_rewind(scratch, mark);
}
