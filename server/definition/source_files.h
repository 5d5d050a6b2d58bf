// The list of files that a config or a definition was read from. A reload uses it to tell whether
// anything has changed.
#ifndef SOURCE_FILES_H
#define SOURCE_FILES_H

#include "server/base/buffer.h"

// A file that is being read, and the list to which the files that it names are added.
typedef struct {
    const char *path;
    buffer *all; // zeroed at first
} source_file;

// Adds a file that `holder` names to the list, and returns it with its path resolved.
source_file source_file_add(source_file holder, const char *path);

// Adds the files of one such list to another, as they were when they were first added.
void source_files_copy(const buffer *from, buffer *to);

// Whether any file on such a list has been written, replaced or removed since it was added.
bool source_files_changed(const buffer *all);
void source_files_release(buffer *all);

// Resolves `path` against the folder of the file `holder`. The caller frees the result.
char *resolve_path(const char *holder, const char *path);

#endif
