#include "client-example/chunks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct pd_chunk_slot slot;

static bool same_chunk(pd_chunk a, pd_chunk b) {
    return pd_tile_equal(a.tile, b.tile) && a.shell == b.shell;
}

// Lists the 3 x 3 x 3 chunks around a position, its own first, and returns their number. There are
// only 24 at a corner of the cube, where no tile lies diagonally across.
static int list_around(pd_shape shape, pd_vec3 position, int level, pd_chunk *out) {
    static const int steps[] = {0, -1, 1};
    pd_geodetic place = pd_position_to_geodetic(shape, position);
    pd_tile own = pd_face_to_tile(pd_direction_to_face(shape.mapping, place.direction), level);
    int shell = pd_shell_at(shape, level, place.height), count = 0;
    for (int k = 0; k < PD_CHUNKS_AROUND; k++) {
        int x = own.x + steps[k / 3 % 3], y = own.y + steps[k / 9];
        bool past_corner = x >> level && y >> level;
        if (past_corner)
            continue;
        pd_grid_point centre = pd_grid_fold(
            (pd_grid_point){.face = own.face, .depth = level + 1, .i = 2 * x + 1, .j = 2 * y + 1});
        pd_tile tile = {.face = centre.face,
                        .level = level,
                        .x = (int)(centre.i / 2),
                        .y = (int)(centre.j / 2)};
        out[count++] = (pd_chunk){.tile = tile, .shell = shell + steps[k % 3]};
    }
    return count;
}

static void release_slot(slot *s, pd_fetcher *fetcher) {
    pd_transfer_end(&s->transfer, fetcher->multi);
    free(s->voxels);
    *s = (slot){};
}

void pd_chunks_clear(pd_chunks *set, pd_fetcher *fetcher) {
    for (slot *s = set->slots; s < set->slots + PD_CHUNKS_AROUND; s++)
        release_slot(s, fetcher);
}

// Finds the chunk's slot, or gives it a free one. The caller has released the slots that are no
// longer wanted, so one is always free.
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

static void decode_response(slot *s, pd_fetcher *fetcher) {
    if (!pd_fetcher_check(fetcher, &s->transfer))
        return;
    pd_voxels *voxels = malloc(sizeof *voxels);
    const char *error =
        voxels ? pd_sdf_decode(s->transfer.bytes, s->transfer.size, voxels) : "out of memory";
    fetcher->report->bytes += s->transfer.size;
    if (error || !same_chunk(voxels->chunk, s->chunk)) {
        pd_fetcher_fail(fetcher, error ? error : "the server sent another chunk");
        free(voxels);
    } else {
        s->voxels = voxels;
    }
}

static void update_slot(slot *s, pd_fetcher *fetcher) {
    if (s->transfer.done) {
        decode_response(s, fetcher);
        pd_transfer_end(&s->transfer, fetcher->multi);
    }
    if (!s->voxels && !s->transfer.handle && fetcher->healthy) {
        char path[PD_MAX_PATH];
        snprintf(path, sizeof path, "voxel/" PD_CHUNK_FORMAT ".sdf", PD_CHUNK_FIELDS(s->chunk));
        pd_fetcher_start(fetcher, &s->transfer, path, nullptr);
    }
}

void pd_chunks_update(pd_chunks *set, pd_fetcher *fetcher, pd_vec3 position, int level) {
    if (strcmp(set->manifest.version, fetcher->manifest.version) != 0)
        pd_chunks_clear(set, fetcher);
    set->manifest = fetcher->manifest;

    pd_chunk wanted[PD_CHUNKS_AROUND];
    int count = list_around(fetcher->manifest.shape, position, level, wanted);
    for (slot *s = set->slots; s < set->slots + PD_CHUNKS_AROUND; s++) {
        bool needed = false;
        for (int k = 0; k < count; k++)
            needed |= same_chunk(s->chunk, wanted[k]);
        if (!needed)
            release_slot(s, fetcher);
    }
    set->report.count = 0;
    for (int k = 0; k < count; k++) {
        slot *s = slot_for(set, wanted[k]);
        update_slot(s, fetcher);
        if (s->voxels)
            set->report.chunks[set->report.count++] = s->voxels;
    }
    set->report.complete = set->report.count == count;
}
