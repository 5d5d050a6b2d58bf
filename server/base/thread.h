// Named threads.
#ifndef THREAD_H
#define THREAD_H

#include <pthread.h>

// Ends the process, with the cause, if the system has no thread to give.
pthread_t start_thread(const char *name, void *(*run)(void *), void *argument);

#endif
