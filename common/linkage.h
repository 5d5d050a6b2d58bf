// Every public header puts its declarations between PD_BEGIN_C and PD_END_C. That gives them C
// linkage in C++, and exports them from the shared library, which hides all other names.
//
// Public headers keep to C11 and C++11, since each game chooses its own compiler and standard.
//
// They include each other by relative paths. The compiler looks there before any -I folder, so it
// never takes a game's header of the same name for one of ours.
#ifndef PD_LINKAGE_H
#define PD_LINKAGE_H

#ifdef __GNUC__
#define PD_BEGIN_EXPORTS _Pragma("GCC visibility push(default)")
#define PD_END_EXPORTS _Pragma("GCC visibility pop")
#else
#define PD_BEGIN_EXPORTS
#define PD_END_EXPORTS
#endif

#ifdef __cplusplus
#define PD_BEGIN_C PD_BEGIN_EXPORTS extern "C" {
#define PD_END_C                                                                                   \
    }                                                                                              \
    PD_END_EXPORTS
#else
#define PD_BEGIN_C PD_BEGIN_EXPORTS
#define PD_END_C PD_END_EXPORTS
#endif

#endif
