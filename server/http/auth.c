// Checks a request's Host header and key, and keeps keys out of the log.
#include "server/http/auth.h"

#include "server/producers/query_string.h"

#include <strings.h>

#define BEARER "Bearer "

enum { MAX_PADDING = 2 }; // A key in base64 ends with up to this many "=".

bool auth_knows_host(const exchange *e, problem *why) {
    const char *host = e->headers.values[HEADER_HOST];
    return allows_host(e->service->settings, host) ||
           FAIL_WITH(why, STATUS_FORBIDDEN,
                     "this server does not answer to the name \"%.80s\"; add it to \"hosts\" in "
                     "the config",
                     host);
}

// CesiumJS turns each "+" of a query's value into a space, and drops the "=" at its end.
static bool has_key_in_query(catalog *planets, const char *target) {
    char key[sizeof(access_key) + MAX_PADDING] = "";
    if (!url_parameter(target, "key", key, sizeof(access_key)))
        return false;
    for (char *space; (space = strchr(key, ' '));)
        *space = '+';
    bool accepted = catalog_accepts(planets, key);
    for (int k = 0; k < MAX_PADDING; k++) {
        key[strlen(key)] = '=';
        accepted |= catalog_accepts(planets, key);
    }
    return accepted;
}

bool auth_admits(const exchange *e, const char *target, problem *why) {
    catalog *planets = e->service->planets;
    if (!catalog_has_keys(planets))
        return true;
    const char *given = e->headers.values[HEADER_AUTHORIZATION];
    if (given && strncasecmp(given, BEARER, strlen(BEARER)) == 0 &&
        catalog_accepts(planets, given + strlen(BEARER) + strspn(given + strlen(BEARER), " ")))
        return true;
    return has_key_in_query(planets, target) ||
           FAIL_WITH(why, STATUS_UNAUTHORIZED,
                     "a valid key is needed, as \"Authorization: Bearer KEY\" or as ?key=KEY");
}

// The path is also cut at any of "?&;#=%". No valid path has one, and what follows may be a key,
// even a wrong one.
void auth_path_for_log(catalog *planets, const char *path, char *out, size_t capacity) {
    percent_decode(path, strcspn(path, "?"), out, capacity);
    if (planets)
        catalog_cut_at_key(planets, out);
    out[strcspn(out, "?&;#=%")] = '\0';
}
