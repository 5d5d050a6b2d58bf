#include "common/chunk.h"

#include <string.h>

static_assert(sizeof(pd_sdf_header) == 24, "the header has no padding");

// No plane lies deeper than this fraction of the depth at which the spheroid's normals first cross.
constexpr double MAX_DEPTH_FRACTION = 0.95;

double pd_plane_height(pd_shape shape, int depth, int64_t plane) {
    return fmax((double)plane * pd_spacing(shape, depth),
                -MAX_DEPTH_FRACTION * shape.polar_radius * shape.polar_radius / shape.radius);
}

// The shell is clamped while it is a double, because it may be too large for an int.
int pd_shell_at(pd_shape shape, int level, double height) {
    return (int)fmax(-INT32_MAX, fmin(floor(height / pd_spacing(shape, level)), INT32_MAX - 1));
}

pd_box pd_chunk_box(pd_shape shape, pd_chunk chunk, double min_height, double max_height) {
    double bottom = pd_plane_height(shape, chunk.tile.level, chunk.shell);
    double top = pd_plane_height(shape, chunk.tile.level, chunk.shell + INT64_C(1));
    bottom = fmin(fmax(bottom, min_height), top);
    return pd_tile_box(shape, chunk.tile, bottom, fmax(fmin(top, max_height), bottom));
}

pd_vec3 pd_chunk_position(pd_shape shape, pd_chunk chunk, pd_vec3 sample) {
    int depth = chunk.tile.level + PD_CHUNK_DEPTH;
    int64_t plane = (int64_t)chunk.shell * PD_CHUNK_CELLS + (int64_t)floor(sample.z);
    double below = pd_plane_height(shape, depth, plane);
    double rise = (pd_plane_height(shape, depth, plane + 1) - below) * (sample.z - floor(sample.z));
    pd_face_point point =
        pd_tile_to_face(chunk.tile, sample.x / PD_CHUNK_CELLS, sample.y / PD_CHUNK_CELLS);
    return pd_geodetic_to_position(shape, pd_face_to_direction(shape.mapping, point), below + rise);
}

const char *pd_sdf_decode(const void *bytes, size_t size, pd_voxels *out) {
    pd_sdf_header header;
    if (size < sizeof header)
        return "too short for an .sdf";
    memcpy(&header, bytes, sizeof header);
    if (memcmp(header.magic, "PSDF", sizeof header.magic) != 0)
        return "not an .sdf";
    if (header.version != PD_SDF_VERSION)
        return "an .sdf version that this program does not know";
    if (header.face >= PD_FACES || header.level > PD_MAX_LEVEL + PD_MESH_EXTRA_LEVELS ||
        (header.x | header.y) >> header.level || header.content > PD_MIXED ||
        size != sizeof header + (header.content == PD_MIXED ? sizeof out->density : 0))
        return "a truncated or damaged .sdf";
    out->chunk = (pd_chunk){.tile = {.face = header.face,
                                     .level = header.level,
                                     .x = (int)header.x,
                                     .y = (int)header.y},
                            .shell = header.shell};
    out->content = header.content;
    memcpy(out->density, (const char *)bytes + sizeof header, size - sizeof header);
    return nullptr;
}
