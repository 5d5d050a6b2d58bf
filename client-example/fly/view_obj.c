#include "client-example/fly/view_obj.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    pd_vec3 position;
    long number;
} shared_vertex;

typedef struct {
    FILE *file;
    pd_vec3 origin;
    void *borders; // a tree of the shared vertices written so far
    long vertex_count;
} obj_writer;

static int compare_positions(const void *first, const void *second) {
    pd_vec3 gap = pd_sub(*(const pd_vec3 *)first, *(const pd_vec3 *)second);
    double first_difference = gap.x ? gap.x : gap.y ? gap.y : gap.z;
    return (first_difference > 0) - (first_difference < 0);
}

// Returns the vertex's number in the file, or 0 when out of memory. Tiles give a vertex that they
// share exactly the same position.
static long write_vertex(obj_writer *w, pd_vec3 position, bool on_border) {
    if (on_border) {
        shared_vertex *added = malloc(sizeof *added), **found = nullptr;
        if (added) {
            *added = (shared_vertex){.position = position, .number = w->vertex_count + 1};
            found = tsearch(added, &w->borders, compare_positions);
        }
        if (!found || *found != added) {
            free(added);
            return found ? (*found)->number : 0;
        }
    }
    pd_vec3 v = pd_planet_to_y_up(pd_sub(position, w->origin));
    fprintf(w->file, "v %.5f %.5f %.5f\n", v.x, v.y, v.z);
    return ++w->vertex_count;
}

// `numbers` is scratch space for the number that each of the mesh's vertices has in the file.
static bool write_mesh(obj_writer *w, const pd_mesh *mesh, long *numbers) {
    int side = mesh->cells + 1;
    for (int k = 0; k < side * side; k++)
        numbers[k] = 0;
    for (const uint32_t *corner = mesh->indices; corner < mesh->indices + mesh->index_count;
         corner += 3) {
        for (int k = 0; k < 3; k++) {
            int vertex = (int)corner[k];
            bool on_border = vertex % side % mesh->cells == 0 || vertex / side % mesh->cells == 0;
            if (!numbers[vertex])
                numbers[vertex] = write_vertex(w, mesh->positions[vertex], on_border);
            if (!numbers[vertex])
                return false;
        }
        fprintf(w->file, "f %ld %ld %ld\n", numbers[corner[0]], numbers[corner[1]],
                numbers[corner[2]]);
    }
    return true;
}

static bool write_tiles(obj_writer *w, const pd_client *client, const pd_frame *frame,
                        pd_mesh *mesh, long *numbers) {
    for (int k = 0; k < frame->tile_count; k++) {
        pd_client_mesh(client, frame->tiles[k].heights->tile, mesh);
        if (!write_mesh(w, mesh, numbers) || ferror(w->file))
            return false;
    }
    return true;
}

bool write_view_obj(const char *path, const pd_client *client, const pd_frame *frame, int cells,
                    pd_vec3 origin) {
    obj_writer w = {.file = fopen(path, "w"), .origin = origin};
    if (!w.file)
        return false;
    pd_vec3 up = pd_planet_to_y_up(origin);
    fprintf(w.file, "# origin %.17g %.17g %.17g\n", up.x, up.y, up.z);

    size_t vertices = (size_t)(cells + 1) * (size_t)(cells + 1);
    pd_mesh mesh = {.cells = cells,
                    .positions = malloc(vertices * sizeof(pd_vec3)),
                    .indices = malloc(6 * vertices * sizeof(uint32_t))};
    long *numbers = malloc(vertices * sizeof *numbers);
    bool written =
        mesh.positions && mesh.indices && numbers && write_tiles(&w, client, frame, &mesh, numbers);
    tdestroy(w.borders, free);
    free(mesh.positions);
    free(mesh.indices);
    free(numbers);
    return fclose(w.file) == 0 && written;
}
