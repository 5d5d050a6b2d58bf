// Writes a problem as application/problem+json.
#include "server/api/problem_json.h"

#include "server/base/json_writer.h"

static const char *title_of(status code) {
    switch (code) {
    case STATUS_MALFORMED:
        return "Bad Request";
    case STATUS_UNAUTHORIZED:
        return "Unauthorized";
    case STATUS_FORBIDDEN:
        return "Forbidden";
    case STATUS_NOT_FOUND:
        return "Not Found";
    case STATUS_WRONG_METHOD:
        return "Method Not Allowed";
    case STATUS_PRECONDITION_FAILED:
        return "Precondition Failed";
    case STATUS_HEADERS_TOO_LARGE:
        return "Request Header Fields Too Large";
    case STATUS_TOO_LARGE:
        return "Content Too Large";
    default:
        return "Service Unavailable";
    }
}

void problem_write(const problem *why, buffer *out) {
    json_open(out, nullptr, '{');
    json_string(out, "type", "about:blank");
    json_string(out, "title", "%s", title_of(why->status));
    json_number(out, "status", why->status);
    json_string(out, "detail", "%s", why->detail);
    json_close(out, '}');
    buffer_text(out, "\n");
}
