// Builds a mesh tile's ground and water, and their skirts.
#include "server/mesh/tile_model.h"

#include "common/simd.h"
#include "server/mesh/water_mesh.h"
#include "server/terrain/look/paint.h"
#include "server/terrain/planet/tile_bounds.h"

enum {
    SIDE = PD_MESH_SIDE,
    CELLS = PD_MESH_CELLS,
    BORDER = PD_SIDES * CELLS,
    MAX_VERTICES = SIDE * SIDE + BORDER,
    MAX_INDICES = QUAD_INDICES * (CELLS * CELLS + BORDER),
};

typedef struct {
    surface s;
    pd_shape shape;
    pd_vec3 origin;
    double skirt;          // its depth, or 0 for none
    uint8_t (*colours)[3]; // of the grid's vertices, or null
} tile_source;

static int sample_of(const tile_source *from, int vertex) {
    return surface_index(&from->s, vertex % SIDE, vertex / SIDE);
}

// Adds a vertex of the grid, moved up by `lift`.
PD_INLINE int add_vertex(mesh *part, const tile_source *from, int vertex, double lift,
                         pd_vec3 normal) {
    int sample = sample_of(from, vertex), added = part->vertex_count++;
    pd_vec3 position = pd_sub(surface_position(&from->s, from->shape, sample), from->origin);
    vec3_to_floats(pd_along(position, vectors_get(from->s.direction, sample), lift),
                   part->positions[added]);
    vec3_to_floats(pd_round_to(normal, NORMAL_GRAIN), part->normals[added]);
    int texel[] = {vertex % SIDE * (PD_TILE_CELLS / CELLS),
                   vertex / SIDE * (PD_TILE_CELLS / CELLS)};
    for (int axis = 0; axis < 2; axis++)
        part->uvs[added][axis] = (0.5f + (float)texel[axis]) / PD_TILE_SIDE;
    if (part->colours && from->colours)
        mesh_set_colour(part, added, from->colours[vertex]);
    return added;
}

// Returns the vertex that is `along` steps counter-clockwise round the border from the top left.
static int border_vertex(int along) {
    static const int starts[] = {0, CELLS * SIDE, SIDE * SIDE - 1, CELLS};
    static const int steps[] = {SIDE, 1, -SIDE, -1};
    int side = along / CELLS % PD_SIDES;
    return starts[side] + along % CELLS * steps[side];
}

// Hangs a copy of each vertex on the border. `numbers` gives the mesh's own number for each vertex
// of the grid, or -1 where it has none.
static void add_skirt(mesh *part, const tile_source *from, const int *numbers) {
    int hanging[BORDER];
    pd_vec3 middle = vectors_get(from->s.direction, surface_index(&from->s, CELLS / 2, CELLS / 2));
    for (int along = 0; along < BORDER; along++) {
        int vertex = border_vertex(along), top = numbers[vertex];
        if (top < 0)
            continue;
        int low = hanging[along] = part->vertex_count++;
        pd_vec3 up = vectors_get(from->s.direction, sample_of(from, vertex));
        pd_vec3 outward = pd_unit(pd_cross(pd_cross(middle, up), up));
        pd_vec3 drop = pd_along(pd_scale(up, -1), outward, SKIRT_FLARE);
        vec3_to_floats(pd_along(floats_to_vec3(part->positions[top]), drop, from->skirt),
                       part->positions[low]);
        memcpy(part->normals[low], part->normals[top], sizeof *part->normals);
        memcpy(part->uvs[low], part->uvs[top], sizeof *part->uvs);
        if (part->colours)
            memcpy(part->colours[low], part->colours[top], sizeof *part->colours);
    }
    for (int along = 0; along < BORDER; along++) {
        int top = numbers[border_vertex(along)], next = numbers[border_vertex(along + 1)];
        if (top >= 0 && next >= 0)
            mesh_add_quad(part, top, hanging[along], hanging[(along + 1) % BORDER], next);
    }
}

static bool is_cell(int vertex) {
    return vertex % SIDE < CELLS && vertex / SIDE < CELLS;
}

static bool is_wet(const heightfield *samples, int index) {
    return samples->about.water[index] > samples->height[index];
}

