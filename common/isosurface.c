// Corner c of a cell has bit a set if it is at the far end of axis a. An edge is numbered by its
// near corner and its axis, as 3 c + a.
#include "common/isosurface.h"

#include "common/simd.h"

#include <assert.h>

enum { AXES = 3, CORNERS = 8, CASES = 1 << CORNERS, EDGE_NUMBERS = AXES * CORNERS };
enum { SIDE = PD_CHUNK_SIDE, MAX_LOOP = 12, MAX_INDICES = 3 * PD_MAX_CELL_TRIANGLES };

// The triangle table, indexed by a bit mask of a cell's solid corners. Each vertex of a triangle is
// an offset in `vertex_at` from the cell's first entry.
static struct {
    uint16_t count, offsets[MAX_INDICES];
} cases[CASES];

static int edge_between(int a, int b) {
    return AXES * (a & b) + __builtin_ctz((unsigned)(a ^ b));
}

// A bit for each of the two faces that an edge lies on.
static int faces_of(int edge) {
    int faces = 0;
    for (int axis = 0; axis < AXES; axis++)
        if (axis != edge % AXES)
            faces |= 1 << (2 * axis + (edge / AXES >> axis & 1));
    return faces;
}

// Records in `next` where the surface crosses one face of a cell. For each run of solid corners
// around the face, it links the edge on which the run starts to the edge on which it ends.
static void link_face(int solid, int axis, int far, int *next) {
    int u = 1 << (axis + 1 + far) % AXES, v = 1 << (axis + 2 - far) % AXES, base = far << axis;
    const int ring[] = {base, base | u, base | u | v, base | v};
    for (int k = 0; k < 4; k++) {
        if (solid >> ring[k] & 1 || !(solid >> ring[(k + 1) % 4] & 1))
            continue;
        int last = k + 1;
        while (solid >> ring[(last + 1) % 4] & 1)
            last++;
        next[edge_between(ring[k], ring[(k + 1) % 4])] =
            edge_between(ring[last % 4], ring[(last + 1) % 4]);
    }
}

// Whether a triangle fan from `apex` has no diagonal in a face of the cell. The next cell could use
// such a diagonal too, and four triangles would then share an edge.
static bool fan_is_manifold(const int *loop, int length, int apex) {
    for (int k = 2; k < length - 1; k++)
        if (faces_of(loop[apex]) & faces_of(loop[(apex + k) % length]))
            return false;
    return true;
}

static void add_fan(int solid, const int *loop, int length) {
    int apex = 0;
    while (!fan_is_manifold(loop, length, apex)) {
        apex++;
        assert(apex < length);
    }
    for (int k = 1; k < length - 1; k++) {
        for (int turn = 0; turn < 3; turn++) {
            int edge = loop[(apex + (turn ? k + turn - 1 : 0)) % length], corner = edge / AXES;
            int sample = ((corner >> 2) * SIDE + (corner >> 1 & 1)) * SIDE + (corner & 1);
            cases[solid].offsets[cases[solid].count++] = (uint16_t)(AXES * sample + edge % AXES);
        }
    }
}

[[gnu::constructor]] static void build_triangle_table(void) {
    for (int solid = 0; solid < CASES; solid++) {
        int next[EDGE_NUMBERS];
        memset(next, -1, sizeof next);
        for (int face = 0; face < 2 * AXES; face++)
            link_face(solid, face / 2, face % 2, next);
        for (int start = 0; start < EDGE_NUMBERS; start++) {
            int loop[MAX_LOOP], length = 0;
            for (int edge = start; next[edge] >= 0;) {
                int following = next[edge];
                next[edge] = -1;
                loop[length++] = edge;
                edge = following;
            }
            if (length > 0)
                add_fan(solid, loop, length);
        }
    }
}

// A word for each row, with a bit for each solid sample.
typedef struct {
    uint64_t rows[SIDE][SIDE];
} signs;

