// What a client decodes: .ptile, .sdf and frames.
#include "common/chunk.h"
#include "common/frame.h"
#include "common/ptile.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static pd_heights heights;
    static pd_voxels voxels;
    pd_ptile_decode(bytes, size, &heights);
    pd_sdf_decode(bytes, size, &voxels);
    pd_frame_header header;
    size_t consumed = 0;
    for (const uint8_t *body; (body = pd_frame_next(bytes, size, &consumed, &header));)
        pd_ptile_decode(body, header.length, &heights);
    return 0;
}
