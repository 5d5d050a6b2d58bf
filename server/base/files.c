#include "server/base/files.h"

#include "server/base/alloc.h"
#include "server/base/buffer.h"

#include <fcntl.h>
#include <unistd.h>

FILE *open_temporary_file(void) {
    const char *folder = getenv("TMPDIR");
    buffer name = {0};
    buffer_format(&name, "%s/planetd-XXXXXX", folder && *folder ? folder : P_tmpdir);
    int descriptor = mkostemp((char *)name.bytes, O_CLOEXEC);
    if (descriptor >= 0)
        unlink((char *)name.bytes);
    free(name.bytes);
    return descriptor < 0 ? NULL : must(fdopen(descriptor, "w+b"));
}
