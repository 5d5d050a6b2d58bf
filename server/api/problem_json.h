// The body of an error, as RFC 9457 has it.
#ifndef PROBLEM_JSON_H
#define PROBLEM_JSON_H

#include "server/base/buffer.h"
#include "server/base/problem.h"

void problem_write(const problem *why, buffer *out);

#endif
