// A way into the library's jobs for the daemon, which has parsed the URL already.
#ifndef PARSED_JOB_H
#define PARSED_JOB_H

#include "server/base/attempt.h"
#include "server/generator/generator.h"
#include "server/producers/resource.h"

// As pd_job_create. The resource must have its planet, and its body if it is for a POST.
pd_job *job_create_parsed(const resource *wanted, cancellation cancel, pd_error *error);

#endif
