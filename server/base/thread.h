// Named threads.
#ifndef THREAD_H
#define THREAD_H

#include <pthread.h>

// Ends the process, with the cause, if the system has no thread to give.
pthread_t start_thread(const char *name, void *(*run)(void *), void *argument);

// A thread that calls `tick` at an interval, until it is stopped.
typedef struct ticker ticker;
ticker *ticker_start(const char *name, double seconds, void (*tick)(void *context), void *context);
void ticker_stop(ticker *t);

// Lowers the calling thread's claim on the CPU, so that it gives way to those that answer clients.
void run_in_background(void);

// Asks that the calling thread, and those that it goes on to start, get the CPU as soon as they
// wake, instead of when a busy thread's turn ends. They get no larger share of it. Linux before
// 6.12 ignores this, and does much the same unasked.
void prefer_short_turns(void);

#endif
