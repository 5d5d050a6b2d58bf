// Resolves the address to listen on, and binds a socket to it.
#include "server/http/listener.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Returns the socket, or -1 with errno set.
static int bind_and_listen(const struct addrinfo *address) {
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

bool listener_open(endpoint where, listener *out, problem *why) {
    char port[NI_MAXSERV];
    snprintf(port, sizeof port, "%d", where.port);
    out->url = endpoint_to_url(where);
    struct addrinfo *found;
    int error =
        getaddrinfo(where.host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error)
        return FAIL(why, "cannot listen on %s: %s", out->url.text, gai_strerror(error));
    out->socket = bind_and_listen(found);
    error = errno;
    freeaddrinfo(found);
    if (out->socket < 0)
        return FAIL(why, "cannot listen on %s: %s%s", out->url.text, strerror(error),
                    error == EADDRINUSE ? "; choose another port with --listen" : "");

    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    getsockname(out->socket, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, nullptr, 0, port, sizeof port, NI_NUMERICSERV);
    where.port = (int)strtol(port, nullptr, 10);
    out->url = endpoint_to_url(where);
    return true;
}
