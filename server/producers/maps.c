#include "server/producers/maps.h"

#include "server/base/deterministic_trig.h"
#include "server/mesh/unfolded_solids.h"
#include "server/producers/producers.h"
#include "server/producers/query.h"

static void project_equirect(const canvas *c, double column, int row, int count, pd_vec3 *out) {
    pd_vec3 arc = on_circle((row + 0.5) / c->height / 2);
    along_parallel(arc.y, arc.x, (column + 0.5) / c->width + 0.5, 1.0 / c->width, count, out);
}

static void project_ico(const canvas *c, double column, int row, int count, pd_vec3 *out) {
    for (int k = 0; k < count; k++)
        out[k] = ico_net_to_direction((column + k + 0.5) / c->width, (row + 0.5) / c->height);
}

static void project_cube(const canvas *c, double column, int row, int count, pd_vec3 *out) {
    for (int k = 0; k < count; k++) {
        double along = (column + k + 0.5) / c->height;
        const pd_face_frame *f = &cube_map_frames[(int)along];
        out[k] = pd_unit(pd_along(pd_along(f->out, f->u, 2 * (along - (int)along) - 1), f->v,
                                  (2.0 * row + 1) / c->height - 1));
    }
}

static const struct {
    void (*project)(const canvas *c, double column, int row, int count, pd_vec3 *out);
    int width, multiple;
    double tallness, radians; // its height over its width, and the typical angle across it
} projections[] = {
    [MAP_EQUIRECT] = {project_equirect, 2048, 1, 0.5, 2 * PD_PI},
    [MAP_ICO] = {project_ico, 2816, 1, 0.4723775, 6.3},
    [MAP_CUBE] = {project_cube, 3072, PD_FACES, 1.0 / PD_FACES, 3 * PD_PI},
};

canvas map_canvas(const resource *r, map_projection projection) {
    const terrain *ground = &r->world->ground;
    int width = r->query.width > 0 ? r->query.width : projections[projection].width;
    width -= width % projections[projection].multiple;
    double pixel = projections[projection].radians * ground->shape.radius / width;
    return (canvas){.source = query_sampler(r, sampler_depth(ground, pixel)),
                    .width = width,
                    .height = (int)(width * projections[projection].tallness + 0.5),
                    .project = projections[projection].project};
}

produce_result produce_map_color(resource *r, arena *scratch, buffer *out, problem *why) {
    canvas c = map_canvas(r, r->query.projection);
    png_encode(canvas_colours(&c, scratch), out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_map_height(resource *r, arena *scratch, buffer *out, problem *why) {
    double min, max;
    if (!query_range(r, &min, &max, why))
        return PRODUCE_FAILED;
    canvas c = map_canvas(r, r->query.projection);
    png_encode(canvas_grey(&c, min, max, scratch), out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_map_normal(resource *r, arena *scratch, buffer *out, problem *why) {
    canvas c = map_canvas(r, r->query.projection);
    png_encode(canvas_normals(&c, scratch), out, scratch);
    return PRODUCE_DONE;
}
