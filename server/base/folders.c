#include "server/base/folders.h"

#include "server/base/alloc.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool make_folders(const char *path, problem *why) {
    char *folder = must(strdup(path));
    bool made = true;
    for (char *slash = strchr(folder + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        made = mkdir(folder, 0777) == 0 || errno == EEXIST ||
               FAIL(why, "cannot make the folder %s: %s", folder, strerror(errno));
        *slash = '/';
    }
    free(folder);
    return made;
}
