// Mesh tiles, in each format.
#include "server/api/producers.h"

#include "server/encode/gltf.h"
#include "server/encode/obj.h"
#include "server/mesh/grid.h"

produce_result produce_mesh_glb(resource *r, arena *scratch, buffer *out, problem *why) {
    model m = grid_model(&r->world->ground, r->tile, r->query.skirts, scratch);
    gltf_encode(&m, out);
    return PRODUCE_DONE;
}

produce_result produce_mesh_obj(resource *r, arena *scratch, buffer *out, problem *why) {
    model m = grid_model(&r->world->ground, r->tile, r->query.skirts, scratch);
    obj_encode(&m, out);
    return PRODUCE_DONE;
}
