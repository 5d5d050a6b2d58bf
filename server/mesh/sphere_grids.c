// Triangulates the unit sphere as an icosphere, a UV sphere, a cube sphere or a graph of regions.
#include "server/mesh/sphere_grids.h"

#include "server/base/alloc.h"
#include "server/base/deterministic_trig.h"
#include "server/mesh/unfolded_solids.h"

static int add_corner(mesh_builder *builder, pd_vec3 direction, double u, double v, bool on_seam) {
    return mesh_builder_vertex(
        builder,
        (mesh_builder_corner){.point = mesh_builder_point(builder, direction, on_seam),
                              .uv = {(float)u, (float)v}},
        on_seam);
}

// Adds a face row by row from its apex. `line` holds the previous row's vertices, and is
// overwritten as the next is made.
static void add_ico_face(mesh_builder *builder, const ico_face *f, int cells, const double *weights,
                         int *line) {
    for (int row = 0; row <= cells; row++) {
        for (int k = 0, left = 0, above_left = 0; k <= row; k++) {
            const int shares[] = {cells - row, row - k, k};
            double place[2] = {};
            for (int c = 0; c < 3; c++)
                for (int axis = 0; axis < 2; axis++)
                    place[axis] += shares[c] * f->places[c][axis];
            int here = add_corner(
                builder, ico_blend(f, weights[shares[0]], weights[shares[1]], weights[k]),
                place[0] / (cells * ICO_NET_COLUMNS), place[1] / (cells * ICO_NET_ROWS),
                k == 0 || k == row || row == cells);
            if (k > 0)
                mesh_builder_triangle(builder, above_left, left, here);
            if (k > 0 && k < row)
                mesh_builder_triangle(builder, above_left, here, line[k]);
            above_left = line[k];
            line[k] = left = here;
        }
    }
}

static void add_ico(mesh_builder *builder, int detail) {
    int cells = 1 << detail, *line = ALLOCATE(int, cells + 1);
    double *weights = ALLOCATE(double, cells + 1);
    for (int k = 0; k <= cells; k++)
        weights[k] = ico_weight((double)k / cells);
    for (int index = 0; index < ICO_FACES; index++)
        add_ico_face(builder, ico_face_at(index), cells, weights, line);
    deallocate(weights);
    deallocate(line);
}

// The vertices that the next one of a rectangular grid is joined to.
typedef struct {
    int *line; // the newest vertex in each column
    int above_left;
} grid_rows;

// Adds the quad whose bottom right corner is `here`, and records that vertex for the next row.
static void join_vertex(mesh_builder *builder, grid_rows *previous, int column, int row, int here) {
    if (column > 0 && row > 0) {
        mesh_builder_triangle(builder, previous->above_left, previous->line[column - 1], here);
        mesh_builder_triangle(builder, previous->above_left, here, previous->line[column]);
    }
    previous->above_left = previous->line[column];
    previous->line[column] = here;
}

// Each triangle at a pole has a vertex of its own there, with its UV in the middle of its column.
static void add_uv_sphere(mesh_builder *builder, int rows) {
    int columns = 2 * rows;
    grid_rows previous = {.line = ALLOCATE(int, columns + 1)};
    pd_vec3 *meridians = ALLOCATE(pd_vec3, columns);
    for (int k = 0; k < columns; k++)
        meridians[k] = on_circle((double)k / columns + 0.5);
    for (int row = 0; row <= rows; row++) {
        bool pole = row % rows == 0;
        pd_vec3 arc = pole ? (pd_vec3){row ? -1 : 1} : on_circle((double)row / columns);
        for (int k = 0; k <= columns; k++) {
            double u = pole ? fmin(fmax(k + (row ? -0.5 : 0.5), 0.5), columns - 0.5) : k;
            pd_vec3 direction =
                pd_along((pd_vec3){0, 0, arc.x}, meridians[k < columns ? k : 0], arc.y);
            join_vertex(builder, &previous, k, row,
                        add_corner(builder, direction, u / columns, (double)row / rows,
                                   pole || k == 0 || k == columns));
        }
    }
    deallocate(meridians);
    deallocate(previous.line);
}

