// What the fuzz targets share.
#ifndef FUZZ_SUPPORT_H
#define FUZZ_SUPPORT_H

#include "server/api/call.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// A daemon with no server, and the small planet "a".
service *fuzzed_service(void);

// The caller frees it.
char *text_of(const uint8_t *bytes, size_t size);

// Aborts unless the problem can be sent as valid JSON.
void check_problem(const problem *why);

#endif
