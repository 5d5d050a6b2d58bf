#include "server/http/gate.h"
#include "server/api/query_string.h"

#include <netdb.h>
#include <stdio.h>
#include <strings.h>

#define BEARER "Bearer "

bool gate_admits(client from, const char *target, problem *why) {
    catalog *planets = from.service->planets;
    if (!catalog_has_keys(planets))
        return true;
    const char *header = client_header(from, MHD_HTTP_HEADER_AUTHORIZATION);
    if (header && strncasecmp(header, BEARER, strlen(BEARER)) == 0 &&
        catalog_accepts(planets, header + strlen(BEARER) + strspn(header + strlen(BEARER), " ")))
        return true;
    char key[sizeof(access_key)];
    return (url_parameter(target, "key", key, sizeof key) && catalog_accepts(planets, key)) ||
           FAIL_WITH(why, STATUS_UNAUTHORIZED,
                     "a valid key is needed, as \"Authorization: Bearer KEY\" or as ?key=KEY");
}

address gate_address(client from) {
    address found = {""};
    const char *chain =
        *from.service->settings->public_url ? client_header(from, "X-Forwarded-For") : NULL;
    if (chain) {
        const char *comma = strrchr(chain, ','), *last = comma ? comma + 1 : chain;
        snprintf(found.text, sizeof found.text, "%s", last + strspn(last, " "));
        return found;
    }
    const struct sockaddr *peer =
        MHD_get_connection_info(from.connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    getnameinfo(
        peer, peer->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6),
        found.text, sizeof found.text, NULL, 0, NI_NUMERICHOST);
    return found;
}
