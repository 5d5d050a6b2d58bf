// Builds a chunk's ground and water. Density bounds first rule out chunks that have neither.
#include "server/mesh/chunk_model.h"

#include "server/mesh/chunk_colours.h"
#include "server/mesh/water_mesh.h"
#include "server/terrain/caves/density_bounds.h"
#include "server/terrain/look/paint.h"

enum { SIDE = PD_CHUNK_SIDE, CELLS = PD_CHUNK_CELLS };

// Bounds are sampled this many depths above the chunk's own lattice.
enum { BOUNDS_COARSER = 3 };

static density_bounds coarse_bounds(const caves *cave, block space, want wanted, arena *scratch) {
    return density_bounds_sample(cave, space, BOUNDS_COARSER, wanted, scratch);
}

pd_content voxel_content(const caves *cave, pd_chunk chunk, arena *scratch) {
    block space = block_of_chunk(chunk, PD_CHUNK_DEPTH);
    density_bounds known = coarse_bounds(cave, space, WANT_HEIGHT, scratch);
    return density_bounds_content(&known, space, 0);
}

pd_content voxel_densities(const caves *cave, pd_chunk chunk, float *density, arena *scratch) {
    pd_content known = voxel_content(cave, chunk, scratch);
    if (known != PD_MIXED)
        return known;
    density_block sampled =
        density_block_sample(cave, block_of_chunk(chunk, PD_CHUNK_DEPTH), scratch);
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
static double water_level(const caves *cave, const surface *s, const density_block *field,
                          int column) {
    double level = s->samples.about.water[column];
    bool wet = level > s->samples.height[column] - cave->below;
    return wet && level >= field->heights[1] && level < field->heights[SIDE] ? level : -INFINITY;
}

// The water's mesh is opaque, so shallows get the gradient's first colour that is mostly opaque.
static double least_opaque_depth(const gradient *g) {
    const gradient_stop *first = g->stops;
    while (first < g->stops + g->count - 1 && (first->rgba & UINT8_MAX) < UINT8_MAX / 2)
        first++;
    return first->at;
}

typedef struct {
    const surface *s;
    const density_block *field;
    pd_vec3 origin;
    const palette *colours; // or null
    ramp_sum ramps;         // of the water's gradient, if there are colours
    double levels[SIDE * SIDE];
} water_source;

static void add_water_vertex(mesh *part, const void *context, int sample, double beside) {
    const water_source *from = context;
    int column = surface_index(from->s, sample % SIDE, sample / SIDE), added = part->vertex_count++;
    pd_vec3 position = verticals_point(from->field->over, column,
                                       isinf(from->levels[sample]) ? beside : from->levels[sample]);
    vec3_to_floats(pd_sub(pd_round_to(position, from->field->grain), from->origin),
                   part->positions[added]);
    vec3_to_floats(vectors_get(from->field->over.up, column), part->normals[added]);
    if (!from->colours)
        return;
    double depth =
        fmax(beside - from->s->samples.height[column], least_opaque_depth(&from->colours->water));
    float rgba[COLOUR_CHANNELS];
    ramp_sum_colour(&from->ramps, (float)depth, rgba);
    mesh_set_colour(part, added,
                    (uint8_t[]){(uint8_t)rgba[RED], (uint8_t)rgba[GREEN], (uint8_t)rgba[BLUE]});
}

static mesh build_water(const caves *cave, water_source *from, arena *scratch) {
    if (from->colours)
        from->ramps = gradient_to_ramps(&from->colours->water);
    for (int k = 0; k < SIDE * SIDE; k++)
        from->levels[k] =
            water_level(cave, from->s, from->field, surface_index(from->s, k % SIDE, k / SIDE));
    mesh water = mesh_take(MESH_WATER,
                           (mesh_capacity){.vertices = SIDE * SIDE,
                                           .indices = QUAD_INDICES * CELLS * CELLS,
                                           .colours = from->colours},
                           scratch);
    water_cover(
        &water,
        (water_grid){
            .side = SIDE, .levels = from->levels, .add_vertex = add_water_vertex, .context = from},
        scratch);
    return water;
}

// Returns a colour for each column of the block. Those of its border are left unset.
static const void *paint_columns(const caves *cave, const palette *colours, const surface *s,
                                 arena *scratch) {
    uint8_t (*inner)[3] = arena_take(scratch, sizeof *inner * SIDE * SIDE);
    uint8_t (*all)[3] = arena_take(scratch, sizeof *all * (size_t)window_samples(s->samples.area));
    paint(cave->ground, colours, s, false, *inner);
    for (int row = 0; row < SIDE; row++)
        memcpy(all + surface_index(s, 0, row), inner + row * SIDE, sizeof *inner * SIDE);
    return all;
}

model chunk_model(const caves *cave, pd_chunk chunk, mesh_options options, arena *scratch) {
    size_t mark = scratch->used;
    block space = block_of_chunk(chunk, PD_CHUNK_DEPTH);
    density_bounds known = coarse_bounds(cave, space, WANT_WATER, scratch);
    bool shows = density_bounds_may_show(&known, space);
    arena_rewind(scratch, mark);
    if (!shows)
        return (model){};

    const palette *colours = options.vertex_colours;
    surface s = surface_make(cave->ground, space.area, colours ? WANT_LOOK : WANT_WATER, scratch);
    density_block field = density_block_with_border(cave, &s, space, scratch);
    pd_vec3 middle = density_block_point(&field, density_block_first(&field, 1 + CELLS / 2));
    model m = {.origin = pd_round_to(middle, field.grain), .grain = field.grain};
    chunk_mesh ground_mesh =
        chunk_mesh_build(&field, cave->ground->shape, m.origin,
                         options.skirts ? cave_skirt_density(cave, chunk.tile.level) : 0, scratch);
    if (colours)
        chunk_colours_paint(cave, colours, &field, paint_columns(cave, colours, &s, scratch),
                            m.origin, &ground_mesh, scratch);
    m.ground = ground_mesh.triangles;
    if (options.water && !isnan(cave->ground->sea_level))
        m.water = build_water(
            cave, &(water_source){.s = &s, .field = &field, .origin = m.origin, .colours = colours},
            scratch);
    return m;
}
