// The subcommands. Each returns false with the cause.
#ifndef COMMANDS_H
#define COMMANDS_H

#include "server/config/config.h"

// NULL where not given.
typedef struct {
    const char *operand;
    const char *config, *listen, *cache, *workers, *output;
} arguments;

bool command_serve(const arguments *given, config *settings, problem *why);
bool command_get(const arguments *given, config *settings, problem *why);

#endif
