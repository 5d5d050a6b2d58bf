// The release of planetd that these headers belong to. The daemon, the client library and the
// packages all take their version from here.
#ifndef PD_VERSION_H
#define PD_VERSION_H

#define PLANETD_VERSION_MAJOR 0
#define PLANETD_VERSION_MINOR 2
#define PLANETD_VERSION_PATCH 0
#define PLANETD_VERSION_SUFFIX "-dev" // empty in a release

// For comparisons in #if. Version 1.2.3 is 10203.
#define PLANETD_VERSION_NUMBER                                                                     \
    (PLANETD_VERSION_MAJOR * 10000 + PLANETD_VERSION_MINOR * 100 + PLANETD_VERSION_PATCH)

#define PD_QUOTE(token) #token
#define PD_DOTTED(major, minor, patch) PD_QUOTE(major) "." PD_QUOTE(minor) "." PD_QUOTE(patch)

// A string literal, such as "1.2.3" or "1.3.0-dev".
#define PLANETD_VERSION                                                                            \
    PD_DOTTED(PLANETD_VERSION_MAJOR, PLANETD_VERSION_MINOR, PLANETD_VERSION_PATCH)                 \
    PLANETD_VERSION_SUFFIX

#endif
