// The subcommands. Each returns false with the cause.
#ifndef COMMANDS_H
#define COMMANDS_H

#include "server/config/config.h"
#include "server/store/store.h"

typedef enum {
    FLAG_CONFIG,
    FLAG_LISTEN,
    FLAG_CACHE,
    FLAG_WORKERS,
    FLAG_WATCH,
    FLAG_OUTPUT,
    FLAG_LEVELS,
    FLAG_REGION,
    FLAG_TILES,
    FLAG_SHARD,
    FLAG_DRY_RUN,
    FLAGS,
} flag;

// The parsed command line. An entry is null where it was not given, and "" for a flag that takes no
// value.
typedef struct {
    const char *operand, *flags[FLAGS];
    const char *planet; // the operand from its planet's id on, if only that planet is needed
    load_options loading;
} arguments;

typedef bool command_runner(const arguments *given, config *settings, problem *why);
command_runner command_serve, command_get, command_bake, command_cache;

// Loads the config that the arguments name, and lets their flags override it. Release `out`
// whatever the result.
bool load_settings(const arguments *given, config *out, problem *why);

// The store that the config describes. It fails if there should be a file and it has no path.
bool store_options_of(const config *settings, store_options *out, problem *why);

#endif
