// PLANETD_VERSION, which the daemon shares with the client library.
#ifndef VERSION_H
#define VERSION_H

#include "common/version.h"

#endif
