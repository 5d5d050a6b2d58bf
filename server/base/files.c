// Temporary files, and files that are written atomically.
#include "server/base/files.h"

#include "server/base/alloc.h"
#include "server/base/buffer.h"
#include "server/base/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PARTIAL_SUFFIX ".part"
enum { WRITE_TRIES = 4 };

FILE *open_temporary_file(void) {
    const char *folder = getenv("TMPDIR");
    buffer name = {};
    buffer_format(&name, "%s/planetd-XXXXXX", folder && *folder ? folder : P_tmpdir);
    int descriptor = mkostemp((char *)name.bytes, O_CLOEXEC);
    if (descriptor >= 0)
        unlink((char *)name.bytes);
    deallocate(name.bytes);
    return descriptor < 0 ? nullptr : must(fdopen(descriptor, "w+b"));
}

bool write_all(int file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, (const char *)bytes + done, size - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

static bool give_name(int file, const char *path) {
    char link[sizeof "/proc/self/fd/2147483647"];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static bool write_unnamed(const char *path, const char *partial, const void *bytes, size_t size) {
    char *copy = must(strdup(path));
    int file = open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    deallocate(copy);
    if (file < 0)
        return false;
    bool written =
        write_all(file, bytes, size) &&
        (give_name(file, path) || (give_name(file, partial) && rename(partial, path) == 0));
    close(file);
    return written;
}

static bool write_named(const char *path, const char *partial, const void *bytes, size_t size) {
    int file = open(partial, O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    if (file < 0)
        return false;
    bool written = write_all(file, bytes, size);
    return close(file) == 0 && written && rename(partial, path) == 0;
}

// It tries again after ENOENT, which means that the folder is missing, or that another process has
// deleted the partial file.
bool write_whole_file(const char *path, const void *bytes, size_t size, problem *why) {
    buffer name = {};
    buffer_format(&name, "%s" PARTIAL_SUFFIX "%d", path, (int)getpid());
    const char *partial = (char *)name.bytes;
    bool written = false;
    for (int tries = 0; tries < WRITE_TRIES; tries++) {
        written =
            write_unnamed(path, partial, bytes, size) || write_named(path, partial, bytes, size);
        if (written)
            break;
        int cause = errno;
        problem_set(why, STATUS_UNAVAILABLE, "cannot write %s: %s", path, strerror(cause));
        unlink(partial);
        if (cause != ENOENT || !make_folders(path, why))
            break;
    }
    deallocate(name.bytes);
    return written;
}

size_t partial_file_target(const char *path) {
    const char *suffix = strrchr(path, '.');
    if (!suffix || strncmp(suffix, PARTIAL_SUFFIX, strlen(PARTIAL_SUFFIX)) != 0)
        return 0;
    const char *number = suffix + strlen(PARTIAL_SUFFIX);
    return *number && !number[strspn(number, "0123456789")] ? (size_t)(suffix - path) : 0;
}
