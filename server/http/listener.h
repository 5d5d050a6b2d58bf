// The listening socket.
#ifndef LISTENER_H
#define LISTENER_H

#include "server/config/config.h"

typedef struct {
    int socket;
    endpoint_url url; // with the port that was really bound
} listener;

bool listener_open(endpoint where, listener *out, problem *why);

#endif
