// Writing files without leaving parts of them behind.
#ifndef FILES_H
#define FILES_H

#include "server/base/problem.h"

#include <stdio.h>

// Opens a file with no name, in the folder that TMPDIR names or else in /tmp. Returns null if it
// cannot.
FILE *open_temporary_file(void);

// Writes all the bytes to a descriptor. Returns false, with errno set, if it cannot.
bool write_all(int file, const void *bytes, size_t size);

// Writes a file that appears whole or not at all, and makes the folders above it.
//
// A new file has no name until it is whole. One that replaces another is called PATH.partPID for an
// instant, and so is any file while it is written to a file system that lacks O_TMPFILE, such as
// NFS.
bool write_whole_file(const char *path, const void *bytes, size_t size, problem *why);

// If `path` is such a partial file, the length of the path that it was meant for. Otherwise 0.
size_t partial_file_target(const char *path);

#endif
