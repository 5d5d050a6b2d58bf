// Produces mesh tiles, as glTF and as OBJ.
#include "server/encode/gltf_model.h"
#include "server/encode/obj.h"
#include "server/mesh/tile_model.h"
#include "server/producers/image_tiles.h"
#include "server/producers/route_handlers.h"

produce_result produce_mesh_glb(resource *r, arena *scratch, buffer *out, problem *why) {
    parameters q = r->query;
    mesh_options options = {.skirts = q.skirts,
                            .water = q.water,
                            .vertex_colours =
                                q.colors == COLORS_VERTEX ? &r->world->colours : nullptr};
    model m = tile_model(r->world, r->tile, options, scratch);
    m.single_mesh = true;
    if (q.colors == COLORS_TEXTURE)
        jpeg_encode(color_image(r->world, window_of_tile(r->tile, PD_TILE_DEPTH), q.water, scratch),
                    &m.jpeg);
    gltf_encode_model(&m, q.compression, out, scratch);
    deallocate(m.jpeg.bytes);
    return PRODUCE_DONE;
}

produce_result produce_mesh_obj(resource *r, arena *scratch, buffer *out, problem *why) {
    model m =
        tile_model(r->world, r->tile,
                   (mesh_options){.skirts = r->query.skirts, .water = r->query.water}, scratch);
    obj_encode(&m, out);
    return PRODUCE_DONE;
}
