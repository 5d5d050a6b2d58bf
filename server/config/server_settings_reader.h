// Reads everything in a config but its planets.
#ifndef SERVER_SETTINGS_READER_H
#define SERVER_SETTINGS_READER_H

#include "server/config/config.h"

// `root` is the object in `file`, or null for the defaults. The settings in `out` must have been
// reset. Release them whatever the result.
bool server_settings_read(const cJSON *root, const char *file, config *out, problem *why);
void server_settings_release(config *settings);

#endif
