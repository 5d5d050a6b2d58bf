// Files built into the binary.
#ifndef EMBED_H
#define EMBED_H

// Defines `name` and `name_end` around the bytes of a file. The Makefile must list that file as a
// prerequisite of the object.
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n" #name "_end: .byte 0\n"      \
            ".popsection");                                                                        \
    extern __attribute__((visibility("hidden"))) const char name[], name##_end[] // NOLINT

#endif
