// Allocates meshes, and computes their flat normals and their tangents.
#include "server/mesh/mesh.h"

#include "common/simd.h"

mesh mesh_take(mesh_kind kind, mesh_capacity capacity, arena *scratch) {
    size_t count = (size_t)capacity.vertices;
    return (mesh){.name = kind == MESH_GROUND ? "ground" : "water",
                  .positions = arena_take(scratch, count * sizeof(float[3])),
                  .normals = arena_take(scratch, count * sizeof(float[3])),
                  .uvs = capacity.uvs ? arena_take(scratch, count * sizeof(float[2])) : nullptr,
                  .colours =
                      capacity.colours ? arena_take(scratch, count * sizeof(uint8_t[4])) : nullptr,
                  .indices = ARENA_ARRAY(scratch, uint32_t, capacity.indices)};
}

pd_vec3 mesh_triangle_area(const mesh *part, int first_index) {
    const uint32_t *t = part->indices + first_index;
    pd_vec3 a = floats_to_vec3(part->positions[t[0]]);
    return pd_cross(pd_sub(floats_to_vec3(part->positions[t[1]]), a),
                    pd_sub(floats_to_vec3(part->positions[t[2]]), a));
}

void mesh_set_normal(mesh *part, int vertex, pd_vec3 towards) {
    if (pd_dot(towards, towards) > 0)
        vec3_to_floats(pd_round_to(pd_unit(towards), NORMAL_GRAIN), part->normals[vertex]);
}

// Returns a copy of an attribute that has one value for each index.
static void *unindexed(const mesh *part, const void *values, size_t size, arena *scratch) {
    char *out = arena_take(scratch, (size_t)part->index_count * size);
    for (size_t k = 0; k < (size_t)part->index_count; k++)
        memcpy(out + k * size, (const char *)values + part->indices[k] * size, size);
    return out;
}

void mesh_flatten(mesh *part, arena *scratch) {
    part->positions = unindexed(part, part->positions, sizeof *part->positions, scratch);
    part->normals = unindexed(part, part->normals, sizeof *part->normals, scratch);
    part->uvs = part->uvs ? unindexed(part, part->uvs, sizeof *part->uvs, scratch) : nullptr;
    part->colours =
        part->colours ? unindexed(part, part->colours, sizeof *part->colours, scratch) : nullptr;
    part->vertex_count = part->index_count;
    for (int k = 0; k < part->index_count; k++)
        part->indices[k] = (uint32_t)k;
    for (int k = 0; k < part->index_count; k += 3) {
        pd_vec3 area = mesh_triangle_area(part, k);
        for (int c = 0; c < 3; c++)
            mesh_set_normal(part, k + c, area);
    }
}

void mesh_add_tangents(mesh *part, arena *scratch) {
    size_t size = (size_t)part->vertex_count * sizeof *part->tangents;
    part->tangents = memset(arena_take(scratch, size), 0, size);
    for (const uint32_t *t = part->indices; t < part->indices + part->index_count; t += 3) {
        pd_vec3 along = {};
        for (int c = 0; c < 3; c++)
            along = pd_along(along, floats_to_vec3(part->positions[t[c]]),
                             part->uvs[t[(c + 2) % 3]][1] - part->uvs[t[(c + 1) % 3]][1]);
        for (int c = 0; c < 3; c++)
            vec3_to_floats(pd_add(floats_to_vec3(part->tangents[t[c]]), along),
                           part->tangents[t[c]]);
    }
    for (int k = 0; k < part->vertex_count; k++) {
        pd_vec3 normal = floats_to_vec3(part->normals[k]);
        pd_vec3 up = pd_cross(normal, floats_to_vec3(part->tangents[k]));
        vec3_to_floats(pd_round_to(pd_unit(pd_cross(up, normal)), NORMAL_GRAIN), part->tangents[k]);
    }
}
