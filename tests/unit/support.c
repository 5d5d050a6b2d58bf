#include "tests/unit/support.h"

#include "server/base/random.h"

#include <stdio.h>

#include <string.h>

static uint64_t state = 2027;

#define STATIC_PATH "build/static.raw"

double draw(double low, double high) {
    return random_between(&state, low, high);
}

int draw_below(int count) {
    return (int)(random_next(&state) % (uint64_t)count);
}

pd_vec3 draw_direction(void) {
    double lat = asin(draw(-1, 1)) / PD_DEGREE;
    return pd_lat_lon_to_direction((pd_lat_lon){lat, draw(-180, 180)});
}

pd_tile draw_tile(int level) {
    pd_tile tile = {draw_below(PD_FACES), level};
    tile.x = draw_below(1 << level);
    tile.y = draw_below(1 << level);
    return tile;
}

void side_sample(pd_side side, int cells, int along, int *column, int *row) {
    *column = (int[]){along, cells, cells - along, 0}[side];
    *row = (int[]){0, along, cells, cells - along}[side];
}

pd_tile edge_tile(int face, pd_side side, int level, int along) {
    pd_tile tile = {face, level};
    side_sample(side, (1 << level) - 1, along, &tile.x, &tile.y);
    return tile;
}

// Takes over `json`, which is null if it did not parse.
static planet *prepare(cJSON *json, problem *why) {
    buffer files = {};
    planet_definition *definition = json ? definition_read(json, "", &files, why) : nullptr;
    source_files_release(&files);
    planet *world = definition ? planet_prepare(definition, why) : nullptr;
    if (!world)
        fail_msg("%s", why->detail);
    definition_release(definition);
    cJSON_Delete(json);
    return world;
}

planet *make_planet(const char *format, ...) {
    buffer text = {};
    buffer_text(&text, "{'id':'test',");
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    buffer_text(&text, "}");
    for (size_t k = 0; k < text.size; k++)
        text.bytes[k] = text.bytes[k] == '\'' ? '"' : text.bytes[k];

    problem why;
    planet *world = prepare(reader_parse((char *)text.bytes, text.size, &why), &why);
    free(text.bytes);
    return world;
}

static planet *read_planet(const char *path) {
    problem why;
    return prepare(reader_parse_file(path, &why), &why);
}

// A heightmap of pure noise, which is the hardest to bound.
static void write_static(void) {
    FILE *file = must(fopen(STATIC_PATH, "wb"));
    for (uint64_t k = 0, seed = 1; k < 600 * 300 * sizeof(int16_t); k++)
        fputc((uint8_t)random_next(&seed), file);
    fclose(file);
}

const planet *sample_planet(int index) {
    static const char *const definitions[SAMPLE_PLANETS - 1] = {
        "'seed':7,'terrain':[{'type':'fbm','wavelength':8e6,'amplitude':8000}]",
        "'radius':1e8,'polar_radius':8e7,'mapping':'s2','max_level':22,"
        "'terrain':[{'type':'fbm','gain':0.6},{'type':'ridged','above':0}]",
        "'radius':100,'mapping':'normalized','max_level':9,"
        "'terrain':[{'type':'fbm','amplitude':12,'gain':0.62},{'type':'ridged','amplitude':3}]",
        "'radius':50000,'polar_radius':25000,'terrain':[{'type':'fbm','wavelength':290,"
        "'amplitude':200,'gain':0.05}]",
        "'radius':1000,'terrain':[]",
        "'radius':3e5,'mapping':'s2','sea_level':0.3,'regions':{'count':9000},'terrain':"
        "[{'type':'plates','land':0.9},{'type':'erosion'},{'type':'rivers','density':0.9,'width':4}"
        "]",
        "'sea_level':-900,'regions':{'count':30000},'terrain':[{'type':'fbm'},{'type':'ridged'},"
        "{'type':'erosion'},{'type':'rivers','density':1}]",
        "'radius':1737400,'terrain':[{'type':'craters','maria':0.3,'depth':0.3}]",
        "'radius':9000,'mapping':'s2','terrain':[{'type':'deposition','islands':900,'smoothing':0},"
        "{'type':'erosion'}]",
        "'seed':3,'sea_level':0,'terrain':[{'type':'plates'},{'type':'erosion'},{'type':'rivers'}]",
        "'radius':5000,'sea_level':0,'terrain':[{'type':'plates','land':0.6},{'type':'valleys'},{'"
        "type':'rivers','width':3,'lakes':1}]",
        "'radius':4e5,'polar_radius':3e5,'mapping':'normalized','regions':{'count':100,'jitter':1},"
        "'terrain':[{'type':'fbm','amplitude':9000},{'type':'valleys','depth':5000,'steepness':2},{"
        "'type':'fbm','wavelength':3000}]",
        "'radius':40000,'terrain':[{'type':'heightmap','path':'" STATIC_PATH
        "','raw':'s16le','scale':0.05}]",
    };
    static planet *planets[SAMPLE_PLANETS];
    if (!planets[index] && index == SAMPLE_PLANETS - 1)
        write_static();
    if (!planets[index])
        planets[index] = index == 0 ? read_planet("config/planets/terra.json")
                                    : make_planet("%s", definitions[index - 1]);
    return planets[index];
}

arena *fresh_scratch(void) {
    static arena scratch;
    if (!scratch.memory)
        scratch = arena_create();
    arena_rewind(&scratch, 0);
    return &scratch;
}

buffer read_fixture(const char *path) {
    FILE *file = fopen(path, "rb");
    buffer bytes = {};
    if (!file) {
        fail_msg("cannot read %s", path);
        return bytes;
    }
    bytes.size = fread(buffer_reserve(&bytes, MEGABYTE), 1, MEGABYTE, file);
    fclose(file);
    return bytes;
}
