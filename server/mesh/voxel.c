#include "server/mesh/voxel.h"

#include "server/mesh/strata.h"
#include "server/mesh/water.h"
#include "server/terrain/paint.h"
#include "server/terrain/sounding.h"

enum { SIDE = PD_CHUNK_SIDE, CELLS = PD_CHUNK_CELLS, SOUNDING_COARSER = 3 };

static sounding sound(const terrain *ground, block space, want wanted, arena *scratch) {
    return sounding_take(ground, space, SOUNDING_COARSER, wanted, scratch);
}

pd_content voxel_content(const terrain *ground, pd_chunk chunk, arena *scratch) {
    block space = block_of_chunk(chunk, PD_CHUNK_DEPTH);
    sounding known = sound(ground, space, WANT_HEIGHT, scratch);
    return sounding_content(&known, space, 0);
}

pd_content voxel_densities(const terrain *ground, pd_chunk chunk, float *density, arena *scratch) {
    pd_content known = voxel_content(ground, chunk, scratch);
    if (known != PD_MIXED)
        return known;
    rock sampled = rock_sample(ground, block_of_chunk(chunk, PD_CHUNK_DEPTH), scratch);
    for (int plane = 0; plane < SIDE; plane++)
        memcpy(density + plane * SIDE * SIDE, sampled.density + plane * sampled.stride,
               sizeof(float[SIDE][SIDE]));
    int solid = 0;
    for (int k = 0; k < PD_CHUNK_SAMPLES; k++)
        solid += density[k] > 0;
    return solid == 0 ? PD_EMPTY : solid == PD_CHUNK_SAMPLES ? PD_SOLID : PD_MIXED;
}

// Water lies wherever the rock could be below its level, so the sea floods the caves under it.
// Returns -INFINITY where there is none in this chunk.
static double water_level(const terrain *ground, const surface *s, const rock *r, int column) {
    double level = s->samples.about.water[column];
    bool wet = level > s->samples.height[column] - ground->caves->below;
    return wet && level >= r->heights[1] && level < r->heights[SIDE] ? level : -INFINITY;
}

typedef struct {
    uint8_t rgb[3];
} colour;

// The sheet is opaque, so shallows get the first colour that mostly is.
static colour water_colour(const palette *colours, double depth) {
    const gradient *g = &colours->water;
    const gradient_stop *first = g->stops;
    while (first < g->stops + g->count - 1 && (first->rgba & UINT8_MAX) < UINT8_MAX / 2)
        first++;
    float rgba[4];
    gradient_at(g, fmax(depth, first->at), rgba);
    return (colour){{(uint8_t)rgba[0], (uint8_t)rgba[1], (uint8_t)rgba[2]}};
}

typedef struct {
    const surface *s;
    const rock *r;
    pd_vec3 origin;
    const palette *colours; // or NULL
    double levels[SIDE * SIDE];
} pond;

static void add_water_vertex(mesh *part, const void *context, int sample, double beside) {
    const pond *p = context;
    int column = surface_index(p->s, sample % SIDE, sample / SIDE), added = part->vertex_count++;
    pd_vec3 position =
        verticals_point(p->r->over, column, isinf(p->levels[sample]) ? beside : p->levels[sample]);
    vec3_to_floats(pd_sub(pd_round_to(position, p->r->grain), p->origin), part->positions[added]);
    vec3_to_floats(vectors_get(p->r->over.up, column), part->normals[added]);
    if (p->colours)
        mesh_set_colour(part, added,
                        water_colour(p->colours, beside - p->s->samples.height[column]).rgb);
}

static mesh water_sheet(const terrain *ground, pond *p, arena *scratch) {
    for (int k = 0; k < SIDE * SIDE; k++)
        p->levels[k] = water_level(ground, p->s, p->r, surface_index(p->s, k % SIDE, k / SIDE));
    mesh sheet = mesh_take(
        MESH_WATER, (mesh_room){SIDE * SIDE, 6 * CELLS * CELLS, .colours = p->colours}, scratch);
    water_cover(&sheet, (water_grid){SIDE, p->levels, add_water_vertex, p}, scratch);
    return sheet;
}

// A colour for each column of the rock but its border.
static const void *paint_columns(const terrain *ground, const palette *colours, const surface *s,
                                 arena *scratch) {
    uint8_t(*inner)[3] = arena_take(scratch, sizeof *inner * SIDE * SIDE);
    uint8_t(*all)[3] = arena_take(scratch, sizeof *all * (size_t)window_samples(s->samples.area));
    paint(ground, colours, s, false, *inner);
    for (int row = 0; row < SIDE; row++)
        memcpy(all + surface_index(s, 0, row), inner + row * SIDE, sizeof *inner * SIDE);
    return all;
}

model voxel_model(const terrain *ground, pd_chunk chunk, grid_options options, arena *scratch) {
    size_t mark = scratch->used;
    block space = block_of_chunk(chunk, PD_CHUNK_DEPTH);
    sounding known = sound(ground, space, WANT_WATER, scratch);
    bool shows = sounding_may_show(&known, space);
    arena_rewind(scratch, mark);
    if (!shows)
        return (model){0};

    const palette *colours = options.vertex_colours;
    surface s = surface_make(ground, space.area, colours ? WANT_LOOK : WANT_WATER, scratch);
    rock r = rock_with_border(ground, &s, space, scratch);
    model m = {pd_round_to(rock_point(&r, rock_first(&r, 1 + CELLS / 2)), r.grain), r.grain};
    skin ground_skin =
        skin_rock(&r, ground->shape, m.origin,
                  options.skirts ? bounds_skirt_density(ground, chunk.tile.level) : 0, scratch);
    if (colours)
        strata_colour(ground, colours, &r, paint_columns(ground, colours, &s, scratch), m.origin,
                      &ground_skin, scratch);
    m.ground = ground_skin.triangles;
    if (options.water && !isnan(ground->sea_level))
        m.water = water_sheet(ground, &(pond){&s, &r, m.origin, colours}, scratch);
    return m;
}
