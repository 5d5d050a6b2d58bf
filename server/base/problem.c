// Formats problems and log lines, replacing any control characters in them.
#include "server/base/problem.h"

#include <ctype.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LOG_TIMEOUT_MS = 100 };

static void describe(problem *why, const char *format, va_list arguments) {
    vsnprintf(why->detail, sizeof why->detail, format, arguments);
    for (char *c = why->detail; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
}

void problem_set(problem *why, status code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(why, format, arguments);
    va_end(arguments);
    why->status = code;
}

void problem_prefix(problem *why, const char *format, ...) {
    problem prefix, inner = *why;
    va_list arguments;
    va_start(arguments, format);
    describe(&prefix, format, arguments);
    va_end(arguments);
    problem_set(why, inner.status, "%s%s", prefix.detail, inner.detail);
}

void problem_hide_folders(problem *why) {
    char *part = why->detail;
    for (char *end; (end = strstr(part, ": ")); part = end + strlen(": ")) {
        const char *slash = memrchr(part, '/', (size_t)(end - part));
        if (slash) {
            memmove(part, slash + 1, strlen(slash + 1) + 1);
            end -= slash + 1 - part;
        }
    }
}

void log_line(const char *format, ...) {
    problem line;
    va_list arguments;
    va_start(arguments, format);
    describe(&line, format, arguments);
    va_end(arguments);
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, LOG_TIMEOUT_MS) > 0)
        fprintf(stderr, "planetd: %s\n", line.detail);
}
