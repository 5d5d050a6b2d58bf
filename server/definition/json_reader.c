// Parses JSON with cJSON, explains its syntax errors, and checks objects against tables of
// settings.
#include "server/definition/json_reader.h"

#include "server/base/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

constexpr size_t MAX_FILE_SIZE = 16 * MEGABYTE;

enum {
    UTF16_MARK_MIN = 0xfe,   // UTF-16's byte order mark starts with 0xfe or 0xff.
    CURLY_QUOTE_LEAD = 0xe2, // Typographic quotes start with this byte in UTF-8.
};

#define ESCAPED_NUL "\\u0000"

static bool is_utf8_continuation(char c) {
    return ((uint8_t)c & 0xc0) == 0x80;
}

static bool is_blank(char c) {
    return c && strchr(" \t\r\n", c);
}

// Guesses which of the usual mistakes made cJSON stop at `at`.
static const char *syntax_hint(const char *text, const char *at, const char *end) {
    if (end - text >= 2 && (!text[0] || !text[1] || (uint8_t)text[0] >= UTF16_MARK_MIN))
        return "the file seems to be UTF-16; save it as UTF-8";
    // cJSON stops on the offending character, or just after it where a key should start.
    for (const char *c = at > text ? at - 1 : at; c <= at && c < end; c++) {
        const char *before = c;
        while (before > text && is_blank(before[-1]))
            before--;
        if (*c == '/' || *c == '#')
            return "JSON has no comments";
        if ((*c == '}' || *c == ']') && before > text && before[-1] == ',')
            return "JSON allows no trailing comma";
        if (*c == '\'' || (uint8_t)*c == CURLY_QUOTE_LEAD)
            return "JSON needs plain double quotes";
    }
    return at + 1 >= end ? "the text ends early or oddly" : "not valid JSON";
}

static void syntax_error(const char *text, const char *at, const char *cause, problem *why) {
    int line = 1, column = 1;
    for (const char *c = text; c < at; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + !is_utf8_continuation(*c);
    }
    problem_set(why, STATUS_MALFORMED, "line %d, column %d: %s", line, column, cause);
}

// cJSON would cut a string short at a NUL, whether raw or escaped.
static const char *find_nul(const char *text, const char *end) {
    for (const char *c = text; c < end; c += *c == '\\' ? 2 : 1)
        if (!*c || ((size_t)(end - c) >= strlen(ESCAPED_NUL) &&
                    memcmp(c, ESCAPED_NUL, strlen(ESCAPED_NUL)) == 0))
            return c;
    return nullptr;
}

cJSON *reader_parse(const char *text, size_t size, problem *why) {
    const char *end = text + size, *stop = text;
    errno = 0;
    cJSON *root = cJSON_ParseWithLengthOpts(text, size, &stop, false);
    while (root && stop < end && is_blank(*stop))
        stop++;
    const char *nul = root ? find_nul(text, end) : nullptr;
    if (!root && errno == ENOMEM)
        problem_set(why, STATUS_UNAVAILABLE, "there is not enough memory to parse this JSON");
    else if (!root || stop < end)
        syntax_error(text, stop, syntax_hint(text, stop, end), why);
    else if (nul)
        syntax_error(text, nul, "a NUL character is not allowed", why);
    else
        return root;
    cJSON_Delete(root);
    return nullptr;
}

cJSON *reader_parse_file(const char *path, problem *why) {
    char *text = reallocate(nullptr, MAX_FILE_SIZE + 1);
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;
    cJSON *root = nullptr;
    if (!file || ferror(file))
        problem_set(why, STATUS_MALFORMED, "cannot read it: %s", strerror(errno));
    else if (size > MAX_FILE_SIZE)
        problem_set(why, STATUS_MALFORMED, "larger than %zu MB", MAX_FILE_SIZE / MEGABYTE);
    else
        root = reader_parse(text, size, why);
    if (file)
        fclose(file);
    deallocate(text);
    return root;
}

static uint64_t text_digest(const char *text, uint64_t seed) {
    return text ? XXH3_64bits_withSeed(text, strlen(text), seed) : seed;
}

uint64_t reader_digest(const cJSON *value, uint64_t seed) {
    const double facts[] = {value->type, value->valuedouble, cJSON_GetArraySize(value)};
    uint64_t digest = XXH3_64bits_withSeed(facts, sizeof facts, seed);
    digest = text_digest(value->valuestring, text_digest(value->string, digest));
    for (const cJSON *item = value->child; item; item = item->next)
        digest = reader_digest(item, digest);
    return digest;
}

const cJSON *reader_member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

bool reader_refuse(const char *name, const char *expected, const cJSON *value, problem *why) {
    char *given = must(cJSON_PrintUnformatted(value));
    problem_set(why, STATUS_MALFORMED, "%s%smust be %s, not %.80s", name, *name ? ": " : "",
                expected, given);
    deallocate(given);
    return false;
}

static bool refuse_key(const char *key, const setting *table, const char *extra, problem *why) {
    buffer known = {};
    buffer_format(&known, "%s", extra ? extra : "");
    for (const setting *row = table; row->name; row++)
        buffer_format(&known, "%s%s", known.size ? ", " : "", row->name);
    problem_set(why, STATUS_MALFORMED, "%.80s: unknown key; the keys here are %s", key,
                (char *)known.bytes);
    deallocate(known.bytes);
    return false;
}

static bool read_value(const cJSON *value, const setting *row, void *owner, problem *why) {
    if (*row->name == '$') // "$schema" is only for editors.
        return cJSON_IsString(value) || reader_refuse(row->name, "a string", value, why);
    if (row->type == SETTING_OTHER || (cJSON_IsNull(value) && isnan(row->initial)))
        return true;
    if (row->type == SETTING_CHOICE && cJSON_IsString(value))
        return setting_parse(row, owner, value->valuestring, why);
    if (cJSON_IsNumber(value))
        return setting_set(row, owner, value->valuedouble, why);
    char *given = must(cJSON_PrintUnformatted(value));
    setting_refuse(row, given, why);
    deallocate(given);
    return false;
}

bool reader_settings(const cJSON *object, const setting *table, const char *extra, void *owner,
                     problem *why) {
    for (const cJSON *value = object->child; value; value = value->next) {
        if (reader_member(object, value->string) != value)
            return FAIL(why, "%.80s: duplicate key; give it once", value->string);
        if (extra && strcmp(value->string, extra) == 0)
            continue;
        const setting *row = setting_find(table, value->string);
        if (!row)
            return refuse_key(value->string, table, extra, why);
        if (!read_value(value, row, owner, why))
            return false;
    }
    return true;
}

bool reader_section(const cJSON *parent, const char *key, const setting *table, void *owner,
                    problem *why) {
    const cJSON *object = reader_member(parent, key);
    if (object && !cJSON_IsObject(object))
        return reader_refuse(key, "an object", object, why);
    return !object || reader_settings(object, table, nullptr, owner, why) ||
           FAIL_WITHIN(why, "%s.", key);
}

bool reader_text(const cJSON *object, const char *key, const char **text, problem *why) {
    const cJSON *value = reader_member(object, key);
    if (!value)
        return true;
    if (!cJSON_IsString(value) || !*value->valuestring)
        return reader_refuse(key, "a string that is not empty", value, why);
    *text = value->valuestring;
    return true;
}
