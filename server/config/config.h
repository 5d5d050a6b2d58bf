// The daemon's configuration: a file, or the defaults with the built-in planets.
#ifndef CONFIG_H
#define CONFIG_H

#include "server/base/ip.h"
#include "server/config/served_planet.h"

enum { MAX_PLANETS = 1024, MAX_KEYS = 64 };

// A key that admits a client. It is padded with zeros, so that all keys take as long to compare.
typedef struct {
    char text[128];
} access_key;

extern const setting config_settings[], cache_settings[];

typedef struct {
    char host[256]; // a name or an address, without brackets
    int port;       // 0 for any that is free
} endpoint;

typedef struct {
    char text[sizeof "http://[]:65535" + sizeof(endpoint)];
} endpoint_url;

endpoint_url endpoint_to_url(endpoint where);

typedef struct {
    char *path; // null when there is no home folder to derive it from
    int memory_mb, disk_mb;
} cache_config;

typedef enum { CORS_LOOPBACK, CORS_LISTED, CORS_ANY } cors_policy;

typedef struct {
    endpoint listen;
    int workers, max_queue, timeout;
    cache_config cache;
    char *public_url; // without a slash at its end; "" when not given
    cors_policy cors;
    char **origins; // for CORS_LISTED, ended by null
    char **hosts;   // ended by null, or null when not given
    ip_range *trusted_proxies;
    int trusted_proxy_count;
    char *access_log;        // or null
    uint64_t restart_digest; // a hash of the settings above, which a reload cannot change

    access_key keys[MAX_KEYS];
    int key_count;
    char only[MAX_ID_LENGTH + 1]; // the id of the one planet to load, or "" for all
    load_options loading;
    served_planet *planets[MAX_PLANETS];
    int planet_count;
    buffer files; // every file that was read or tried, as in source_files.h
} config;

typedef struct {
    const char *path; // a config or a single planet's file, or null for the defaults
    const char *only; // if this starts with an id, planets with any other are skipped
    load_options loading;
} config_source;

// Release `out` whatever the result.
bool config_load(config_source source, config *out, problem *why);
void config_release(config *settings);

// Whether this is one of the `trusted_proxies`.
bool config_trusts(const config *settings, ip_address peer);

// These apply the command line's flags, which override the file.
bool config_set_listen(config *settings, const char *text, problem *why);
bool config_set_workers(config *settings, const char *text, problem *why);
void config_set_cache_path(config *settings, const char *path);

// The number of cores that this process may run on.
int usable_cores(void);

#endif
