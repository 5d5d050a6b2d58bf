// Named threads, periodic threads, and hints to the scheduler.
#ifndef THREAD_H
#define THREAD_H

#include <pthread.h>

// Ends the process, with the cause, if the system has no thread to give.
pthread_t start_thread(const char *name, void *(*run)(void *), void *argument);

// Waits for a thread to end. False if it is still running after `seconds`.
bool join_thread(pthread_t thread, double seconds);

// A thread that calls `tick` at an interval, and once more when it is stopped.
typedef struct ticker ticker;
ticker *ticker_start(const char *name, double seconds, void (*tick)(void *context), void *context);

// False if the last tick takes longer than `seconds`. The thread is then left running.
bool ticker_stop(ticker *t, double seconds);

// Marks the calling thread as one that computes. It keeps its fair share of the CPU beside other
// programs, but never takes the CPU from a thread that is answering a client.
void run_in_background(void);

// Lets a thread that is waiting for this core have it, if that is its due. Linux otherwise decides
// that only at its next tick, up to 4 ms later. Unlike sched_yield, it costs the caller no share.
void offer_cpu(void);

// Asks that the calling thread, and those that it goes on to start, get the CPU as soon as they
// wake, instead of when a busy thread's time slice ends. They get no larger share of it. Linux
// before 6.12 ignores this, and does much the same unasked.
void prefer_short_time_slices(void);

#endif
