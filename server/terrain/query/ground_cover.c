#include "server/terrain/query/ground_cover.h"

material_map material_map_make(const planet *world, const surface *s, arena *scratch) {
    material_map map = {.area = s->area};
    map.shares = arena_take(scratch, (size_t)window_samples(s->area) * sizeof *map.shares);
    materials_weigh(&world->ground, &world->colours, s, map.shares);
    return map;
}

// The result is from 0 to 255.
static double blend_share(const material_map *map, const facet *f, material which) {
    double share = 0;
    for (int k = 0; k < 3; k++) {
        int64_t column = f->corners[k].i - map->area.i, row = f->corners[k].j - map->area.j;
        share += f->weights[k] * map->shares[row * map->area.columns + column][which];
    }
    return share;
}

// Rounding the running total keeps the sum within 255.
void material_map_pixel(const material_map *map, const probe *p, uint8_t pixel[MATERIAL_SOIL]) {
    facet f = probe_facet(p);
    double total = 0.5;
    for (material m = MATERIAL_ROCK; m < MATERIAL_SOIL; m++) {
        int before = (int)total;
        total += blend_share(map, &f, m);
        pixel[m] = (uint8_t)((int)total - before);
    }
}

ground_cover ground_cover_at(const heightfield *samples, const material_map *map, const probe *p) {
    facet f = probe_facet(p);
    ground_cover cover = {};
    for (int k = 0; k < 3; k++) {
        int index = heightfield_index(samples, f.corners[k].i, f.corners[k].j);
        cover.temperature += f.weights[k] * samples->about.temperature[index];
        cover.moisture += f.weights[k] * samples->about.moisture[index];
    }
    for (material m = MATERIAL_ROCK; m < MATERIALS; m++)
        cover.materials[m] = blend_share(map, &f, m) / UINT8_MAX;
    return cover;
}
