// The formulas of the projections that projections.h offers.
#include "server/export/projections.h"

#include "server/base/deterministic_trig.h"
#include "server/mesh/unfolded_solids.h"
#include "server/terrain/query/sampler.h"

// The height of the unfolded icosahedron over its width.
constexpr double ICO_NET_ASPECT = 0.4723775;
constexpr double ICO_NET_RADIANS = 6.3; // the typical angle that its width spans

// The Taylor series of the cosine is summed up to this power. libm's last bits vary by machine.
enum { HIGHEST_POWER = 18 };

static void equirect_to_directions(const pixel_grid *grid, double column, int row, int count,
                                   pd_vec3 *out) {
    pd_vec3 from_pole = on_circle((row + 0.5) / grid->height / 2);
    along_parallel(from_pole.y, from_pole.x, (column + 0.5) / grid->width + 0.5, 1.0 / grid->width,
                   count, out);
}

static void ico_to_directions(const pixel_grid *grid, double column, int row, int count,
                              pd_vec3 *out) {
    for (int k = 0; k < count; k++)
        out[k] = ico_net_to_direction((column + k + 0.5) / grid->width, (row + 0.5) / grid->height);
}

// The six faces stand side by side.
static void cube_to_directions(const pixel_grid *grid, double column, int row, int count,
                               pd_vec3 *out) {
    for (int k = 0; k < count; k++) {
        double faces = (column + k + 0.5) / grid->height;
        const pd_face_frame *face = &cube_map_frames[(int)faces];
        double u = 2 * (faces - (int)faces) - 1, v = (2.0 * row + 1) / grid->height - 1;
        out[k] = pd_unit(pd_along(pd_along(face->out, face->u, u), face->v, v));
    }
}

static const struct {
    void (*to_directions)(const pixel_grid *grid, double column, int row, int count, pd_vec3 *out);
    int default_width, width_multiple; // pixels
    double aspect;                     // the height over the width
    double radians;                    // the typical angle that the width spans
} world_maps[] = {
    [MAP_EQUIRECT] = {.to_directions = equirect_to_directions,
                      .default_width = 2048,
                      .width_multiple = 1,
                      .aspect = 0.5,
                      .radians = 2 * PD_PI},
    [MAP_ICO] = {.to_directions = ico_to_directions,
                 .default_width = 2816,
                 .width_multiple = 1,
                 .aspect = ICO_NET_ASPECT,
                 .radians = ICO_NET_RADIANS},
    [MAP_CUBE] = {.to_directions = cube_to_directions,
                  .default_width = 3072,
                  .width_multiple = PD_FACES,
                  .aspect = 1.0 / PD_FACES,
                  .radians = 3 * PD_PI},
};

pixel_grid world_map_grid(const terrain *ground, map_projection projection, int width) {
    if (width <= 0)
        width = world_maps[projection].default_width;
    width -= width % world_maps[projection].width_multiple;
    double spacing = world_maps[projection].radians * ground->shape.radius / width;
    return (pixel_grid){.width = width,
                        .height = (int)(width * world_maps[projection].aspect + 0.5),
                        .depth = sampler_depth(ground, spacing),
                        .to_directions = world_maps[projection].to_directions};
}

// Each axis of the whole map runs from -π to π.
static void web_mercator_to_directions(const pixel_grid *grid, double column, int row, int count,
                                       pd_vec3 *out) {
    pd_tile tile = grid->web_tile;
    double pixel = ldexp(1.0 / WEB_MAP_SIDE, -tile.level); // as a fraction of the whole map
    double north = PD_PI * (1 - 2 * ((double)tile.y * WEB_MAP_SIDE + row + 0.5) * pixel);
    along_parallel(1 / cosh(north), tanh(north),
                   ((double)tile.x * WEB_MAP_SIDE + column + 0.5) * pixel + 0.5, pixel, count, out);
}

pixel_grid web_mercator_grid(pd_tile tile) {
    return (pixel_grid){.width = WEB_MAP_SIDE,
                        .height = WEB_MAP_SIDE,
                        .depth = tile.level + ZOOM_DEPTH,
                        .to_directions = web_mercator_to_directions,
                        .web_tile = tile};
}

// Turns the centre towards a pixel's offset, by an angle equal to the length of that offset.
static void azimuthal_to_directions(const pixel_grid *grid, double column, int row, int count,
                                    pd_vec3 *out) {
    double middle = (grid->width - 1) / 2.0;
    for (int k = 0; k < count; k++) {
        pd_vec3 offset = pd_along(pd_scale(grid->azimuthal.south, row - middle),
                                  grid->azimuthal.east, column + k - middle);
        double angle_squared = pd_dot(offset, offset), cosine = 1, sine_over_angle = 1;
        for (int n = HIGHEST_POWER; n > 0; n -= 2) {
            cosine = 1 - cosine * angle_squared * (1.0 / (n * (n - 1)));
            sine_over_angle = 1 - sine_over_angle * angle_squared * (1.0 / (n * (n + 1)));
        }
        out[k] = pd_along(pd_scale(grid->azimuthal.centre, cosine), offset, sine_over_angle);
    }
}

// A spheroid has one radius of curvature along a meridian, and another across it.
pixel_grid azimuthal_grid(const terrain *ground, pd_lat_lon centre, int side, double spacing) {
    pd_vec3 up = on_sphere(centre.lat, centre.lon), east = on_sphere(0, centre.lon + 90);
    double axis_ratio = ground->shape.polar_radius / ground->shape.radius;
    double w_squared = 1 - (1 - axis_ratio * axis_ratio) * up.z * up.z; // 1 - e² sin²(latitude)
    double prime_vertical_radius = ground->shape.radius / sqrt(w_squared);
    double meridian_radius = prime_vertical_radius * axis_ratio * axis_ratio / w_squared;
    return (pixel_grid){
        .width = side,
        .height = side,
        .depth = sampler_depth(ground, spacing),
        .to_directions = azimuthal_to_directions,
        .azimuthal = {.centre = up,
                      .east = pd_scale(east, spacing / prime_vertical_radius),
                      .south = pd_scale(pd_cross(east, up), spacing / meridian_radius)}};
}
