// Lets C++ include these headers.
#ifndef PD_LINKAGE_H
#define PD_LINKAGE_H

#ifdef __cplusplus
#define PD_BEGIN_C extern "C" {
#define PD_END_C }
#else
#define PD_BEGIN_C
#define PD_END_C
#endif

#endif
