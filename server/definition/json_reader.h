// Strict reading of JSON into settings: nothing unknown, repeated or mistyped gets through.
//
// A problem names the key that it concerns. Callers put the path to that key before it.
#ifndef JSON_READER_H
#define JSON_READER_H

#include "server/base/setting.h"
#include "server/definition/source_files.h"

#include <cjson/cJSON.h>

// These return null on a syntax error, and name its line and column. The caller deletes the result.
cJSON *reader_parse(const char *text, size_t size, problem *why);
cJSON *reader_parse_file(const char *path, problem *why);

// Checks an object's keys against a table, and stores those that are not SETTING_OTHER. `extra`
// is one more key to allow, or null.
bool reader_settings(const cJSON *object, const setting *table, const char *extra, void *owner,
                     problem *why);

// The same for the object under a key, if there is one.
bool reader_section(const cJSON *parent, const char *key, const setting *table, void *owner,
                    problem *why);

// A hash of a value and all within it. Layout does not count.
uint64_t reader_digest(const cJSON *value, uint64_t seed);

// Returns a key's value, or null. `object` may be null.
const cJSON *reader_member(const cJSON *object, const char *key);

// Always fails, with the message "NAME: must be EXPECTED, not VALUE". `name` may be empty.
bool reader_refuse(const char *name, const char *expected, const cJSON *value, problem *why);

// If the key is there, it must hold text that is not empty, and `*text` is pointed at that.
bool reader_text(const cJSON *object, const char *key, const char **text, problem *why);

#endif
