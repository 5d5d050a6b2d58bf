// Many resources of one planet in one answer, as frames in the order that they finish.
#ifndef BATCH_H
#define BATCH_H

#include "server/api/call.h"

#include <sys/uio.h>

typedef struct batch batch;

// Callbacks to the connection that reads the batch. They run under the batch's lock, and never
// after batch_close.
typedef struct {
    void *context;
    bool (*pause)(void *context); // false to cut the stream short instead
    void (*resume)(void *context);
    bool (*has_left)(void *context);
} batch_reader;

// Takes over the request's body, which has a path on each line. The request must have a client.
batch *batch_open(api_call *request, bool accepts_gzip, batch_reader reader, problem *why);

// If the batch is small and all of it is in the memory cache, this returns the pieces of the whole
// answer, valid until batch_close. Otherwise it returns null, and the answer comes through
// batch_read.
const struct iovec *batch_whole(batch *b, int *count);

enum { BATCH_END = -1, BATCH_CUT_SHORT = -2 };

// Returns the number of bytes written, BATCH_END or BATCH_CUT_SHORT. At 0, the reader has been
// paused, and will be resumed when there is more. A batch holds only a few megabytes at a time,
// however slow the reader is.
ssize_t batch_read(batch *b, char *into, size_t room);

void batch_close(batch *b);

#endif
