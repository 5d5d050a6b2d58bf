// Works out each engine's import settings for a patch, within the limits of its importer.
#include "server/export/engine_settings.h"

#include "server/base/json_writer.h"
#include "server/base/problem.h"

#include <math.h>

enum { UNITY_MIN_SAMPLES = 33, UNITY_MAX_SAMPLES = 4097 };
constexpr double UNITY_MAX_SIZE = 100000.0;  // metres
constexpr double UNITY_MAX_HEIGHT = 10000.0; // metres

// A landscape is a square of components, each of 1 x 1 or 2 x 2 sections of 2^n - 1 quads a side.
enum {
    UNREAL_MIN_SECTION = 7,
    UNREAL_MAX_SECTION = 255,
    UNREAL_MAX_SECTIONS = 2,
    UNREAL_MAX_COMPONENTS = 32,
    UNREAL_MAX_QUADS = UNREAL_MAX_COMPONENTS * UNREAL_MAX_SECTION,
};

// Unreal measures in centimetres. At a scale of 100, a quad is a metre wide, and 16 bits span
// UNREAL_SPAN metres, half of them above the landscape's location.
constexpr double CENTIMETRES_PER_METRE = 100.0;
constexpr double UNREAL_SPAN = 512.0;

// Terrain3D holds this many regions in each direction from the origin, where an import starts by
// default. A region's size is in samples.
enum { TERRAIN3D_MAX_REGIONS = 16, TERRAIN3D_DEFAULT_REGION = 256 };
constexpr double TERRAIN3D_MIN_SPACING = 0.25;  // metres
constexpr double TERRAIN3D_MAX_SPACING = 100.0; // metres

static bool write_unity(patch_extent patch, buffer *out, problem *why) {
    int cells = patch.samples - 1;
    double range = patch.max - patch.min;
    if (patch.samples < UNITY_MIN_SAMPLES || patch.samples > UNITY_MAX_SAMPLES ||
        (cells & (cells - 1)) != 0)
        return FAIL(why, "samples: must be 33, 65, 129, 257, 513, 1025, 2049 or 4097 for Unity");
    if (patch.size > UNITY_MAX_SIZE)
        return FAIL(why, "size: must be at most %g for Unity", UNITY_MAX_SIZE);
    if (range > UNITY_MAX_HEIGHT)
        return FAIL(why, "min and max: must be at most %g apart for Unity, not %.0f",
                    UNITY_MAX_HEIGHT, ceil(range));
    json_number(out, "resolution", patch.samples);
    json_vec3(out, "terrain_size", (pd_vec3){patch.size, range, patch.size});
    json_number(out, "position_y", patch.min);
    json_raw(out, "flip_vertically", "true");
    return true;
}

typedef struct {
    int section, sections, components, quads; // each along a side
} unreal_layout;

// The smallest landscape that holds the quads, in the fewest components.
static unreal_layout unreal_layout_for(int quads) {
    unreal_layout best = {.quads = UNREAL_MAX_QUADS + 1};
    for (int section = UNREAL_MAX_SECTION; section >= UNREAL_MIN_SECTION; section /= 2) {
        for (int sections = UNREAL_MAX_SECTIONS; sections > 0; sections--) {
            int side = section * sections, components = (quads + side - 1) / side;
            if (components <= UNREAL_MAX_COMPONENTS && components * side < best.quads)
                best = (unreal_layout){.section = section,
                                       .sections = sections,
                                       .components = components,
                                       .quads = components * side};
        }
    }
    return best;
}

// Unreal pads a patch that is smaller than its landscape, which leaves the scale right.
static bool write_unreal(patch_extent patch, buffer *out, problem *why) {
    if (patch.samples - 1 > UNREAL_MAX_QUADS)
        return FAIL(why, "samples: must be at most %d for Unreal", UNREAL_MAX_QUADS + 1);
    unreal_layout layout = unreal_layout_for(patch.samples - 1);
    double range = patch.max - patch.min;
    json_vec3(out, "scale",
              pd_scale((pd_vec3){patch.spacing, patch.spacing, range / UNREAL_SPAN},
                       CENTIMETRES_PER_METRE));
    json_number(out, "location_z", CENTIMETRES_PER_METRE * (patch.min + range / 2));
    json_number(out, "section_size", layout.section);
    json_number(out, "sections_per_component", layout.sections);
    json_number(out, "components", layout.components);
    json_number(out, "padding", layout.quads + 1 - patch.samples);
    return true;
}

static bool write_terrain3d(patch_extent patch, buffer *out, problem *why) {
    int cells = patch.samples - 1;
    if (patch.spacing < TERRAIN3D_MIN_SPACING || patch.spacing > TERRAIN3D_MAX_SPACING)
        return FAIL(why,
                    "size: must be from %.15g to %.15g for Terrain3D with %d samples, which it "
                    "keeps %g to %g m apart",
                    cells * TERRAIN3D_MIN_SPACING, cells * TERRAIN3D_MAX_SPACING, patch.samples,
                    TERRAIN3D_MIN_SPACING, TERRAIN3D_MAX_SPACING);
    int region = TERRAIN3D_DEFAULT_REGION;
    while (region * TERRAIN3D_MAX_REGIONS < patch.samples)
        region *= 2;
    json_number(out, "vertex_spacing", patch.spacing);
    json_number(out, "region_size", region);
    json_numbers(out, "r16_range", (double[]){patch.min, patch.max}, 2);
    json_numbers(out, "r16_size", (double[]){patch.samples, patch.samples}, 2);
    return true;
}

static void write_engine(const char *key, bool (*write)(patch_extent, buffer *, problem *),
                         patch_extent patch, buffer *out) {
    problem why;
    json_open(out, key, '{');
    if (!write(patch, out, &why))
        json_string(out, "error", "%s", why.detail);
    json_close(out, '}');
}

void engine_settings_write(patch_extent patch, buffer *out) {
    write_engine("unity", write_unity, patch, out);
    write_engine("unreal", write_unreal, patch, out);
    write_engine("godot", write_terrain3d, patch, out);
}
