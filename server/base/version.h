// The release. The Makefile reads it from here.
#ifndef VERSION_H
#define VERSION_H

#define PLANETD_VERSION "0.2.0-dev"

#endif
