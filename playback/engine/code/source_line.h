#pragma once

#include "playback/engine/call.h"

/* "FILE:LINE", or "" if the archive has no debug information about the instruction. */
struct hrr_source_line {
    char text[512];
};

/* `offset` is a virtual address in the kernel's code object. Any thread may ask. */
struct hrr_source_line hrr_source_line(struct hrr_code *code, uint64_t kernel, int device,
                                       uint64_t offset);
