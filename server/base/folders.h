// Making folders, and measuring the free space in them.
#ifndef FOLDERS_H
#define FOLDERS_H

#include "server/base/problem.h"

// Makes every missing folder above the file at `path`.
bool make_folders(const char *path, problem *why);

// What an ordinary user may still take. A figure that the file system does not give is INFINITY.
typedef struct {
    double bytes, files, block_bytes;
} free_space;

// Measures the file system where a path is, or would be made.
free_space free_space_at(const char *path);

#endif
