// The answer to a batch is a run of frames: this header, little-endian, then `length` bytes.
#ifndef PD_FRAME_H
#define PD_FRAME_H

#include <stdint.h>
#include <string.h>

enum { PD_FRAME_GZIP = 1, PD_MAX_BATCH_LINES = 4096 };

typedef struct {
    uint32_t line;   // which line of the request it answers, from 0
    uint16_t status; // as in HTTP; an error's body is problem+json
    uint16_t flags;  // PD_FRAME_GZIP or 0
    uint32_t length;
} pd_frame_header;

// Reads the frame at offset `*consumed`: fills `header`, moves the offset past the frame and
// returns its body. Returns null, and leaves the offset alone, if the frame is incomplete.
static inline const uint8_t *pd_frame_next(const uint8_t *bytes, size_t size, size_t *consumed,
                                           pd_frame_header *header) {
    if (size - *consumed < sizeof *header)
        return nullptr;
    memcpy(header, bytes + *consumed, sizeof *header);
    size_t start = *consumed + sizeof *header;
    if (size - start < header->length)
        return nullptr;
    *consumed = start + header->length;
    return bytes + start;
}

#endif
