#include "common/lod.h"

#include <stdlib.h>
#include <string.h>

bool pd_cut_init(pd_cut *cut, int max_splits) {
    uint32_t slots = 2;
    while (slots <= 2 * (uint32_t)max_splits)
        slots *= 2;
    *cut = (pd_cut){.splits = calloc((size_t)max_splits + 1, sizeof(pd_tile)),
                    .capacity = max_splits,
                    .ids = calloc(slots, sizeof(uint64_t)),
                    .mask = slots - 1};
    return cut->splits && cut->ids;
}

void pd_cut_destroy(pd_cut *cut) {
    free(cut->splits);
    free(cut->ids);
}

void pd_cut_clear(pd_cut *cut) {
    cut->count = 0;
    memset(cut->ids, 0, ((size_t)cut->mask + 1) * sizeof *cut->ids);
}

// The slot that holds the tile, or the empty one where it would go.
static uint64_t *slot_of(const pd_cut *cut, pd_tile tile) {
    uint64_t id = pd_tile_id(tile);
    uint32_t at = pd_tile_hash(tile);
    while (cut->ids[at & cut->mask] && cut->ids[at & cut->mask] != id)
        at++;
    return &cut->ids[at & cut->mask];
}

bool pd_cut_is_split(const pd_cut *cut, pd_tile tile) {
    return *slot_of(cut, tile);
}

// The parent of the neighbour on one side, which must be split before the tile is. Two neighbours
// are the tile's siblings, so the four sides cover its own parent too.
static pd_tile prerequisite(pd_tile tile, pd_side side) {
    return pd_tile_parent(pd_tile_neighbour(tile, side).tile);
}

bool pd_cut_allows(const pd_cut *cut, pd_tile tile) {
    if (tile.level == 0)
        return true;
    for (pd_side side = 0; side < PD_SIDES; side++)
        if (!pd_cut_is_split(cut, prerequisite(tile, side)))
            return false;
    return true;
}

bool pd_cut_split(pd_cut *cut, pd_tile tile) {
    if (pd_cut_is_split(cut, tile))
        return true;
    if (tile.level > 0) {
        for (pd_side side = 0; side < PD_SIDES; side++)
            if (!pd_cut_split(cut, prerequisite(tile, side)))
                return false;
    }
    if (cut->count == cut->capacity)
        return false;
    cut->splits[cut->count++] = tile;
    *slot_of(cut, tile) = pd_tile_id(tile);
    return true;
}

pd_tile pd_cut_tile(const pd_cut *cut, int index) {
    int child = index - PD_FACES;
    return child < 0 ? (pd_tile){.face = index} : pd_tile_child(cut->splits[child / 4], child % 4);
}

pd_tile pd_cut_cover(const pd_cut *cut, pd_tile tile) {
    while (tile.level > 0 && !pd_cut_is_split(cut, pd_tile_parent(tile)))
        tile = pd_tile_parent(tile);
    return tile;
}

void pd_view_aim(pd_view *view, pd_lat_lon place, double heading, double pitch) {
    pd_vec3 up = pd_lat_lon_to_direction(place);
    pd_vec3 east = pd_lat_lon_to_direction((pd_lat_lon){.lat = 0, .lon = place.lon + 90});
    pd_vec3 ahead = pd_along(pd_scale(pd_cross(up, east), cos(heading * PD_DEGREE)), east,
                             sin(heading * PD_DEGREE));
    double cos_pitch = cos(pitch * PD_DEGREE), sin_pitch = sin(pitch * PD_DEGREE);
    view->forward = pd_along(pd_scale(ahead, cos_pitch), up, sin_pitch);
    view->up = pd_along(pd_scale(up, cos_pitch), ahead, -sin_pitch);
}

static bool in_frustum(const pd_view *view, const pd_box *box) {
    if (pd_dot(view->forward, view->forward) == 0)
        return true;
    double tan_half_fov = tan(view->fov * PD_DEGREE / 2);
    pd_vec3 right = pd_cross(view->forward, view->up);
    for (int side = 0; side < PD_SIDES; side++) {
        pd_vec3 inward =
            pd_along(pd_scale(view->forward, side < 2 ? tan_half_fov : tan_half_fov * view->aspect),
                     side < 2 ? view->up : right, side % 2 ? 1 : -1);
        if (pd_dot(pd_sub(box->centre, view->position), inward) < -pd_box_reach(box, inward))
            return false;
    }
    return true;
}

// The greatest distance at which a point at `height` can be above the camera's horizon. It is the
// sum of the tangents from both to the largest sphere that fits inside the terrain.
static double horizon_distance(const pd_lod_planet *planet, pd_vec3 camera, double height) {
    double inner = planet->shape.polar_radius + planet->min_height;
    double outer = planet->shape.radius + height;
    return sqrt(fmax(0, pd_dot(camera, camera) - inner * inner)) +
           sqrt(fmax(0, outer * outer - inner * inner));
}

static bool is_too_coarse(const pd_lod_planet *planet, const pd_view *view, pd_tile tile) {
    double min, max;
    if (tile.level >= planet->max_level || !planet->heights(planet->context, tile, &min, &max))
        return false;
    pd_box box = pd_tile_box(planet->shape, tile, min, max);
    double distance = pd_box_distance(&box, view->position);
    double pixel_metres = distance * 2 * tan(view->fov * PD_DEGREE / 2) / view->pixels;
    return pd_spacing(planet->shape, tile.level + PD_TILE_DEPTH) > view->error * pixel_metres &&
           distance <= horizon_distance(planet, view->position, max) && in_frustum(view, &box);
}

bool pd_lod_step(const pd_lod_planet *planet, const pd_view *view, pd_cut *cut, int index) {
    pd_tile tile = pd_cut_tile(cut, index);
    return !is_too_coarse(planet, view, tile) || pd_cut_split(cut, tile);
}

bool pd_lod_select(const pd_lod_planet *planet, const pd_view *view, pd_cut *cut) {
    pd_cut_clear(cut);
    for (int index = 0; index < pd_cut_size(cut); index++)
        if (!pd_lod_step(planet, view, cut, index))
            return false;
    return true;
}
