// Produces voxel chunks, as meshes and as densities.
#include "server/producers/route_handlers.h"

#include "server/encode/gltf_model.h"
#include "server/mesh/chunk_model.h"
#include "server/terrain/caves/density_block.h"

bool check_voxels(const resource *r, problem *why) {
    return definition_has_layer(r->definition, &caves_layer) ||
           FAIL_WITH(why, STATUS_NOT_FOUND, "%s has no caves layer, and so no voxels",
                     r->definition->id);
}

produce_result produce_voxel_glb(resource *r, arena *scratch, buffer *out, problem *why) {
    parameters q = r->query;
    mesh_options options = {.skirts = q.skirts,
                            .water = q.water,
                            .vertex_colours =
                                q.colors == COLORS_NONE ? nullptr : &r->world->colours};
    model m = chunk_model(r->world->caves, (pd_chunk){r->tile, r->shell}, options, scratch);
    m.single_mesh = true;
    gltf_encode_model(&m, q.compression, out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_voxel_sdf(resource *r, arena *scratch, buffer *out, problem *why) {
    float *density = ARENA_ARRAY(scratch, float, PD_CHUNK_SAMPLES);
    pd_content content =
        voxel_densities(r->world->caves, (pd_chunk){r->tile, r->shell}, density, scratch);
    pd_sdf_header header = {.magic = {'P', 'S', 'D', 'F'},
                            .version = PD_SDF_VERSION,
                            .face = (uint8_t)r->tile.face,
                            .level = (uint8_t)r->tile.level,
                            .content = (uint8_t)content,
                            .x = (uint32_t)r->tile.x,
                            .y = (uint32_t)r->tile.y,
                            .shell = r->shell};
    buffer_append(out, &header, sizeof header);
    if (content == PD_MIXED)
        buffer_append(out, density, PD_CHUNK_SAMPLES * sizeof *density);
    return PRODUCE_DONE;
}
