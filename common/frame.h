// The answer to a batch is a run of frames: this header, little-endian, then `length` bytes.
#ifndef PD_FRAME_H
#define PD_FRAME_H

#include <stdint.h>

enum { PD_FRAME_GZIP = 1, PD_MAX_BATCH_LINES = 4096 };

typedef struct {
    uint32_t line;   // of the request, from 0
    uint16_t status; // as in HTTP; an error's body is problem+json
    uint16_t flags;
    uint32_t length;
} pd_frame_header;

#endif
