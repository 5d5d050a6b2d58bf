// Strict reading of JSON into settings: nothing unknown, repeated or mistyped gets through.
//
// A problem names the key that it concerns. Callers put the path to that key before it.
#ifndef JSON_READER_H
#define JSON_READER_H

#include "server/base/setting.h"

#include <cjson/cJSON.h>

// NULL on a syntax error, whose line and column are named. The caller deletes the result.
cJSON *reader_parse(const char *text, size_t size, problem *why);
cJSON *reader_parse_file(const char *path, problem *why);

// Checks an object's keys against a table, and stores those that are not SETTING_OTHER. `extra`
// is one more key to allow, or NULL.
bool reader_settings(const cJSON *object, const setting *table, const char *extra, void *owner,
                     problem *why);

// The same for the object under a key, if there is one.
bool reader_section(const cJSON *parent, const char *key, const setting *table, void *owner,
                    problem *why);

// A hash of a value and all within it. Layout does not count.
uint64_t reader_digest(const cJSON *value, uint64_t seed);

// A key's value, or NULL.
const cJSON *reader_member(const cJSON *object, const char *key);

// Fails with "name: must be `expected`, not" what the value is.
bool reader_refuse(const char *name, const char *expected, const cJSON *value, problem *why);

// If the key is there, it must hold text that is not empty, and `*text` is pointed at that.
bool reader_text(const cJSON *object, const char *key, const char **text, problem *why);

// A file that is being read, and the list of all that the config has drawn on.
typedef struct {
    const char *path;
    buffer *all; // zeroed at first
} source_file;

// Adds a file that `holder` names to the list.
source_file reader_refer(source_file holder, const char *path);

// Adds the files of one such list to another, as they were when they were first added.
void reader_copy_files(const buffer *from, buffer *to);

// Whether any file on such a list has been written, replaced or removed since it was added.
bool reader_files_changed(const buffer *all);
void reader_forget_files(buffer *all);

// `path` as seen from the folder of the file that holds it. The caller frees the result.
char *reader_resolve(const char *holder, const char *path);

#endif
