// Runs work that may stop part-way, because memory has run out or because no one wants the result
// any more. The work needs no error paths for either: it is left by longjmp, and all that it
// allocated is freed. So it must hold no lock where it allocates, and must defer the closing of
// any file or library's handle.
#ifndef ATTEMPT_H
#define ATTEMPT_H

#include "server/base/problem.h"

// The cause that a cancelled attempt gives.
#define CANCELLED "the request was cancelled"

typedef struct {
    bool (*requested)(void *context); // or null for never
    void *context;
} cancellation;

typedef struct {
    void (*work)(void *context);
    // Runs only if the work stops part-way, before its memory is freed. It lets go of whatever the
    // work has stored outside itself. It may be null.
    void (*undo)(void *context);
    void *context;
    cancellation cancel;
} attempt;

// How one slice of a long job ended. After PRODUCE_MORE, it is called again later.
typedef enum { PRODUCE_DONE, PRODUCE_MORE, PRODUCE_FAILED } produce_result;

// False, with STATUS_UNAVAILABLE, if the work stopped part-way. Attempts may nest.
bool attempt_run(attempt what, problem *why);

// Long loops call this. It stops this thread's attempt if that has been cancelled, and offers the
// CPU to threads that answer clients. Outside an attempt that can be cancelled, it does nothing.
void attempt_checkpoint(void);

// Stops this thread's attempt. Outside an attempt it ends the process.
[[noreturn]] void attempt_out_of_memory(void);

typedef struct cleanup {
    void (*close)(void *handle);
    void *handle;
    struct cleanup *older;
} cleanup;

// The handle is closed by the matching attempt_run_deferred, or sooner if the attempt stops. Pairs
// of these calls nest, and `step` must last until the second.
void attempt_defer(cleanup *step);
void attempt_run_deferred(void);

// For allocators: notes that a block belongs to this thread's attempt, if there is one.
void attempt_track(void *block);

// Where a block is noted, or null. Storing null or another block there changes the note.
void **attempt_entry(const void *block);

#endif
