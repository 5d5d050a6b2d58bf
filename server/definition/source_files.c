// Records each source file's status, so that a later change to it can be noticed.
#include "server/definition/source_files.h"

#include "server/base/alloc.h"

#include <string.h>
#include <sys/stat.h>

char *resolve_path(const char *holder, const char *path) {
    const char *slash = *path == '/' ? nullptr : strrchr(holder, '/');
    buffer resolved = {};
    buffer_format(&resolved, "%.*s%s", slash ? (int)(slash + 1 - holder) : 0, holder, path);
    return (char *)resolved.bytes;
}

typedef struct {
    char *path;
    int64_t stamp[4]; // its change time, size and inode, or zeros if it is missing
} stamped_file;

static stamped_file stamp(char *path) {
    struct stat about = {};
    stat(path, &about);
    return (stamped_file){.path = path,
                          .stamp = {about.st_ctim.tv_sec, about.st_ctim.tv_nsec, about.st_size,
                                    (int64_t)about.st_ino}};
}

source_file source_file_add(source_file holder, const char *path) {
    stamped_file file = stamp(resolve_path(holder.path, path));
    buffer_append(holder.all, &file, sizeof file);
    return (source_file){.path = file.path, .all = holder.all};
}

void source_files_copy(const buffer *from, buffer *to) {
    for (size_t k = 0; k < from->size / sizeof(stamped_file); k++) {
        stamped_file file = ((const stamped_file *)from->bytes)[k];
        file.path = must(strdup(file.path));
        buffer_append(to, &file, sizeof file);
    }
}

bool source_files_changed(const buffer *all) {
    const stamped_file *files = (const stamped_file *)all->bytes;
    for (size_t k = 0; k < all->size / sizeof *files; k++)
        if (memcmp(stamp(files[k].path).stamp, files[k].stamp, sizeof files->stamp) != 0)
            return true;
    return false;
}

void source_files_release(buffer *all) {
    for (size_t k = 0; k < all->size / sizeof(stamped_file); k++)
        deallocate(((stamped_file *)all->bytes)[k].path);
    deallocate(all->bytes);
}
