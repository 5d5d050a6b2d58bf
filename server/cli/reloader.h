// A thread that reads the planets and keys again on SIGHUP or, with --watch, when their files
// change. Between reloads it lets go of old versions and of spare memory.
#ifndef RELOADER_H
#define RELOADER_H

#include "server/api/call.h"
#include "server/cli/commands.h"

typedef struct reloader reloader;

// Call this before the config is first read. A SIGHUP then waits for the reloader, instead of
// ending the process.
void reloader_hold_signal(void);

reloader *reloader_start(const arguments *given, service *daemon);

// The daemon must be stopping. False if a reload is under way, and its thread is then left running.
bool reloader_stop(reloader *r);

#endif
