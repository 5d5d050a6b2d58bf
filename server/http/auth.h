// Access control: the host names that the daemon answers to, and its keys.
#ifndef AUTH_H
#define AUTH_H

#include "server/http/reply.h"

// True if the daemon answers to the name in the request's Host header.
bool auth_knows_host(const exchange *e, problem *why);

// True if the daemon has no keys, or the request has one of them.
bool auth_admits(const exchange *e, const char *target, problem *why);

// Decodes as much of a URL's path as can go into a log. A mistyped URL may hold a key anywhere, so
// the keys of `planets` are looked for, unless it is null.
void auth_path_for_log(catalog *planets, const char *path, char *out, size_t capacity);

#endif