// Under a bank, the water keeps the level of the wet samples beside it, so that the shore is where
// the two surfaces cross.
static double water_lift(const heightfield *samples, int index) {
    if (is_wet(samples, index))
        return samples->about.water[index] - samples->height[index];
    double level = -INFINITY;
    for (int k = 0; k < 9; k++) {
        int beside = index + (k / 3 - 1) * samples->area.columns + k % 3 - 1;
        if (is_wet(samples, beside))
            level = fmax(level, samples->about.water[beside]);
    }
    return fmin(0, level - samples->height[index]);
}

static void add_ground(mesh *part, const tile_source *from) {
    int numbers[SIDE * SIDE];
    for (int vertex = 0; vertex < SIDE * SIDE; vertex++) {
        float3 normal = float_vectors_get(from->s.normal, sample_of(from, vertex));
        numbers[vertex] =
            add_vertex(part, from, vertex, 0, (pd_vec3){normal.x, normal.y, normal.z});
        if (is_cell(vertex))
            mesh_add_quad(part, vertex, vertex + SIDE, vertex + SIDE + 1, vertex + 1);
    }
    if (from->skirt > 0)
        add_skirt(part, from, numbers);
}

static void add_water_vertex(mesh *part, const void *context, int vertex, double beside) {
    const tile_source *from = context;
    int sample = sample_of(from, vertex);
    add_vertex(part, from, vertex, water_lift(&from->s.samples, sample),
               vectors_get(from->s.direction, sample));
}

static void add_water(mesh *part, const tile_source *from, arena *scratch) {
    const heightfield *samples = &from->s.samples;
    double *levels = ARENA_ARRAY(scratch, double, SIDE *SIDE);
    for (int vertex = 0; vertex < SIDE * SIDE; vertex++) {
        int sample = sample_of(from, vertex);
        levels[vertex] = is_wet(samples, sample) ? samples->about.water[sample] : -INFINITY;
    }
    const int *numbers = water_cover(
        part,
        (water_grid){
            .side = SIDE, .levels = levels, .add_vertex = add_water_vertex, .context = from},
        scratch);
    if (from->skirt > 0)
        add_skirt(part, from, numbers);
}

static pd_vec3 origin_at(pd_shape shape, pd_tile tile, double height) {
    pd_vec3 middle = pd_face_to_direction(shape.mapping, pd_tile_to_face(tile, 0.5, 0.5));
    return pd_geodetic_to_position(shape, middle, height);
}

model tile_model(const planet *world, pd_tile tile, mesh_options options, arena *scratch) {
    const terrain *ground = &world->ground;
    want wanted = options.vertex_colours ? WANT_LOOK : options.water ? WANT_WATER : WANT_HEIGHT;
    tile_source from = {.shape = ground->shape};
    from.s = options.skirts
                 ? tile_surface(world, tile, wanted, &from.skirt, scratch)
                 : surface_make(ground, window_of_tile(tile, PD_MESH_DEPTH), wanted, scratch);
    from.origin = origin_at(ground->shape, tile,
                            from.s.samples.height[surface_index(&from.s, CELLS / 2, CELLS / 2)]);
    if (options.vertex_colours) {
        from.colours = arena_take(scratch, sizeof *from.colours * SIDE * SIDE);
        paint(ground, options.vertex_colours, &from.s, options.water, *from.colours);
    }
    mesh_capacity capacity = {
        .vertices = MAX_VERTICES, .indices = MAX_INDICES, .uvs = true, .colours = from.colours};
    model m = {.origin = from.origin,
               .grain = pd_height_step(ground->shape, from.s.area.depth),
               .ground = mesh_take(MESH_GROUND, capacity, scratch),
               .water = mesh_take(MESH_WATER, capacity, scratch)};
    add_ground(&m.ground, &from);
    if (options.water)
        add_water(&m.water, &from, scratch);
    return m;
}

pd_vec3 tile_origin(const terrain *ground, pd_tile tile, ancestor_cache *cache) {
    window middle = window_grow(window_of_tile(tile, PD_MESH_DEPTH), -CELLS / 2);
    heightfield sample = ancestor_cache_finish(cache, middle, GOAL_ROUNDED_WITHOUT_CHANNELS);
    return origin_at(ground->shape, tile, *sample.height);
}
