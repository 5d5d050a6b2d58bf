// Lays out the icosahedron's net and the cube map's faces, and maps the net onto the sphere.
#include "server/mesh/unfolded_solids.h"

#include "server/base/deterministic_trig.h"

// Radians between neighbouring corners, which is atan 2.
constexpr double EDGE_ANGLE = 1.1071487177940904;
constexpr double PADDING = 0.05; // how far a triangle is extended, as a fraction of its height

// The net is five strips side by side, of four faces each.
enum { STRIPS = 5, FACES_PER_STRIP = 4, COLUMNS_PER_TURN = 2 * STRIPS };

const pd_face_frame cube_map_frames[PD_FACES] = {
    {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
    {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},   {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
    {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}},
};

static ico_face faces[ICO_FACES];

// A column is a tenth of a turn, from the antimeridian.
static pd_vec3 corner_at(int column, int row) {
    if (row % ICO_NET_ROWS == 0)
        return (pd_vec3){0, 0, row ? -1 : 1};
    pd_vec3 ring = on_circle(column % COLUMNS_PER_TURN / (double)COLUMNS_PER_TURN + 0.5);
    return pd_unit((pd_vec3){2 * ring.x, 2 * ring.y, row == 1 ? 1 : -1});
}

// A strip has one face at the north pole, two across the equator, and one at the south pole.
[[gnu::constructor]] static void lay_out_faces(void) {
    static const int kinds[FACES_PER_STRIP][3][2] = {{{1, 0}, {0, 1}, {2, 1}},
                                                     {{1, 2}, {2, 1}, {0, 1}},
                                                     {{2, 1}, {1, 2}, {3, 2}},
                                                     {{2, 3}, {3, 2}, {1, 2}}};
    for (int index = 0; index < ICO_FACES; index++) {
        for (int k = 0; k < 3; k++) {
            int *place = faces[index].places[k];
            place[0] = kinds[index % FACES_PER_STRIP][k][0] + index / FACES_PER_STRIP * 2;
            place[1] = kinds[index % FACES_PER_STRIP][k][1];
            faces[index].corners[k] = corner_at(place[0], place[1]);
        }
    }
}

const ico_face *ico_face_at(int index) {
    return &faces[index];
}

// This is the Taylor series for the sine of that share of the edge's angle. It is exactly 0 at 0.
double ico_weight(double share) {
    double angle = EDGE_ANGLE * share, squared = angle * angle;
    return angle * (1 - squared * (1.0 / 6 - squared * (1.0 / 120 - squared * (1.0 / 5040))));
}

// Finds a point's barycentric coordinates in a face, whose first corner is its apex. Returns the
// least of them, which is negative outside the face.
static double barycentric(const ico_face *f, double column, double row, double shares[3]) {
    double sense = f->places[1][1] - f->places[0][1], down = (row - f->places[0][1]) * sense;
    double aside = (column - f->places[0][0]) * sense;
    shares[0] = 1 - down;
    shares[1] = (down - aside) / 2;
    shares[2] = (down + aside) / 2;
    double least = shares[0] < shares[1] ? shares[0] : shares[1];
    return least < shares[2] ? least : shares[2];
}

pd_vec3 ico_net_to_direction(double right, double down) {
    double column = right * ICO_NET_COLUMNS, row = down * ICO_NET_ROWS, shares[3], best = -INFINITY;
    const ico_face *nearest = faces;
    for (int kind = 0; kind < FACES_PER_STRIP; kind++) {
        int strip = (int)pd_clamp((float)(column - (kind >= 2)) / 2, 0, STRIPS - 1);
        double inside = barycentric(&faces[FACES_PER_STRIP * strip + kind], column, row, shares);
        nearest = inside > best ? &faces[FACES_PER_STRIP * strip + kind] : nearest;
        best = inside > best ? inside : best;
    }
    barycentric(nearest, column, row, shares);
    for (int k = 0; k < 3; k++)
        shares[k] = ico_weight(shares[k] > -PADDING ? shares[k] : -PADDING);
    return ico_blend(nearest, shares[0], shares[1], shares[2]);
}