static void add_cube_face(mesh_builder *builder, globe_base grid, int face, grid_rows *previous) {
    pd_mapping mapping = grid.kind == BASE_SPHERIFIED ? PD_SPHERIFIED : PD_NORMALIZED;
    pd_face_frame frame = cube_map_frames[face];
    int cells = grid.detail;
    double inset = 0.5 * PD_FACES / grid.texture_width;
    for (int row = 0; row <= cells; row++) {
        for (int k = 0; k <= cells; k++) {
            pd_vec3 d = pd_cube_direction(mapping, frame,
                                          pd_cube_axis_at(mapping, (2.0 * k - cells) / cells),
                                          pd_cube_axis_at(mapping, (2.0 * row - cells) / cells));
            double scale = 0.5 / pd_dot(d, frame.out);
            double u = fmin(fmax(0.5 + scale * pd_dot(d, frame.u), inset), 1 - inset);
            double v = fmin(fmax(0.5 + scale * pd_dot(d, frame.v), 0), 1);
            join_vertex(
                builder, previous, k, row,
                add_corner(builder, d, (face + u) / PD_FACES, v, !(k % cells && row % cells)));
        }
    }
}

static void add_delaunay(mesh_builder *builder, const regions *graph) {
    for (int r = 0; r < graph->count; r++)
        add_corner(builder, graph->sites[r], 0, 0, false);
    for (int r = 0; r < graph->count; r++)
        for (int edge = graph->first[r]; edge < graph->first[r + 1]; edge++)
            if (r < graph->around[edge] && r < regions_next(graph, r, edge))
                mesh_builder_triangle(builder, r, graph->around[edge],
                                      regions_next(graph, r, edge));
}

// Where four sites lie on one circle, two corners all but coincide, and rounding makes them one.
static void add_cells(mesh_builder *builder, const regions *graph, bool polygons) {
    const double grain = 0x1p-20;
    for (int r = 0; r < graph->count; r++) {
        int centre = polygons ? -1 : add_corner(builder, graph->sites[r], 0, 0, false), first = 0,
            last = 0;
        int before = mesh_builder_index_count(builder);
        for (int edge = graph->first[r]; edge < graph->first[r + 1]; edge++) {
            pd_vec3 corner = pd_unit(pd_round_to(regions_corner(graph, r, edge), grain));
            int here = add_corner(builder, corner, 0, 0, true);
            if (edge == graph->first[r])
                first = here;
            else
                mesh_builder_triangle(builder, polygons ? first : centre, last, here);
            last = here;
        }
        if (polygons)
            buffer_append(&builder->fans,
                          &(uint8_t){(uint8_t)((mesh_builder_index_count(builder) - before) / 3)},
                          1);
        else
            mesh_builder_triangle(builder, centre, last, first);
    }
}

regions base_regions(globe_base grid) {
    region_options options = {.count = grid.detail,
                              .jitter = grid.jitter,
                              .spiral = SPIRAL_GOLDEN,
                              .centers = grid.centers};
    if (grid.kind != BASE_GOLDBERG)
        return regions_create(options, grid.seed);
    mesh_builder ico = {};
    add_ico(&ico, grid.detail);
    options.count = mesh_builder_point_count(&ico);
    regions graph = regions_of_sites(options, mesh_builder_points(&ico));
    ico.points = (buffer){};
    mesh_builder_destroy(&ico);
    return graph;
}

mesh_builder base_build(globe_base grid) {
    mesh_builder builder = {};
    if (grid.kind == BASE_ICO) {
        add_ico(&builder, grid.detail);
    } else if (grid.kind == BASE_UV) {
        add_uv_sphere(&builder, grid.detail);
    } else if (base_has_uvs(grid.kind)) {
        grid_rows previous = {.line = ALLOCATE(int, grid.detail + 1)};
        for (int face = 0; face < PD_FACES; face++)
            add_cube_face(&builder, grid, face, &previous);
        deallocate(previous.line);
    } else {
        regions graph = base_regions(grid);
        if (base_has_cells(grid.kind))
            add_cells(&builder, &graph, grid.polygons);
        else
            add_delaunay(&builder, &graph);
        regions_destroy(&graph);
    }
    return builder;
}
