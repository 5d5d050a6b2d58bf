// Mesh tiles, in each format.
#include "server/api/looks.h"
#include "server/api/producers.h"
#include "server/encode/gltf.h"
#include "server/encode/obj.h"
#include "server/mesh/grid.h"

#include <stdlib.h>

produce_result produce_mesh_glb(resource *r, arena *scratch, buffer *out, problem *why) {
    parameters q = r->query;
    grid_options options = {q.skirts, q.water,
                            q.colors == COLORS_VERTEX ? &r->world->colours : NULL};
    model m = grid_model(&r->world->ground, r->tile, options, scratch);
    m.single_mesh = true;
    if (q.colors == COLORS_TEXTURE)
        jpeg_encode(color_image(r->world, window_of_tile(r->tile, PD_TILE_DEPTH), q.water, scratch),
                    &m.jpeg);
    gltf_encode(&m, q.compression, out, scratch);
    deallocate(m.jpeg.bytes);
    return PRODUCE_DONE;
}

produce_result produce_mesh_obj(resource *r, arena *scratch, buffer *out, problem *why) {
    model m = grid_model(&r->world->ground, r->tile,
                         (grid_options){r->query.skirts, r->query.water}, scratch);
    obj_encode(&m, out);
    return PRODUCE_DONE;
}
