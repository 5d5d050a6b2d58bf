// Writes the JSON Schema of a config from the tables of settings.
#include "server/config/schema.h"

#include "server/base/alloc.h"
#include "server/base/json_writer.h"
#include "server/config/config.h"
#include "server/definition/palette_reader.h"
#include "server/terrain/planet/layer_types.h"

#define TEXT "{\"type\":\"string\",\"minLength\":1}"
#define REFER(name) "{\"$ref\":\"#/definitions/" name "\"}"
#define LIST(least, most, item)                                                                    \
    "{\"type\":\"array\",\"minItems\":" #least ",\"maxItems\":" #most ",\"items\":" item "}"

// The schemas of the SETTING_OTHER rows. Any such row that is not listed here holds text.
static const struct {
    const setting *table;
    const char *name, *schema;
} structures[] = {
    {config_settings, "cache", REFER("cache")},
    {config_settings, "cors",
     "{\"anyOf\":[{\"const\":\"*\"},{\"type\":\"array\",\"items\":" TEXT "}]}"},
    {config_settings, "hosts", "{\"type\":\"array\",\"items\":" TEXT "}"},
    {config_settings, "trusted_proxies", "{\"type\":\"array\",\"items\":" TEXT "}"},
    {config_settings, "keys",
     LIST(1, 64, "{\"type\":\"string\",\"pattern\":\"^[A-Za-z0-9._~+/=-]{1,127}$\"}")},
    {config_settings, "planets", LIST(1, 1024, "{\"anyOf\":[" TEXT "," REFER("planet") "]}")},
    {planet_settings, "id", "{\"type\":\"string\",\"pattern\":\"^[a-z0-9][a-z0-9_-]{0,63}$\"}"},
    {planet_settings, "seed",
     "{\"type\":[\"integer\",\"string\"],\"minimum\":-9007199254740991,\"maximum\":"
     "9007199254740991}"},
    {planet_settings, "regions", REFER("regions")},
    {planet_settings, "terrain", LIST(0, 32, REFER("layer"))},
    {planet_settings, "color", REFER("color")},
};

static void write_range(const setting *row, bool nullable, buffer *out) {
    const char *type = row->type == SETTING_INTEGER ? "integer" : "number";
    json_raw(out, "type", nullable ? "[\"%s\",\"null\"]" : "\"%s\"", type);
    json_number(out, "minimum", row->min);
    json_number(out, "maximum", row->max);
    if (row->unit)
        json_string(out, "description", "In %s", row->unit);
}

void schema_of_setting(const setting *row, const char *key, buffer *out) {
    json_open(out, key, '{');
    if (row->type == SETTING_CHOICE) {
        json_string(out, "type", "string");
        json_open(out, "enum", '[');
        for (const char *const *choice = row->choices; *choice; choice++)
            json_string(out, nullptr, "%s", *choice);
        json_close(out, ']');
        json_string(out, "default", "%s", row->choices[(int)row->initial]);
    } else {
        write_range(row, isnan(row->initial), out);
        if (!isnan(row->initial))
            json_number(out, "default", row->initial);
    }
    json_close(out, '}');
}

static void write_gradient(const setting *row, buffer *out) {
    json_raw(out, row->name,
             "{\"type\":\"array\",\"minItems\":1,\"maxItems\":%d,\"items\":{\"type\":\"array\","
             "\"minItems\":2,\"maxItems\":2,\"items\":[{",
             MAX_STOPS);
    write_range(row, false, out);
    buffer_text(out,
                "},{\"type\":\"string\",\"pattern\":\"^#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?$\"}]}}");
}

static const char *structure_of(const setting *table, const char *name) {
    for (int k = 0; k < COUNT_OF(structures); k++)
        if (structures[k].table == table && strcmp(structures[k].name, name) == 0)
            return structures[k].schema;
    return TEXT;
}

// Writes the schema of an object whose keys are a table's rows. `type` is a layer's type, or null
// for other objects. A layer requires its type and any path, and a planet requires its id.
static void write_object(const char *key, const setting *table, const char *type, buffer *out) {
    json_raw(out, key, "{\"type\":\"object\",\"additionalProperties\":false");
    if (type || table == planet_settings)
        json_raw(out, "required", "[\"%s\"%s]", type ? "type" : "id",
                 setting_find(table, "path") ? ",\"path\"" : "");
    json_open(out, "properties", '{');
    if (type)
        json_raw(out, "type", "{\"const\":\"%s\"}", type);
    for (const setting *row = table; row->name; row++) {
        if (row->type != SETTING_OTHER)
            schema_of_setting(row, row->name, out);
        else if (table == palette_settings)
            write_gradient(row, out);
        else
            json_raw(out, row->name, "%s", structure_of(table, row->name));
    }
    buffer_text(out, "}}");
}

void schema_of_config(buffer *out) {
    buffer_text(out, "{\"$schema\":\"http://json-schema.org/draft-07/schema#\","
                     "\"title\":\"A planetd config, or one planet\","
                     "\"anyOf\":[" REFER("config") "," REFER("planet") "],\"definitions\":{");
    write_object("config", config_settings, nullptr, out);
    write_object("cache", cache_settings, nullptr, out);
    write_object("planet", planet_settings, nullptr, out);
    write_object("regions", region_settings, nullptr, out);
    write_object("color", palette_settings, nullptr, out);
    json_raw(out, "layer", "{\"oneOf\":[");
    for (const layer_type *const *type = layer_types; *type; type++)
        write_object(nullptr, (*type)->settings, (*type)->name, out);
    buffer_text(out, "]}}}\n");
}
