#include "client-example/chunks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct pd_chunk_slot slot;

static bool same_chunk(pd_chunk a, pd_chunk b) {
    return pd_tile_equal(a.tile, b.tile) && a.shell == b.shell;
}

// The point's own chunk comes first. Past a corner of the cube there is no tile.
static int list_around(pd_shape shape, pd_vec3 position, int level, pd_chunk *out) {
    static const int steps[] = {0, -1, 1};
    pd_geodetic place = pd_position_to_geodetic(shape, position);
    pd_tile own = pd_face_to_tile(pd_direction_to_face(shape.mapping, place.direction), level);
    int shell = pd_shell_at(shape, level, place.height), count = 0;
    for (int k = 0; k < PD_CHUNKS_AROUND; k++) {
        int x = own.x + steps[k / 3 % 3], y = own.y + steps[k / 9];
        if (x >> level && y >> level)
            continue;
        pd_grid_point centre =
            pd_grid_fold((pd_grid_point){own.face, level + 1, 2 * x + 1, 2 * y + 1});
        out[count++] = (pd_chunk){{centre.face, level, (int)(centre.i / 2), (int)(centre.j / 2)},
                                  shell + steps[k % 3]};
    }
    return count;
}

static void vacate(slot *s, pd_fetcher *f) {
    pd_transfer_end(&s->transfer, f->multi);
    free(s->voxels);
    *s = (slot){0};
}

void pd_chunks_clear(pd_chunks *set, pd_fetcher *f) {
    for (slot *s = set->slots; s < set->slots + PD_CHUNKS_AROUND; s++)
        vacate(s, f);
}

// There is always a free slot, once those that are not wanted have been vacated.
static slot *slot_for(pd_chunks *set, pd_chunk chunk) {
    slot *spare = set->slots;
    for (slot *s = set->slots; s < set->slots + PD_CHUNKS_AROUND; s++) {
        if (s->used && same_chunk(s->chunk, chunk))
            return s;
        spare = s->used ? spare : s;
    }
    *spare = (slot){.chunk = chunk, .used = true};
    return spare;
}

static void take_answer(slot *s, pd_fetcher *f) {
    if (!pd_fetcher_check(f, &s->transfer))
        return;
    pd_voxels *voxels = malloc(sizeof *voxels);
    const char *fault =
        voxels ? pd_sdf_decode(s->transfer.bytes, s->transfer.size, voxels) : "out of memory";
    f->report->bytes += s->transfer.size;
    if (fault || !same_chunk(voxels->chunk, s->chunk)) {
        pd_fetcher_fail(f, fault ? fault : "the server sent another chunk");
        free(voxels);
    } else {
        s->voxels = voxels;
    }
}

static void advance(slot *s, pd_fetcher *f) {
    if (s->transfer.done) {
        take_answer(s, f);
        pd_transfer_end(&s->transfer, f->multi);
    }
    if (!s->voxels && !s->transfer.handle && f->healthy) {
        char path[PD_MAX_PATH];
        snprintf(path, sizeof path, "voxel/" PD_CHUNK_FORMAT ".sdf", PD_CHUNK_FIELDS(s->chunk));
        pd_fetcher_start(f, &s->transfer, path, NULL);
    }
}

void pd_chunks_update(pd_chunks *set, pd_fetcher *f, pd_vec3 position, int level) {
    if (strcmp(set->manifest.version, f->manifest.version) != 0)
        pd_chunks_clear(set, f);
    set->manifest = f->manifest;

    pd_chunk wanted[PD_CHUNKS_AROUND];
    int count = list_around(f->manifest.shape, position, level, wanted);
    for (slot *s = set->slots; s < set->slots + PD_CHUNKS_AROUND; s++) {
        bool needed = false;
        for (int k = 0; k < count; k++)
            needed |= same_chunk(s->chunk, wanted[k]);
        if (!needed)
            vacate(s, f);
    }
    set->report.count = 0;
    for (int k = 0; k < count; k++) {
        slot *s = slot_for(set, wanted[k]);
        advance(s, f);
        if (s->voxels)
            set->report.chunks[set->report.count++] = s->voxels;
    }
    set->report.complete = set->report.count == count;
}
