#include "server/base/thread.h"

#include "server/base/problem.h"

#include <stdlib.h>
#include <string.h>

pthread_t start_thread(const char *name, void *(*run)(void *), void *argument) {
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, argument);
    if (error) {
        log_line("cannot start a %s thread: %s", name, strerror(error));
        _Exit(EXIT_FAILURE);
    }
    pthread_setname_np(thread, name);
    return thread;
}
