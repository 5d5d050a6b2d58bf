// Folders, made as they are needed.
#ifndef FOLDERS_H
#define FOLDERS_H

#include "server/base/problem.h"

// All those above a file.
bool make_folders(const char *path, problem *why);

#endif
