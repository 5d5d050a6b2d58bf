// Writing files without leaving parts of them behind.
#ifndef FILES_H
#define FILES_H

#include <stdio.h>

// Opens a file with no name, in the folder that TMPDIR names or else in /tmp. NULL if it cannot.
FILE *open_temporary_file(void);

#endif
