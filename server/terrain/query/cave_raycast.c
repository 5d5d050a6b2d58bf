// Descends into the blocks that a ray crosses and that may hold a surface, nearest first. A block
// is addressed like a chunk, but has fewer cells.
#include "server/terrain/caves/density_block.h"
#include "server/terrain/caves/density_bounds.h"
#include "server/terrain/core/probe.h"
#include "server/terrain/query/raycast.h"

enum { DETAIL = 3 };

typedef struct {
    const caves *cave;
    int depth;
    ray path;
    ray_hit nearest;
    arena *scratch;
} search;

void ray_hit_density_block(ray path, const density_block *r, bool from_inside, ray_hit *nearest,
                           arena *scratch) {
    size_t mark = scratch->used;
    pd_field field = density_block_field(r, 0);
    pd_isosurface *mesh = arena_take(scratch, sizeof *mesh);
    pd_isosurface_extract(&field, mesh);
    pd_vec3 *points = ARENA_ARRAY(scratch, pd_vec3, mesh->vertex_count);
    for (int k = 0; k < mesh->vertex_count; k++) {
        pd_crossing c = mesh->crossings[k];
        float fraction = pd_crossing_fraction(r->density[c.solid], r->density[c.empty]);
        points[k] = pd_sub(density_block_vertex(r, c.solid, c.empty, fraction), path.origin);
    }
    for (const uint32_t *t = mesh->indices; t < mesh->indices + mesh->index_count; t += 3)
        ray_hit_triangle(path.direction, points[t[0]], points[t[1 + from_inside]],
                         points[t[2 - from_inside]], nearest);
    arena_rewind(scratch, mark);
}

// Returns how many of the blocks the ray enters soon enough.
static int find_entries(const search *s, const pd_chunk *blocks, int count, double *entries) {
    const caves *cave = s->cave;
    int entered = 0;
    for (int k = 0; k < count; k++) {
        pd_box box =
            pd_chunk_box(cave->ground->shape, blocks[k], cave->min_height, cave->max_height);
        entries[k] = pd_box_entry(&box, s->path.origin, s->path.direction);
        entered += entries[k] < INFINITY && entries[k] <= s->nearest.distance;
    }
    return entered;
}

static void hit_block(search *s, pd_chunk at);

static void hit_nearest_first(search *s, const pd_chunk *blocks, int count, double *entries) {
    for (int next; (next = ray_next_box(entries, count, s->nearest.distance)) >= 0;)
        hit_block(s, blocks[next]);
}

// Finding density bounds costs as much as going into one child, so it pays only where there is a
// choice.
static void hit_block(search *s, pd_chunk at) {
    size_t mark = s->scratch->used;
    block space = block_of_chunk(at, DETAIL);
    if (space.area.depth == s->depth) {
        density_block r = density_block_sample(s->cave, space, s->scratch);
        ray_hit_density_block(s->path, &r, false, &s->nearest, s->scratch);
        arena_rewind(s->scratch, mark);
        return;
    }
    pd_chunk children[PD_CHUNK_CHILDREN];
    double entries[PD_CHUNK_CHILDREN];
    for (int k = 0; k < PD_CHUNK_CHILDREN; k++)
        children[k] = pd_chunk_child(at, k);
    if (find_entries(s, children, PD_CHUNK_CHILDREN, entries) > 1 &&
        space.area.depth >= BASE_DEPTH) {
        density_bounds known = density_bounds_sample(s->cave, space, 0, WANT_HEIGHT, s->scratch);
        for (int k = 0; k < PD_CHUNK_CHILDREN; k++)
            if (entries[k] < INFINITY &&
                density_bounds_content(&known, block_of_chunk(children[k], DETAIL), 0) != PD_MIXED)
                entries[k] = INFINITY;
        arena_rewind(s->scratch, mark);
    }
    hit_nearest_first(s, children, PD_CHUNK_CHILDREN, entries);
}

// The origin is on the same side as its cell's first sample, unless the nearest triangle between
// the two says otherwise.
static bool starts_inside(search s, pd_geodetic start) {
    size_t mark = s.scratch->used;
    probe p = probe_locate(s.cave->ground->shape.mapping, start.direction, s.depth, 0);
    int64_t plane = (int64_t)floor(start.height / pd_spacing(s.cave->ground->shape, s.depth));
    density_block r = density_block_sample(
        s.cave, (block){.area = probe_window(&p), .floor = plane, .planes = 2}, s.scratch);
    pd_vec3 way = pd_sub(density_block_point(&r, 0), s.path.origin);
    bool inside = r.density[0] > 0;
    s.path.direction = pd_unit(way);
    s.nearest = (ray_hit){pd_length(way)};
    for (int from_inside = 0; from_inside < 2; from_inside++) {
        double before = s.nearest.distance;
        ray_hit_density_block(s.path, &r, from_inside, &s.nearest, s.scratch);
        inside = s.nearest.distance < before ? from_inside : inside;
    }
    arena_rewind(s.scratch, mark);
    return inside;
}

ray_hit raycast_caves(const caves *cave, int level, ray r, arena *scratch) {
    search s = {.cave = cave,
                .depth = chunk_depth_for(level),
                .path = r,
                .nearest = {.distance = r.max_distance},
                .scratch = scratch};
    pd_geodetic start = pd_position_to_geodetic(cave->ground->shape, r.origin);
    if (start.height < cave->min_height ||
        (start.height <= cave->max_height && starts_inside(s, start)))
        return (ray_hit){.distance = 0, .normal = start.direction};
    for (int shell = pd_shell_at(cave->ground->shape, 0, cave->max_height);
         shell >= pd_shell_at(cave->ground->shape, 0, cave->min_height); shell--) {
        pd_chunk faces[PD_FACES];
        for (int face = 0; face < PD_FACES; face++)
            faces[face] = (pd_chunk){{face}, shell};
        double entries[PD_FACES];
        find_entries(&s, faces, PD_FACES, entries);
        hit_nearest_first(&s, faces, PD_FACES, entries);
    }
    return pd_length(s.nearest.normal) > 0 ? s.nearest : (ray_hit){INFINITY};
}