PD_INLINE uint64_t solid_bits(const float *row, int count) {
    uint32_t bits = 0;
    for (int k = 0; k < count - 1; k++)
        bits |= (uint32_t)(row[k] > 0) << k;
    return bits | (uint64_t)(row[count - 1] > 0) << (count - 1);
}

PD_KERNEL(read_signs, (const pd_field *f, signs *out), (f, out)) {
    for (int z = 0; z < f->counts[2]; z++) {
        for (int y = 0; y < f->counts[1]; y++) {
            const float *row = f->density + z * f->strides[2] + y * f->strides[1];
            out->rows[z][y] =
                f->counts[0] == SIDE ? solid_bits(row, SIDE) : solid_bits(row, f->counts[0]);
        }
    }
}

// Adds a vertex wherever a sample and the next one along an axis differ in sign.
static void add_vertices(pd_field f, const signs *s, pd_isosurface *out) {
    uint64_t cells = (UINT64_C(1) << (f.counts[0] - 1)) - 1;
    uint32_t count = 0;
    for (int z = 0; z < f.counts[2]; z++) {
        for (int y = 0; y < f.counts[1]; y++) {
            uint64_t row = s->rows[z][y];
            const uint64_t changes[] = {(row ^ row >> 1) & cells,
                                        y + 1 < f.counts[1] ? row ^ s->rows[z][y + 1] : 0,
                                        z + 1 < f.counts[2] ? row ^ s->rows[z + 1][y] : 0};
            for (int axis = 0; axis < AXES; axis++) {
                for (uint64_t left = changes[axis]; left; left &= left - 1) {
                    int x = __builtin_ctzll(left), near = z * f.strides[2] + y * f.strides[1] + x;
                    int step = f.strides[axis], to_empty = -(int)(row >> x & 1) & step;
                    out->crossings[count] =
                        (pd_crossing){.solid = near + step - to_empty, .empty = near + to_empty};
                    out->vertex_at[z][y][x][axis] = count++;
                }
            }
        }
    }
    out->vertex_count = (int)count;
}

// Most cells have two triangles, so that many are copied whatever the case, with no branch.
static void add_triangles(pd_field f, const signs *s, pd_isosurface *out) {
    enum { USUAL_INDICES = 6 };
    uint64_t cells = (UINT64_C(1) << (f.counts[0] - 1)) - 1;
    uint32_t *next = out->indices;
    for (int z = 0; z + 1 < f.counts[2]; z++) {
        for (int y = 0; y + 1 < f.counts[1]; y++) {
            uint64_t a = s->rows[z][y], b = s->rows[z][y + 1];
            uint64_t c = s->rows[z + 1][y], d = s->rows[z + 1][y + 1];
            uint64_t any = a | b | c | d, all = a & b & c & d;
            for (uint64_t left = (any | any >> 1) & ~(all & all >> 1) & cells; left;
                 left &= left - 1) {
                int x = __builtin_ctzll(left);
                uint64_t solid =
                    (a >> x & 3) | (b >> x & 3) << 2 | (c >> x & 3) << 4 | (d >> x & 3) << 6;
                const uint32_t *vertices =
                    (const uint32_t *)out->vertex_at + AXES * ((z * SIDE + y) * SIDE + x);
                const uint16_t *offsets = cases[solid].offsets;
                int count = cases[solid].count;
                for (int k = 0; k < USUAL_INDICES; k++)
                    next[k] = vertices[offsets[k]];
                for (int k = USUAL_INDICES; k < count; k++)
                    next[k] = vertices[offsets[k]];
                next += count;
            }
        }
    }
    out->index_count = (int)(next - out->indices);
}

void pd_isosurface_extract(const pd_field *field, pd_isosurface *out) {
    signs solid = {};
    read_signs(field, &solid);
    add_vertices(*field, &solid, out);
    add_triangles(*field, &solid, out);
}
