// The one error type: what was wrong with the input, in words for the person who sent it.
#ifndef PROBLEM_H
#define PROBLEM_H

// Numbered as in HTTP.
typedef enum {
    STATUS_OK = 200,
    STATUS_MALFORMED = 400,
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
    STATUS_WRONG_METHOD = 405,
    STATUS_PRECONDITION_FAILED = 412,
    STATUS_TOO_LARGE = 413,
    STATUS_HEADERS_TOO_LARGE = 431,
    STATUS_UNAVAILABLE = 503,
} status;

typedef struct {
    status status;
    char detail[768]; // free of control characters, whatever was quoted in it
} problem;

[[gnu::format(printf, 3, 4)]] void problem_set(problem *why, status code, const char *format, ...);

// Puts text, such as a file's name, before the detail.
[[gnu::format(printf, 2, 3)]] void problem_prefix(problem *why, const char *format, ...);

// Shortens each path that the detail has as a prefix, as in "/srv/a.json: ", to its file's name.
void problem_hide_folders(problem *why);

// These set or prefix the problem and evaluate to false, for `return FAIL(why, ...)`.
#define FAIL_WITH(why, status, ...) (problem_set(why, status, __VA_ARGS__), false)
#define FAIL(why, ...) FAIL_WITH(why, STATUS_MALFORMED, __VA_ARGS__)
#define FAIL_WITHIN(why, ...) (problem_prefix(why, __VA_ARGS__), false)

// One line on standard error. It is dropped if that is a full pipe, which must not stall a daemon.
[[gnu::format(printf, 1, 2)]] void log_line(const char *format, ...);

#endif
