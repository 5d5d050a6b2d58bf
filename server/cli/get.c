// `planetd get`: writes one resource as the daemon would serve it, with no server and no cache
// file.
#include "server/cli/commands.h"

#include "server/api/call.h"
#include "server/base/files.h"
#include "server/store/database_detect.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *path, const struct stat *target) {
    struct stat file;
    return stat(path, &file) == 0 && file.st_dev == target->st_dev && file.st_ino == target->st_ino;
}

static bool is_or_names(const char *path, bool may_list_planets, const struct stat *target);

// Whether a value of a config, or anything in it, is the path of the target.
static bool names_file(const cJSON *value, const char *holder, bool may_list_planets,
                       const struct stat *target) {
    bool lists_planets = may_list_planets && value->string && strcmp(value->string, "planets") == 0;
    for (const cJSON *item = value->child; item; item = item->next) {
        bool named = false;
        if (!cJSON_IsString(item)) {
            named = names_file(item, holder, may_list_planets, target);
        } else if (lists_planets || (item->string && strcmp(item->string, "path") == 0)) {
            char *path = resolve_path(holder, item->valuestring);
            named = lists_planets ? is_or_names(path, false, target) : is_same_file(path, target);
            deallocate(path);
        }
        if (named)
            return true;
    }
    return false;
}

// Whether the JSON file at `path` is the target or names it. The JSON is read again, because `get`
// loads only one planet, and the others' files must not be overwritten either. A pipe is skipped,
// because it cannot be read twice.
static bool is_or_names(const char *path, bool may_list_planets, const struct stat *target) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    cJSON *root = reader_parse_file(path, &(problem){});
    bool used =
        is_same_file(path, target) || (root && names_file(root, path, may_list_planets, target));
    cJSON_Delete(root);
    return used;
}

// Refuses an output path that would overwrite a cache, the config or a file that the config names.
static bool check_target(const char *path, const char *config_path, problem *why) {
    struct stat target;
    if (stat(path, &target) != 0 || !S_ISREG(target.st_mode))
        return true;
    if (database_owns_file(path))
        return FAIL(why, "-o: %s belongs to a planetd cache; name another file", path);
    return !config_path || !is_or_names(config_path, true, &target) ||
           FAIL(why, "-o: %s is the config, or a file that it names; name another file", path);
}

// The file keeps its owner, mode and links. Its room is reserved before a byte of it is changed, so
// a full disk leaves it as it was. False, with errno set, if it cannot be written.
static bool overwrite(int file, const blob *body) {
    struct stat before;
    if (fstat(file, &before) != 0 || !S_ISREG(before.st_mode))
        return write_all(file, body->bytes, body->size);
    off_t size = (off_t)body->size;
    int cause =
        size > before.st_size ? posix_fallocate(file, before.st_size, size - before.st_size) : 0;
    if (!cause)
        return write_all(file, body->bytes, body->size) && ftruncate(file, size) == 0;
    if (ftruncate(file, before.st_size) == 0)
        errno = cause;
    return false;
}

// `path` is null for standard output.
static bool save(const blob *body, const char *path, problem *why) {
    int file = path ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE) : STDOUT_FILENO;
    bool written =
        file >= 0 && (path ? overwrite(file, body) : write_all(file, body->bytes, body->size));
    if (file >= 0 && close(file) == 0 && written)
        return true;
    return FAIL(why, "cannot write %s: %s", path ? path : "the output", strerror(errno));
}

bool command_get(const arguments *given, config *settings, problem *why) {
    const char *output = given->flags[FLAG_OUTPUT];
    const char *path = output && strcmp(output, "-") != 0 ? output : nullptr;
    if (path && !check_target(path, given->flags[FLAG_CONFIG], why))
        return false;
    service daemon;
    if (!service_open(&daemon, settings, (store_options){.workers = 1, .max_queue = 1}, why))
        return false;
    api_call call;
    blob *body = call_parse(&daemon, "GET", given->operand, &call, why)
                     ? call_await(&call, FORM_PLAIN, why)
                     : nullptr;
    bool saved = body && save(body, path, why);
    blob_release(body);
    call_release(&call);
    service_close(&daemon);
    return saved;
}
