// `planetd get`: one resource, by the daemon's own path, with no server and no cache file.
#include "server/cli/commands.h"

#include "server/api/resource.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool save(const blob *body, const char *path, problem *why) {
    FILE *file = path && strcmp(path, "-") != 0 ? fopen(path, "wb") : stdout;
    bool written = file && fwrite(body->bytes, 1, body->size, file) == body->size;
    if (file && fclose(file) == 0 && written)
        return true;
    return FAIL(why, "cannot write %s: %s", path ? path : "the output", strerror(errno));
}

bool command_get(const arguments *given, config *settings, problem *why) {
    service daemon;
    if (!service_open(&daemon, settings, (store_options){.workers = 1, .max_queue = 1}, why))
        return false;
    resource r;
    blob *body = resource_parse(&daemon, "GET", given->operand, &r, why)
                     ? resource_await(&r, FORM_PLAIN, why)
                     : NULL;
    bool saved = body && save(body, given->flags[FLAG_OUTPUT], why);
    blob_release(body);
    resource_release(&r);
    service_close(&daemon);
    return saved;
}
