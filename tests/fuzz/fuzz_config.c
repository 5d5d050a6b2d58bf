// Configs, and the elevation files that they name: the same bytes are read as each.
#include "server/decode/raster.h"
#include "tests/fuzz/support.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char path[32];
    int file = memfd_create("input", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (write(file, bytes, size) != (ssize_t)size)
        abort();
    static config settings;
    problem why;
    if (!config_load((config_source){.path = path}, &settings, &why))
        check_problem(&why);
    config_release(&settings);
    raster picture = {.as_colour = size % 2};
    raster_read(path, &picture, &why);
    free(picture.map.cells.values);
    close(file);
    return 0;
}
