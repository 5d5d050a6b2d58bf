// Makes a file's parent folders, and asks the file system how much space is free.
#include "server/base/folders.h"

#include "server/base/alloc.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

bool make_folders(const char *path, problem *why) {
    char *folder = must(strdup(path));
    bool made = true;
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        made = mkdir(folder, ACCESSPERMS) == 0 || errno == EEXIST ||
               FAIL(why, "cannot make the folder %s: %s", folder, strerror(errno));
        if (!made)
            break;
        *slash = '/';
    }
    deallocate(folder);
    return made;
}

free_space free_space_at(const char *path) {
    char *nearest = must(strdup(path));
    struct statvfs system = {};
    while (statvfs(nearest, &system) != 0) {
        char *slash = strrchr(nearest, '/');
        if (!slash || slash == nearest) {
            statvfs(slash ? "/" : ".", &system);
            break;
        }
        *slash = '\0';
    }
    deallocate(nearest);
    double block = (double)system.f_frsize;
    return (free_space){.bytes = system.f_blocks ? (double)system.f_bavail * block : INFINITY,
                        .files = system.f_files ? (double)system.f_favail : INFINITY,
                        .block_bytes = block};
}
